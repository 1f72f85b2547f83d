"""Compare the cards that a live inspection saw with the unit's records."""

from collections.abc import Sequence

from django.db import IntegrityError, transaction

from common.text import printable
from inspections.verdicts import GpuResult
from orders.models import Gpu, Unit


def learn_gpus(unit: Unit, seen: Sequence[GpuResult]) -> list[str]:
    """Fill blank UUIDs and serials. What is on record is never overwritten: each difference is returned in words."""
    slots = {gpu.index: gpu for gpu in unit.gpus.all()}
    by_uuid = {gpu.uuid.lower(): gpu for gpu in slots.values() if gpu.uuid}
    differences = []
    for card in seen:
        if not card.present or not card.uuid:
            continue
        # Indexes can change over a reboot, so a card that is on record under another one is still the same card.
        slot = by_uuid.get(card.uuid.lower()) or slots.get(card.index)
        if slot is None:
            differences.append(f"GPU {card.index} ({card.uuid}) is not among the unit's recorded GPUs.")
        elif slot.uuid and slot.uuid.lower() != card.uuid.lower():
            differences.append(
                f"GPU {card.index} is a different card: {card.uuid} was found, {slot.uuid} is on record."
            )
        elif slot.serial and card.serial and slot.serial != card.serial:
            differences.append(f"GPU {card.index} reports the serial {card.serial}; {slot.serial} is on record.")
        elif not _fill(slot, card.uuid, card.serial or ""):
            differences.append(f"GPU {card.index} ({card.uuid}) is on record in another unit.")
    return [printable(difference) for difference in differences]


def _fill(slot: Gpu, uuid: str, serial: str) -> bool:
    slot.uuid, slot.serial = slot.uuid or printable(uuid)[:80], slot.serial or printable(serial)[:80]
    try:
        with transaction.atomic():
            slot.save(update_fields=["uuid", "serial"])
    except IntegrityError:
        return False
    return True
