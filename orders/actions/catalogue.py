"""What the provider has for rent: offers, the units behind them, and their GPUs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, models, transaction

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import BadInput, Refused
from common.text import counted, listed, printable
from orders.actions.locks import lock_unit
from orders.actions.machines import refuse_rented_host
from orders.models import Allocation, Gpu, Offer, OrderingSettings, Unit
from orders.terms import SPEEDS
from remote.models import Job

MAX_GPUS = 576  # in one unit or offer
_LONG_TEXTS = ("description", "payment_instructions")


def _check(row: models.Model) -> None:
    try:
        row.full_clean(validate_unique=False, validate_constraints=False)
    except ValidationError as error:
        causes = [f"{name}: {' '.join(messages)}" for name, messages in error.message_dict.items()]
        raise BadInput("invalid", " ".join(causes)) from None


def _apply(row: models.Model, fields: Mapping[str, Any]) -> list[str]:
    """Set the fields, and say which changed and how."""
    changes = []
    for name, value in fields.items():
        if (before := getattr(row, name)) != value:
            label = getattr(row._meta.get_field(name), "verbose_name", name)
            old, new = ("nothing" if side in (None, "", {}) else side for side in (before, value))
            changes.append(f"the {label}" if name in _LONG_TEXTS else f"{label} from {old} to {new}")
            setattr(row, name, value)
    return changes


def _save_offer(offer: Offer) -> None:
    offer.currency = offer.currency.upper()
    _check(offer)
    if not 1 <= offer.gpu_count <= MAX_GPUS:
        raise BadInput("invalid_gpu_count", f"An offer has from 1 to {MAX_GPUS} GPUs.")
    if offer.memory_mib < 1024:  # every GPU would pass a memory check against "80"
        raise BadInput("invalid_memory", "Memory per GPU is in MiB and at least 1,024: an 80 GB GPU has about 81,920.")
    if not isinstance(offer.floors, dict) or not all(
        key in SPEEDS and type(floor) in (int, float) and 0 < floor < 1e9 for key, floor in offer.floors.items()
    ):
        raise BadInput("invalid_floors", f"A floor is a number above 0, for one of: {', '.join(SPEEDS)}.")
    if min(offer.price_for(days) for days in (3, 7, 30)) < 0:
        raise BadInput("invalid_price", "A price cannot be below zero.")
    if not (len(offer.currency) == 3 and offer.currency.isascii() and offer.currency.isalpha()):
        raise BadInput("invalid_currency", "A currency is three letters, such as USD or EUR.")
    offer.save()


@transaction.atomic
def add_offer(*, actor: User, **fields: Any) -> Offer:
    require_staff(actor, StaffRole.OPERATIONS, StaffRole.BILLING)
    offer = Offer(**fields)
    _save_offer(offer)
    add_history(actor, "offer.added", f"Added the offer “{offer}”.", subject=offer.pk)
    return offer


@transaction.atomic
def change_offer(*, actor: User, offer: Offer, **fields: Any) -> Offer:
    """Orders already placed keep the terms that they copied."""
    require_staff(actor, StaffRole.OPERATIONS, StaffRole.BILLING)
    offer = Offer.objects.select_for_update(no_key=True).get(pk=offer.pk)
    if changes := _apply(offer, fields):
        _save_offer(offer)
        add_history(actor, "offer.changed", f"Changed {listed(changes, 20)}.", subject=offer.pk)
    return offer


@transaction.atomic
def change_ordering_settings(*, actor: User, **fields: Any) -> OrderingSettings:
    """Billing's alone, since the instructions say where customers send money. The record keeps each version."""
    require_staff(actor, StaffRole.BILLING)
    settings, _ = OrderingSettings.objects.select_for_update().get_or_create(pk=OrderingSettings().pk)
    if "payment_instructions" in fields:
        fields["payment_instructions"] = printable(fields["payment_instructions"]).strip()
    if changes := _apply(settings, fields):
        _check(settings)
        settings.save()
        add_history(actor, "ordering.changed", f"Changed {listed(changes)}.", subject=settings.pk, **fields)
    return settings


def _split(unit: Unit, offers: Iterable[Offer]) -> None:
    """Name the further offers that parts of the unit are rented as."""
    offers = [offer for offer in offers if offer != unit.offer]
    for offer in offers:
        if any(getattr(offer, name) != getattr(unit.offer, name) for name in ("vendor", "gpu_model", "memory_mib")):
            raise BadInput("other_hardware", f"“{offer}” states another GPU model or memory than “{unit.offer}”.")
    unit.smaller_offers.set(offers)


