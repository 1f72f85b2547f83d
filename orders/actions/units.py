"""The units behind offers, their servers and their GPUs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Max, ProtectedError

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import BadInput, Refused
from common.text import counted, listed, printable
from orders.actions.catalogue import MAX_GPUS, apply_changes, check_row
from orders.actions.locks import lock_unit
from orders.actions.machines import refuse_rented_host
from orders.models import Allocation, Gpu, Offer, Server, Unit
from remote.actions import refuse_unless_in_service
from remote.models import Host, Job

MAX_SERVERS = 144  # in one unit
Gpus = int | Sequence[Mapping[str, Any]]  # how many, or each one's `uuid`, `serial` and optional `index`


def _split(unit: Unit, offers: Iterable[Offer]) -> None:
    """Name the further offers that parts of the unit are rented as."""
    offers = [offer for offer in offers if offer != unit.offer]
    for offer in offers:
        if any(getattr(offer, name) != getattr(unit.offer, name) for name in ("vendor", "gpu_model", "memory_mib")):
            raise BadInput("other_hardware", f"“{offer}” states another GPU model or memory than “{unit.offer}”.")
    unit.smaller_offers.set(offers)


def _save_unit(unit: Unit) -> None:
    check_row(unit)
    try:
        unit.save()
    except IntegrityError:
        raise Refused("unit_name_taken", f"There is already a unit named {unit.name}.") from None


def _save_gpu(gpu: Gpu) -> None:
    if not gpu.server.name:
        gpu.number = gpu.index
    check_row(gpu)
    others = Gpu.objects.exclude(pk=gpu.pk)
    if gpu.uuid and (twin := others.filter(uuid__iexact=gpu.uuid).first()):
        where = f"GPU {twin.number} of {twin.server}" + f" in {twin.unit}" * bool(twin.server.name)
        also = f", so it cannot also be in {gpu.server}" * (twin.server != gpu.server)
        raise Refused("gpu_listed_twice", f"{gpu.uuid} is already {where}{also}.")
    try:
        gpu.save()
    except IntegrityError:
        raise Refused("gpu_listed_twice", f"{gpu.unit} already has a {gpu}, or its UUID is taken.") from None


def _refuse_during_inspection(unit: Unit) -> None:
    if Job.objects.active().filter(host__servers__unit=unit, team=None).exists():
        raise Refused("unit_busy", f"{unit} is being inspected. Wait for that to end, or cancel it.")


def _check_host(host: Host, unit: Unit) -> None:
    refuse_unless_in_service(Host.objects.select_for_update(no_key=True).get(pk=host.pk))  # waits for its retirement
    refuse_rented_host(host, unit)


def _each(gpus: Gpus) -> list[Mapping[str, Any]]:
    if not 1 <= (gpus if isinstance(gpus, int) else len(gpus)) <= MAX_GPUS:
        raise BadInput("invalid_gpu_count", f"A unit has from 1 to {MAX_GPUS} GPUs.")
    return [{}] * gpus if isinstance(gpus, int) else list(gpus)


def _save_server(server: Server) -> None:
    server.labels = [{key: printable(row[key]).strip() for key in ("part", "serial")} for row in server.labels]
    check_row(server)
    others = server.unit.servers.exclude(pk=server.pk)
    if others.filter(name__iexact=server.name).exists():
        raise Refused("server_name_taken", f"{server.unit} already has a server named {server}.")
    if server.host and (twin := others.filter(host=server.host).first()):
        raise Refused("host_listed_twice", f"{server.host} is the host of {twin}, so it cannot also be {server}'s.")
    server.save()


@transaction.atomic
def add_unit(
    *,
    actor: User,
    offer: Offer,
    name: str,
    gpus: Gpus | None = None,
    servers: Sequence[Mapping[str, Any]] = (),
    **fields: Any,
) -> Unit:
    """It has the offer's count of GPUs unless `gpus` or `servers`, each with the arguments of `add_server`, say."""
    require_staff(actor, StaffRole.OPERATIONS)
    smaller_offers, host = fields.pop("smaller_offers", ()), fields.pop("host", None)
    if servers and (gpus or host):
        raise BadInput("servers_and_gpus", "With servers, give the host and the GPUs of each server, not of the unit.")
    unit = Unit(offer=offer, name=name, **fields)
    _save_unit(unit)
    _split(unit, smaller_offers)
    for server in servers:
        _add_server(unit, **{"gpus": max(1, offer.gpu_count // len(servers)), **server})
    if not servers:
        if host:
            _check_host(host, unit)
        lone = unit.servers.create(host=host)
        for index, gpu in enumerate(_each(offer.gpu_count if gpus is None else gpus)):
            _save_gpu(Gpu(unit=unit, server=lone, **{"index": index, **gpu}))
    within = f" in {counted(len(servers), 'server')}" * bool(servers)
    add_history(actor, "unit.added", f"Added {unit} with {counted(unit.gpus.count(), 'GPU')}{within}.", subject=unit.pk)
    return unit


def _add_server(unit: Unit, *, name: str, gpus: Gpus, **fields: Any) -> Server:
    if not (name := printable(name).strip()):
        raise BadInput("name_needed", "A server needs a name.")
    if (position := unit.servers.aggregate(next=Max("position", default=-1) + 1)["next"]) >= MAX_SERVERS:
        raise Refused("unit_full", f"A unit has at most {MAX_SERVERS} servers.")
    first = unit.servers.filter(name="").first()
    server = Server(unit=unit, name=name, position=position, **fields)
    if server.host:
        _check_host(server.host, unit)
        if first and first.host == server.host:
            first.host = None
            first.save()
    _save_server(server)
    for number, given in enumerate(_each(gpus)):
        gpu = (first and _gpu_to_move(first, given.get("uuid", ""))) or Gpu(unit=unit, index=_next_index(unit))
        gpu.server, gpu.number = server, given.get("index", number)
        gpu.uuid, gpu.serial = given.get("uuid") or gpu.uuid, given.get("serial") or gpu.serial
        if server.gpus.filter(number=gpu.number).exists():
            raise Refused("gpu_listed_twice", f"{server} already has a GPU {gpu.number}.")
        _save_gpu(gpu)
    if unit.gpus.count() > MAX_GPUS:
        raise Refused("unit_full", f"A unit has at most {MAX_GPUS} GPUs.")
    if first and not first.gpus.exists():
        _delete_server(first)
    return server


def _next_index(unit: Unit) -> int:
    return int(unit.gpus.aggregate(next=Max("index", default=-1) + 1)["next"])


def _gpu_to_move(first: Server, uuid: str) -> Gpu | None:
    """A unit that was added as one machine is divided among its servers, rather than growing past its offer."""
    if uuid and (same := first.gpus.filter(uuid__iexact=uuid).first()):
        return same
    if first.unit.gpus.count() < first.unit.offer.gpu_count:
        return None
    blank = first.gpus.filter(uuid="")
    return (blank.last() if first.gpus.count() > 1 else None) if first.host else blank.first()


def _delete_server(server: Server) -> None:
    try:
        server.delete()
    except ProtectedError:
        raise Refused("server_has_history", f"{server} is in a report or a delivery, so it stays.") from None


def _lock_idle(unit_id: Any) -> Unit:
    unit = lock_unit(unit_id)
    _refuse_during_inspection(unit)
    return unit


@transaction.atomic
def add_server(*, actor: User, unit: Unit, name: str, gpus: Gpus | None = None, **fields: Any) -> Server:
    """Without `gpus` it has as many as the last named server. A GPU's `index` is its number in the server."""
    require_staff(actor, StaffRole.OPERATIONS)
    unit = _lock_idle(unit.pk)
    if gpus is None:
        if not (last := unit.servers.exclude(name="").last()):
            raise BadInput("invalid_gpu_count", "Say how many GPUs the server has, or list them.")
        gpus = last.gpus.count()
    if Allocation.objects.filter(gpu__unit=unit, gpu__server__name="", released_at=None).exists():
        raise Refused("unit_rented", f"{unit} cannot be divided into servers while its GPUs are allocated.")
    server = _add_server(unit, name=name, gpus=gpus, **fields)
    add_history(actor, "server.added", f"Added {server} with {counted(server.gpus.count(), 'GPU')}.", subject=unit.pk)
    return server


def _change_server(server: Server, fields: Mapping[str, Any]) -> list[str]:
    if (host := fields.get("host", server.host)) != server.host:
        _refuse_during_inspection(server.unit)  # a delivery looks for a burn on the present host
        if host:
            _check_host(host, server.unit)
    if changes := apply_changes(server, fields):
        _save_server(server)
    return changes


@transaction.atomic
def change_server(*, actor: User, server: Server, **fields: Any) -> Server:
    require_staff(actor, StaffRole.OPERATIONS)
    lock_unit(server.unit_id)
    server = Server.objects.get(pk=server.pk)
    was = str(server)
    if changes := _change_server(server, fields):
        add_history(actor, "server.changed", f"{was}: changed {listed(changes)}.", subject=server.unit_id)
    return server


@transaction.atomic
def remove_server(*, actor: User, server: Server) -> None:
    require_staff(actor, StaffRole.OPERATIONS)
    if _lock_idle(server.unit_id).servers.count() == 1:
        raise Refused("last_server", "A unit keeps at least one server.")
    for gpu in server.gpus.all():
        remove_gpu(actor=actor, gpu=gpu)
    add_history(actor, "server.removed", f"Removed {server}.", subject=server.unit_id)
    _delete_server(server)


@transaction.atomic
def change_unit(*, actor: User, unit: Unit, **fields: Any) -> Unit:
    require_staff(actor, StaffRole.OPERATIONS)
    unit = lock_unit(unit.pk)
    other_offer = fields.get("offer", unit.offer) != unit.offer
    if other_offer and Allocation.objects.filter(gpu__unit=unit, released_at=None).exists():
        raise Refused("unit_rented", f"{unit} cannot move to another offer while its GPUs are allocated.")
    if other_offer:
        _refuse_during_inspection(unit)
    changes = []
    if (host := fields.pop("host", unit.host)) != unit.host:
        first, *others = unit.servers.all()
        if others:
            raise Refused("several_servers", f"{unit} has several servers. Give the host to one of them.")
        changes += _change_server(first, {"host": host})
    before = set(unit.smaller_offers.all())
    smaller_offers = set(fields.pop("smaller_offers", before))
    changes += apply_changes(unit, fields)
    if smaller_offers != before:
        changes.append(f"its smaller offers to {listed(sorted(map(str, smaller_offers))) or 'none'}")
    if other_offer or smaller_offers != before:
        _split(unit, smaller_offers)
    if changes:
        _save_unit(unit)
        add_history(actor, "unit.changed", f"Changed {listed(changes)}.", subject=unit.pk)
    return unit


@transaction.atomic
def add_gpu(
    *, actor: User, unit: Unit, index: int, uuid: str = "", serial: str = "", server: Server | None = None
) -> Gpu:
    require_staff(actor, StaffRole.OPERATIONS)
    unit = lock_unit(unit.pk)
    if unit.gpus.count() >= MAX_GPUS:
        raise Refused("unit_full", f"A unit has at most {MAX_GPUS} GPUs.")
    candidates = unit.servers.filter(pk=server.pk) if server else unit.servers.all()
    if len(candidates) != 1:
        raise BadInput("server_needed", f"Say which server of {unit} it is in.")
    taken = set(candidates[0].gpus.values_list("number", flat=True))
    number = min(set(range(len(taken) + 1)) - taken)
    gpu = Gpu(unit=unit, server=candidates[0], index=index, number=number, uuid=uuid, serial=serial)
    _save_gpu(gpu)
    add_history(actor, "gpu.added", f"Added {gpu}.", subject=unit.pk, uuid=uuid, serial=serial)
    return gpu


@transaction.atomic
def change_gpu(*, actor: User, gpu: Gpu, **fields: Any) -> Gpu:
    require_staff(actor, StaffRole.OPERATIONS)
    lock_unit(gpu.unit_id)
    gpu = Gpu.objects.get(pk=gpu.pk)
    was = str(gpu)
    if fields.get("server", gpu.server) != gpu.server:
        raise Refused("other_server", f"To move {was} to another server, remove it and add it there.")
    if changes := apply_changes(gpu, fields):
        # Runs are judged against these; rewriting them to match the host would earn a pass for the wrong GPU.
        if gpu.allocations.filter(released_at=None, order__provisioning="delivered").exists():
            raise Refused("gpu_rented", f"{was} is rented. Replace that order's host, or wait for the rental to end.")
        _save_gpu(gpu)
        add_history(actor, "gpu.changed", f"{was}: changed {listed(changes)}.", subject=gpu.unit_id)
    return gpu


@transaction.atomic
def remove_gpu(*, actor: User, gpu: Gpu) -> None:
    require_staff(actor, StaffRole.OPERATIONS)
    lock_unit(gpu.unit_id)
    if gpu.deliveries.exists():
        raise Refused("gpu_has_history", f"{gpu} was delivered to an order, so it stays on the record.")
    if gpu.allocations.filter(released_at=None).exists():
        raise Refused("gpu_reserved", f"{gpu} is reserved for an order.")
    gpu.allocations.all().delete()  # past holds, which their orders' histories tell of
    add_history(actor, "gpu.removed", f"Removed {gpu}.", subject=gpu.unit_id, uuid=gpu.uuid, serial=gpu.serial)
    gpu.delete()
