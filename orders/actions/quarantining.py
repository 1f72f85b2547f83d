"""Keeping a GPU from customers. A customer who has it already keeps it until their host is replaced."""

from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import BadInput, Refused
from common.text import printable
from orders.actions.checklists import settle_reclaims_of
from orders.actions.holds import displace_holds, move_or_lose_hold
from orders.actions.locks import lock_unit
from orders.models import Gpu, Order, Unit
from orders.stock import named_gpus


def stated_reason(reason: str) -> str:
    if not (reason := printable(reason).strip()):
        raise BadInput("reason_needed", "Say why: it goes on the record.")
    return reason


def _chosen(unit: Unit, gpus: Iterable[Gpu] | None) -> list[Gpu]:
    if gpus is None:
        return list(unit.gpus.all())
    ids = {gpu.pk for gpu in gpus}
    if len(found := list(unit.gpus.filter(pk__in=ids))) != len(ids):
        raise BadInput("gpu_of_another_unit", f"These GPUs are not all in {unit}.")
    return found


def put_in_quarantine(actor: User, unit: Unit, gpus: list[Gpu], reason: str, link: str = "") -> None:
    """The caller has locked the unit."""
    unit.gpus.filter(pk__in=[gpu.pk for gpu in gpus]).update(quarantined_at=timezone.now(), quarantine_reason=reason)
    add_history(
        actor, "gpu.quarantined", f"Quarantined {named_gpus(gpus)}. {reason}", subject=unit.pk, link=link, reason=reason
    )
    for order in displace_holds(gpus):
        move_or_lose_hold(actor, order, Order.HoldEnding.FAULTY)
    settle_reclaims_of(actor, gpus)


@transaction.atomic
def quarantine(*, actor: User, unit: Unit, reason: str, gpus: Iterable[Gpu] | None = None) -> Unit:
    """Without `gpus`, the whole unit."""
    require_staff(actor, StaffRole.OPERATIONS)
    reason, unit = stated_reason(reason), lock_unit(unit.pk)
    if not (chosen := [gpu for gpu in _chosen(unit, gpus) if not gpu.quarantined_at]):
        raise Refused("already_quarantined", "These GPUs are already in quarantine.")
    put_in_quarantine(actor, unit, chosen, reason)
    return unit


@transaction.atomic
def release_from_quarantine(*, actor: User, unit: Unit, reason: str, gpus: Iterable[Gpu] | None = None) -> Unit:
    """A GPU that came back from a rental still owes whatever its reclaim lacks."""
    require_staff(actor, StaffRole.OPERATIONS)
    reason, unit = stated_reason(reason), lock_unit(unit.pk)
    if not (chosen := [gpu for gpu in _chosen(unit, gpus) if gpu.quarantined_at]):
        raise Refused("not_quarantined", "None of these GPUs is in quarantine.")
    unit.gpus.filter(pk__in=[gpu.pk for gpu in chosen]).update(quarantined_at=None, quarantine_reason="")
    add_history(
        actor,
        "gpu.released",
        f"Released {named_gpus(chosen)} from quarantine. {reason}",
        subject=unit.pk,
        reason=reason,
    )
    settle_reclaims_of(actor, chosen)
    return unit
