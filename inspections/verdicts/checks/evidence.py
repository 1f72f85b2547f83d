"""Evidence that is cut, not understood, or from the other vendor's tools."""

from collections.abc import Iterator

from common.text import counted, listed
from common.verdicts import Verdict
from inspections.verdicts.check import Check, Found, finding
from inspections.verdicts.results import Limit
from inspections.verdicts.unit import VENDORS, Unit


def _survey(unit: Unit) -> Iterator[Found]:
    for source in unit.foreign:
        vendor = VENDORS.get(source.reading.vendor or "")
        what = f"{vendor} GPUs" if vendor else "a trial on the CPU"
        yield Limit(check="Evidence", reason=f"What {source.evidence.name} says of {what} does not count here.")
    for source in unit.sources:
        yield from (Limit(check=check, reason=reason) for check, reason in source.reading.limits or ())
        if unread := source.reading.unread:
            reason = f"{source.evidence.name} holds {counted(len(unread), 'command')} whose output was not understood."
            yield Limit(check="Evidence", reason=reason)
    if cut := list(dict.fromkeys(source.evidence.name for source in unit.sources if source.reading.cut)):
        text = f"Part of {listed(cut)} is missing or damaged, and could have shown a fault."
        yield finding("evidence-whole", "Evidence is whole", Verdict.NOT_CHECKED, text)


CHECK = Check(key="evidence", survey=_survey)