def _save_unit(unit: Unit) -> None:
    _check(unit)
    try:
        unit.save()
    except IntegrityError:
        raise Refused("unit_name_taken", f"There is already a unit named {unit.name}.") from None


def _save_gpu(gpu: Gpu) -> None:
    _check(gpu)
    others = Gpu.objects.exclude(pk=gpu.pk)
    if gpu.uuid and (twin := others.filter(uuid__iexact=gpu.uuid).first()):
        raise Refused("gpu_listed_twice", f"{gpu.uuid} is already {twin} of {twin.unit}.")
    try:
        gpu.save()
    except IntegrityError:
        raise Refused("gpu_listed_twice", f"{gpu.unit} already has a {gpu}, or its UUID is taken.") from None


def _refuse_during_inspection(unit: Unit) -> None:
    if unit.host_id and Job.objects.filter(host_id=unit.host_id, team=None, state__in=Job.ACTIVE).exists():
        raise Refused("unit_busy", f"{unit} is being inspected. Wait for that to end, or cancel it.")


@transaction.atomic
def add_unit(
    *, actor: User, offer: Offer, name: str, gpus: int | Sequence[Mapping[str, Any]] | None = None, **fields: Any
) -> Unit:
    """`gpus` is how many (the offer's count unless given), or each one's `uuid`, `serial` and optional `index`."""
    require_staff(actor, StaffRole.OPERATIONS)
    gpus = offer.gpu_count if gpus is None else gpus
    count = gpus if isinstance(gpus, int) else len(gpus)
    if not 1 <= count <= MAX_GPUS:
        raise BadInput("invalid_gpu_count", f"A unit has from 1 to {MAX_GPUS} GPUs.")
    smaller_offers = fields.pop("smaller_offers", ())
    unit = Unit(offer=offer, name=name, **fields)
    if unit.host:
        refuse_rented_host(unit.host, unit)
    _save_unit(unit)
    _split(unit, smaller_offers)
    for index in range(count):
        _save_gpu(Gpu(unit=unit, **{"index": index, **({} if isinstance(gpus, int) else gpus[index])}))
    add_history(actor, "unit.added", f"Added {unit} with {counted(count, 'GPU')}.", subject=unit.pk)
    return unit


@transaction.atomic
def change_unit(*, actor: User, unit: Unit, **fields: Any) -> Unit:
    require_staff(actor, StaffRole.OPERATIONS)
    unit = lock_unit(unit.pk)
    other_offer = fields.get("offer", unit.offer) != unit.offer
    if other_offer and Allocation.objects.filter(gpu__unit=unit, released_at=None).exists():
        raise Refused("unit_rented", f"{unit} cannot move to another offer while its GPUs are allocated.")
    if other_offer or fields.get("host", unit.host) != unit.host:
        _refuse_during_inspection(unit)  # a delivery looks for a burn on the unit's present host
    if (host := fields.get("host")) and host != unit.host:
        refuse_rented_host(host, unit)
    before = set(unit.smaller_offers.all())
    smaller_offers = set(fields.pop("smaller_offers", before))
    changes = _apply(unit, fields)
    if smaller_offers != before:
        changes.append(f"its smaller offers to {listed(sorted(map(str, smaller_offers))) or 'none'}")
    if other_offer or smaller_offers != before:
        _split(unit, smaller_offers)
    if changes:
        _save_unit(unit)
        add_history(actor, "unit.changed", f"Changed {listed(changes)}.", subject=unit.pk)
    return unit


@transaction.atomic
def add_gpu(*, actor: User, unit: Unit, index: int, uuid: str = "", serial: str = "") -> Gpu:
    require_staff(actor, StaffRole.OPERATIONS)
    unit = lock_unit(unit.pk)
    if unit.gpus.count() >= MAX_GPUS:
        raise Refused("unit_full", f"A unit has at most {MAX_GPUS} GPUs.")
    gpu = Gpu(unit=unit, index=index, uuid=uuid, serial=serial)
    _save_gpu(gpu)
    add_history(actor, "gpu.added", f"Added {gpu}.", subject=unit.pk, uuid=uuid, serial=serial)
    return gpu


@transaction.atomic
def change_gpu(*, actor: User, gpu: Gpu, **fields: Any) -> Gpu:
    require_staff(actor, StaffRole.OPERATIONS)
    lock_unit(gpu.unit_id)
    gpu = Gpu.objects.get(pk=gpu.pk)
    was = str(gpu)
    if changes := _apply(gpu, fields):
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
