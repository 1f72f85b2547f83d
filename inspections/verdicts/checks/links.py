"""NVLink and XGMI. How many links must be up comes from the offer, since none is normal on an unbridged GPU."""

from common.text import counted, listed
from common.verdicts import Verdict
from inspections.observations import NA, Links
from inspections.verdicts.check import Check, Outcome
from inspections.verdicts.checks.identity import is_odd_one_out
from inspections.verdicts.unit import Look, SeenGpu, Unit
from orders.gpu_models import link_speed

DEGRADED = 0.9  # of the full speed; drivers differ by a few percent for one model

_RANK = (Verdict.FAILED, Verdict.PASSED, Verdict.NOT_CHECKED)


def _judge(gpu: SeenGpu, unit: Unit) -> Outcome:
    wanted = 0 if is_odd_one_out(gpu, unit) else unit.terms.links
    outcomes = [look_at_links(look, unit) for look in gpu.looks if look.gpu.links is not None]
    unread = (Verdict.NOT_CHECKED, "Not checked", f"No evidence gives the state of the GPU's {unit.link_name} links.")
    verdict, cell, reason = min(outcomes, key=lambda outcome: _RANK.index(outcome[0]), default=unread)
    if not wanted:
        verdict = Verdict.PASSED if outcomes else verdict
        cell = "None offered"
        reason = "" if verdict is Verdict.PASSED else "The offer includes no links."
    return Outcome(verdict, reason, counted(wanted, "active link"), cell, required=wanted > 0)


def look_at_links(look: Look, unit: Unit) -> tuple[Verdict, str, str]:
    links, wanted = look.gpu.links, unit.terms.links
    if not wanted:
        return Verdict.PASSED, "", ""
    if links is NA and look.gpu.mig:
        return Verdict.NOT_CHECKED, "Not readable", "The links cannot be read while the GPU is in MIG mode."
    if not isinstance(links, Links):
        return (
            Verdict.FAILED,
            f"0/{wanted}",
            f"The GPU reports no {unit.link_name}, and the offer says {wanted} links.",
        )
    cell = f"{links.active}/{wanted}"
    speed = max(link_speed(unit.terms.gpu_model) or 0, unit.fastest_link_gbs)
    down = [str(link.number) for link in links.each if not link.active]
    slow = [link for link in links.each if link.active and link.speed_gbs and link.speed_gbs < DEGRADED * speed]
    reasons = []
    if links.active < wanted:
        if links.each and not (down or slow) and look.reading.cut:
            return Verdict.NOT_CHECKED, "Incomplete", "The list of links is cut short."
        which = f"; {_links(down)} down" if down and links.active else ""
        reasons.append(f"{links.active} of {wanted} links are active{which}.")
    if slow:
        slowest = min(link.speed_gbs or 0 for link in slow)
        numbers = [str(link.number) for link in slow]
        reasons.append(f"{_links(numbers).capitalize()} degraded: {slowest:g} GB/s instead of {speed:g}.")
        cell += f", {len(slow)} slow"
    return (Verdict.FAILED if reasons else Verdict.PASSED), cell, " ".join(reasons)


def _links(numbers: list[str]) -> str:
    return f"link {numbers[0]} is" if len(numbers) == 1 else f"links {listed(numbers, 36)} are"


CHECK = Check(
    key="links",
    name=lambda unit: unit.link_name,
    judge=_judge,
    guide="The links between GPUs that were up, against the number that the offer states. A link that is down, or "
    "slower than it should be, is named by its number.",
)
