"""NVLink and XGMI. How many links must be up comes from the offer, since none is normal on an unbridged card."""

from common.text import counted, listed
from common.verdicts import Finding, Verdict
from inspections.observations import NA, Links
from inspections.verdicts.cards import Look, SeenCard, Unit
from orders.gpu_models import link_speed

DEGRADED = 0.9  # of the full speed; drivers differ by a few percent for one model

_RANK = (Verdict.FAILED, Verdict.PASSED, Verdict.NOT_CHECKED)


def full_speed(unit: Unit) -> float:
    """The model's known link speed, or the fastest link in the unit if that is more."""
    states = [look.gpu.links for card in unit.cards for look in card.looks if look.gpu.links]
    speeds = [link.speed_gbs or 0 for links in states for link in links.each]
    return max([link_speed(unit.terms.gpu_model) or 0, *speeds])


def judge_links(card: SeenCard, unit: Unit, speed: float) -> tuple[Finding, str]:
    """The finding, and its cell in the table."""
    wanted = unit.terms.links
    outcomes = [look_at_links(look, unit, speed) for look in card.looks if look.gpu.links is not None]
    unread = (Verdict.NOT_CHECKED, "Not checked", f"No evidence gives the state of the card's {unit.link_name} links.")
    verdict, cell, reason = min(outcomes, key=lambda outcome: _RANK.index(outcome[0]), default=unread)
    if not wanted:
        cell = "None offered"
        reason = "" if verdict is Verdict.PASSED else "The offer includes no links."
    finding = Finding(
        key=f"gpu-{card.index}-links",
        name=unit.link_name,
        verdict=verdict,
        expected=counted(wanted, "active link"),
        observed=cell,
        reason=reason,
        required=wanted > 0,
    )
    return finding, cell


def look_at_links(look: Look, unit: Unit, speed: float) -> tuple[Verdict, str, str]:
    links, wanted = look.gpu.links, unit.terms.links
    if not wanted:
        return Verdict.PASSED, "", ""
    if links is NA and look.gpu.mig:
        return Verdict.NOT_CHECKED, "Not readable", "The links cannot be read while the card is in MIG mode."
    if not isinstance(links, Links):
        return (
            Verdict.FAILED,
            f"0/{wanted}",
            f"The card reports no {unit.link_name}, and the offer says {wanted} links.",
        )
    cell = f"{links.active}/{wanted}"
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
