"""What a script has left for a person, and which of staff's turns a rule takes from them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext as _

from inspections.models import Inspection
from orders.models import Gpu, Order, Reclaim, Unit
from orders.stock import gpus_with_state
from orders.whose_turn import OPERATIONS, Turn
from provisioning.actions.preparing import rule_that_starts, why_not_by_script
from provisioning.models import KeyBlock, Login, Rule


def failed_logins(gpus: Iterable[Gpu]) -> dict[Gpu, Login]:
    """For each GPU that is in quarantine because a login could not be prepared on it, that login."""
    pairs = Login.gpus.through.objects.filter(gpu__in=gpus).select_related("gpu", "login__order")
    latest = {pair.gpu: pair.login for pair in pairs.order_by("login__created_at")}
    return {gpu: one for gpu, one in latest.items() if one.failure and one.reference in gpu.quarantine_reason}


def unit_turns(unit: Unit) -> Iterator[Turn]:
    """A failure stays until its GPUs leave the quarantine that it caused."""
    failed = failed_logins(unit.gpus.exclude(quarantined_at=None)).values()
    for login in {*failed, *Login.objects.open().filter(server__unit=unit).exclude(problem="")}:
        yield Turn(
            kind="script",
            about=f"{login.pk}:{login.work_id if login.problem else ''}",
            who=OPERATIONS,
            text=f"The login of {login} waits for you" if login.problem else f"Could not prepare {login}",
            states=True,
            detail=login.problem or login.failure,
            link=login.get_absolute_url(),
            order=login.order,
        )


def _nobodys(turn: Turn, text: str, why: str) -> Turn:
    return replace(turn, about="", text=text, detail="", advice="", blocked=why)


def _delivery(turn: Turn, order: Order) -> Turn:
    """Its team reads this too, so it says nothing of scripts or their failures."""
    if not (order.continues_id or Rule.objects.exists()):
        return turn
    if order.logins.filter(state__in=Login.UNDELIVERED, problem="").exists():
        return _nobodys(turn, _("The machine is being prepared and checked"), _("The days start at delivery."))
    gpus = order.allocated_gpus()
    if order.provisioning == Order.Provisioning.WAITING and rule_that_starts(order, gpus):
        paid = order.payment == Order.Payment.CONFIRMED
        if paid and not gpus:
            return _waiting_for_gpus(turn, order)
        when = _("That starts in a moment.") if paid else _("That starts once the payment is confirmed.")
        return _nobodys(turn, _("The machine is prepared automatically"), when)
    if gpus and not why_not_by_script(order, gpus):
        return replace(
            turn, shortcut=reverse("order-prepare-by-script", args=[order.code]), button=_("Prepare by script")
        )
    return turn


def _waiting_for_gpus(turn: Turn, order: Order) -> Turn:
    """Staff hear of it only where none are about to come free."""
    coming = gpus_with_state().filter(Q(state__in=["available", "reclaiming"]), unit__in=order.offer.all_units())
    then = _("It is prepared automatically once GPUs are free.")
    if coming.count() >= order.gpu_count:
        return _nobodys(turn, _("GPUs are being made ready for this order"), then)
    return replace(turn, text=f"Find {order.hardware} for a paid order", detail=f"All are taken. {then}")


def _quarantine(turn: Turn, gpus: list[Gpu]) -> Turn:
    """A script's failure has its own turn, and is no call for a repair."""
    return replace(turn, about="") if len(failed_logins(gpus)) == len(gpus) else turn


def _ssh_keys(turn: Turn, order: Order) -> Turn:
    hosts = order.deliveries.filter(ended_at=None).values("host")
    blocks = list(KeyBlock.objects.filter(host__in=hosts))
    if problem := next((block.problem for block in blocks if block.problem), ""):
        return replace(turn, detail=f"Rackproof could not. {problem}")
    if blocks and all(block.proven for block in blocks):
        return _nobodys(turn, _("The team’s SSH keys are being put on its host"), _("That takes a few seconds."))
    return turn


def _reclaim(turn: Turn, reclaim: Reclaim) -> Turn:
    if not (login := Login.objects.filter(host=reclaim.delivery.host_id).first()):
        return turn
    if login.state == Login.State.KEPT and login.keep_until and not login.problem:
        access = (
            "Its access is revoked." if reclaim.revoked_at else "Revoke its access: the script has no part for that."
        )
        kept = f"The data of {reclaim.order} on {reclaim.unit} is kept until {login.keep_until:%-d %b %Y, %H:%M} UTC"
        return replace(turn, text=kept, states=True, detail=access, link=login.get_absolute_url(), caused_by=None)
    running = reclaim.unit.inspections.filter(unattended=Inspection.Unattended.RUNNING, report=None)
    if login.state != Login.State.CLOSED or (reclaim.wiped_at and running.exists()):
        return replace(turn, about="")
    return replace(turn, caused_by=None)


AMENDMENTS: dict[str, Callable[[Turn, Any], Turn]] = {
    "delivery": _delivery,
    "ssh_keys": _ssh_keys,
    "reclaim": _reclaim,
    "quarantine": _quarantine,
}
