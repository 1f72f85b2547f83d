from inspections import live, readers, verdicts
from orders.terms import Terms


def options_for(machine, **others):
    return live.Options(**{"vendor": machine.vendor, "count": machine.gpu_count, "burn_seconds": 1, **others})


def judged(machine, steps, outcomes, earlier=(), **terms):
    """The assessment, and the reasons of the steps' own limits."""
    collected = list(map(live.collect, steps, outcomes))
    evidence = [
        verdicts.Evidence(name=one.name, readings=readers.read(one.data), moment=one.moment, pci_order=one.pci_order)
        for step in collected
        for one in step.evidence
    ]
    assessment = verdicts.assess(Terms(**machine.terms | terms), evidence, known_uuids=machine.uuids, earlier=earlier)
    return assessment, [limit.reason for step in collected for limit in step.limits]
