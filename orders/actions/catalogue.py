"""Offers, and the settings for ordering them."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, transaction

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import BadInput
from common.text import listed, printable
from orders import instructions, money
from orders.models import Offer, OrderingSettings
from orders.terms import SPEEDS

MAX_GPUS = 576  # in one unit or offer
_LONG_TEXTS = ("description", "payment_instructions", "receipt_issuer", "labels")


def check_row(row: models.Model) -> None:
    try:
        row.full_clean(validate_unique=False, validate_constraints=False)
    except ValidationError as error:
        causes = [f"{name}: {' '.join(messages)}" for name, messages in error.message_dict.items()]
        raise BadInput("invalid", " ".join(causes)) from None


def apply_changes(row: models.Model, fields: Mapping[str, Any]) -> list[str]:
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
    check_row(offer)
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
    if not money.is_currency(offer.currency):
        raise BadInput("invalid_currency", "A currency is USDT, USDC or three letters, such as USD, EUR or BTC.")
    _check_decimals(offer)
    offer.save()


def _check_decimals(offer: Offer) -> None:
    decimals = money.decimals_of(offer.currency)
    for days, price in offer.prices:
        if round(price, decimals) != price:
            message = f"A price in {offer.currency} has at most {decimals} decimals."
        elif len(price.normalize().as_tuple().digits) > money.MAX_DIGITS:
            message = f"A price has at most {money.MAX_DIGITS} digits."
        else:
            continue
        field = f"price_{days}_days"
        raise BadInput("invalid", f"{field}: {message}", errors=[{"field": field, "message": message}])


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
    if changes := apply_changes(offer, fields):
        _save_offer(offer)
        add_history(actor, "offer.changed", f"Changed {listed(changes, 20)}.", subject=offer.pk)
    return offer


@transaction.atomic
def change_ordering_settings(*, actor: User, **fields: Any) -> OrderingSettings:
    """Billing's alone, since the instructions say where customers send money. The record keeps each version."""
    require_staff(actor, StaffRole.BILLING)
    settings, _ = OrderingSettings.objects.select_for_update().get_or_create(pk=OrderingSettings().pk)
    for name in fields.keys() & {"payment_instructions", "receipt_issuer"}:
        fields[name] = printable(fields[name]).strip()
    if changes := apply_changes(settings, fields):
        check_row(settings)
        instructions.check(fields.get("payment_instructions", ""))
        settings.save()
        add_history(actor, "ordering.changed", f"Changed {listed(changes)}.", subject=settings.pk, **fields)
    return settings
