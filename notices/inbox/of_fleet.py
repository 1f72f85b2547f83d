"""What the provider's units and hosts wait for."""

from collections.abc import Iterator
from uuid import UUID

from accounts.models import StaffRole
from common.text import counted, listed
from notices.inbox import audiences
from notices.inbox.needs import Need, origin
from notices.kinds import Kind
from orders import queues
from orders.models import Order, Unit
from remote.models import Host

_OPERATIONS = audiences.role(StaffRole.OPERATIONS)


def hosts_in_trouble() -> list[UUID]:
    return list(Host.objects.unreachable().values_list("pk", flat=True))


def host_needs(host: Host) -> Iterator[Need]:
    if troubled := Host.objects.unreachable().filter(pk=host.pk).first():
        rented = Order.objects.filter(deliveries__host=host, deliveries__ended_at=None).first()
        yield Need(
            kind=Kind.UNREACHABLE,
            about=str(host.pk),
            audience=_OPERATIONS,
            text=f"{host} cannot be reached",
            detail=troubled.why_unreachable,
            link=host.get_absolute_url(),
            since=None,
            order=rented,
        )


def unit_needs(unit: Unit) -> Iterator[Need]:
    for reclaim in queues.open_reclaims().filter(delivery__unit=unit):
        held = sum(card.released_at is None for card in reclaim.cards.all())
        yield Need(
            kind=Kind.RECLAIM,
            about=str(reclaim.pk),
            audience=_OPERATIONS,
            text=f"Reclaim {counted(held, 'GPU') if held else 'the login'} of {unit}",
            detail=f"Next: {reclaim.next_step}.",
            link=reclaim.get_absolute_url(),
            since=reclaim.created_at,
            order=reclaim.order,
            caused_by=origin(unit.pk, "reclaim.opened")["caused_by"],
        )
    if gpus := list(queues.quarantined_gpus().filter(unit=unit)):
        yield Need(
            kind=Kind.QUARANTINE,
            about=f"{unit.pk}:{gpus[0].quarantined_at}",
            audience=_OPERATIONS,
            text=f"Repair or replace {listed([str(gpu) for gpu in gpus], 4)} of {unit}",
            detail=" ".join(dict.fromkeys(gpu.quarantine_reason for gpu in gpus)),
            link=unit.get_absolute_url(),
            since=gpus[0].quarantined_at,
            caused_by=origin(unit.pk, "gpu.quarantined")["caused_by"],
        )
