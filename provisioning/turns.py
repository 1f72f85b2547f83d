"""What a script has left for a person, and which of staff's turns a rule takes from them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from django.db.models import F, Q
from django.urls import reverse
from django.utils.translation import gettext as _

from inspections.models import Inspection
from orders.models import Order, Reclaim, Unit
from orders.whose_turn import OPERATIONS, Turn
from provisioning.actions.preparing import rule_that_starts, why_not_by_script
from provisioning.models import KeyBlock, Login, Rule


def unit_turns(unit: Unit) -> Iterator[Turn]:
    """A failure stays until its GPUs leave the quarantine that it caused."""
    failed = ~Q(failure="") & Q(gpus__quarantine_reason__contains=F("reference"))
    for login in Login.objects.filter(~Q(problem="") | failed, server__unit=unit).select_related("order").distinct():
        yield Turn(
            kind="script",
            about=f"{login.pk}:{login.work_id if login.problem else ''}",
            who=OPERATIONS,
            text=f"The login of {login} waits for you" if login.problem else f"Could not prepare {login}",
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
        if gpus or not paid:  # paid and without GPUs, staff have to find some
            when = _("That starts in a moment.") if paid else _("That starts once the payment is confirmed.")
            return _nobodys(turn, _("The machine is prepared automatically"), when)
    if gpus and not why_not_by_script(order, gpus):
        return replace(
            turn, shortcut=reverse("order-prepare-by-script", args=[order.code]), button=_("Prepare by script")
        )
    return turn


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
        kept = f"The data of {reclaim.order} on {reclaim.unit} is kept for a grace period"
        return replace(
            turn, text=kept, detail=access, link=login.get_absolute_url(), due_at=login.keep_until, caused_by=None
        )
    running = reclaim.unit.inspections.filter(unattended=Inspection.Unattended.RUNNING, report=None)
    if login.state != Login.State.CLOSED or (reclaim.wiped_at and running.exists()):
        return replace(turn, about="")
    return replace(turn, caused_by=None)


AMENDMENTS: dict[str, Callable[[Turn, Any], Turn]] = {"delivery": _delivery, "ssh_keys": _ssh_keys, "reclaim": _reclaim}
