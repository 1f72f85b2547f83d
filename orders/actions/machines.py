"""A host and the GPUs that go with it must be one machine, as far as the records can tell."""

from django.db.models import Q

from common.errors import Refused
from orders.models import Delivery, Order, Unit
from remote.models import Host


def _route(host: Host) -> tuple[str, int] | None:
    return (host.jump_address.lower(), host.jump_port) if host.jump_address else None


def same_server(one: Host, other: Host) -> bool:
    """Behind two jump hosts one private address can be two machines; their keys tell."""
    same_way = _route(one) == _route(other) or one.host_key == other.host_key
    return (one.address.lower(), one.port) == (other.address.lower(), other.port) and same_way


def _entries_of(host: Host) -> tuple[list[Host], list[Host]]:
    """The rows that describe its login, and those that describe any login at its SSH server."""
    rows = [row for row in Host.objects.filter(address__iexact=host.address, port=host.port) if same_server(row, host)]
    return [row for row in rows if row.login == host.login], rows


def refuse_host_of_another_unit(order: Order, host: Host, unit: Unit) -> None:
    login, server = _entries_of(host)
    # A gateway leads each login to another machine, and then this unit is inspected through it too.
    for rows in (login, server):
        if not set(unit.hosts) & set(rows) and (other := Unit.objects.filter(servers__host__in=rows).first()):
            message = f"{host} is on {other}, which is inspected at the same address. Choose a login on {unit}."
            raise Refused("host_of_another_unit", message)
    left = Delivery.objects.filter(host__in=login, order=order.continues, reclaim__wiped_at=None).order_by("created_at")
    if not order.starts_at and (last := left.last()) and last.unit != unit:
        message = f"{last.order} had {host} with {last.unit}. Deliver that unit with it, or choose a login on {unit}."
        raise Refused("host_of_another_unit", message)


def refuse_rented_host(host: Host, unit: Unit) -> None:
    """An inspection there would burn a customer's GPUs, and record them as this unit's."""
    live = Delivery.objects.filter(~Q(unit_id=unit.pk), host__in=_entries_of(host)[0], ended_at=None)
    if rented := live.first():
        raise Refused("host_of_another_unit", f"{host} is on {rented.unit}, and is delivered to {rented.order}.")


def runs_scripts(hosts: list[Host]) -> bool:
    """Whether one of them has run a provisioning script, or a rule would have it do so."""
    ruled = Q()
    for path in ("servers__unit", "servers__unit__offer", "servers__unit__smaller_offers"):
        ruled |= Q(**{f"{path}__provisioning_rule__isnull": False})
    return Host.objects.filter(ruled | Q(logins__isnull=False), pk__in=[host.pk for host in hosts]).exists()
