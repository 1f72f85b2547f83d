"""Results that name no GPU. Good news counts for none, and bad news against the unit."""

from collections.abc import Iterator

from common.verdicts import Verdict
from inspections.verdicts.built_in import NAMES, ending
from inspections.verdicts.check import Check, Found, suspect, unplaced_fault
from inspections.verdicts.checks.ecc import memory_faults, old_errors
from inspections.verdicts.checks.links import look_at_links
from inspections.verdicts.results import Limit
from inspections.verdicts.unit import Unit


def _survey(unit: Unit) -> Iterator[Found]:
    for look in unit.strays:
        gpu, name = look.gpu, look.evidence.name
        yield Limit(check="GPU matching", reason=f"Some results in {name} name no GPU, so they pass none.")
        found = memory_faults(gpu)
        if gpu.burn and gpu.burn.faulty:
            found.append(gpu.burn.reason)
        ends = [ending(name, test) for name, test in (gpu.built_in or {}).items() if name in NAMES]
        found += [reason for verdict, _, reason in ends if verdict is Verdict.FAILED]
        if gpu.links is not None and (links := look_at_links(look, unit))[0] is Verdict.FAILED:
            found.append(links[2])
        if found or old_errors(gpu):
            text = f"{name} shows a fault on a GPU that it does not name. {' '.join(found) or old_errors(gpu)}"
            yield unplaced_fault(Verdict.FAILED if found else Verdict.NEEDS_REVIEW, text)
            yield from suspect(unit.gpus)


CHECK = Check(key="unplaced", survey=_survey)
