"""Taking a unit out of service, and back into it. Its history and reports stay."""

from contextlib import suppress

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import Refused
from orders.actions.locks import lock_unit
from orders.models import Allocation, Reclaim, Unit
from remote.actions import bring_back_host, retire_host
from remote.models import Host, Job


def refuse_retired_unit(unit: Unit) -> None:
    if unit.retired_at:
        raise Refused("unit_retired", f"{unit} is retired. Bring it back first.")


def require_retirable(unit: Unit) -> None:
    if unit.retired_at:
        raise Refused("unit_retired", f"{unit} is retired already.")
    if held := Allocation.objects.filter(gpu__unit=unit, released_at=None).select_related("order").first():
        raise Refused("unit_rented", f"{unit} cannot be retired while {held.order} has GPUs of it.")
    if Reclaim.objects.filter(delivery__unit=unit, closed_at=None).exists():
        message = f"{unit} is still being reclaimed. Record the wipe, then inspect or quarantine its GPUs."
        raise Refused("unit_reclaiming", message)
    if Job.objects.active().filter(Q(host__servers__unit=unit) | Q(host__made_on__servers__unit=unit)).exists():
        raise Refused("unit_busy", f"{unit} is running a job. Wait for it to end, or cancel it.")


@transaction.atomic
def retire_unit(*, actor: User, unit: Unit, reason: str = "") -> Unit:
    """Its inspection hosts go with it, unless something else uses them."""
    require_staff(actor, StaffRole.OPERATIONS)
    unit = lock_unit(unit.pk)
    require_retirable(unit)
    unit.retired_at = timezone.now()
    unit.save(update_fields=["retired_at"])
    add_history(actor, "unit.retired", f"Retired {unit}. {reason}".strip(), subject=unit.pk, reason=reason)
    for host in Host.objects.in_service().filter(servers__unit=unit).order_by("pk"):
        with suppress(Refused):
            retire_host(actor=actor, host=host, reason=f"Its unit, {unit}, was retired.")
    return unit


@transaction.atomic
def bring_back_unit(*, actor: User, unit: Unit) -> Unit:
    """Its inspection hosts come back with it. A GPU that was in quarantine still is."""
    require_staff(actor, StaffRole.OPERATIONS)
    unit = lock_unit(unit.pk)
    if not unit.retired_at:
        raise Refused("not_retired", f"{unit} is not retired.")
    hosts = Host.objects.select_for_update(no_key=True).filter(pk__in=unit.servers.values("host")).order_by("pk")
    for host in hosts:
        if host.retired_at:
            bring_back_host(actor=actor, host=host)
    unit.retired_at = None
    unit.save(update_fields=["retired_at"])
    add_history(actor, "unit.brought_back", f"Brought {unit} back.", subject=unit.pk)
    return unit
