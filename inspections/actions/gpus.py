"""Compare the GPUs that a live inspection saw with the unit's records."""

from collections.abc import Sequence

from django.db import IntegrityError, transaction

from common.text import printable
from inspections.verdicts import GpuResult
from orders.models import Gpu, Server


def learn_gpus(server: Server, seen: Sequence[GpuResult]) -> list[str]:
    """Fill blank UUIDs and serials. What is on record is never overwritten: each difference is returned in words."""
    slots = {gpu.number: gpu for gpu in server.gpus.all()}
    by_uuid = {gpu.uuid.lower(): gpu for gpu in slots.values() if gpu.uuid}
    differences = []
    for gpu in seen:
        if not gpu.present or not gpu.uuid:
            continue
        # Indexes can change over a reboot, so a GPU that is on record under another one is still the same GPU.
        slot = by_uuid.get(gpu.uuid.lower()) or slots.get(gpu.index)
        if slot is None:
            differences.append(f"GPU {gpu.index} ({gpu.uuid}) is not among the unit's recorded GPUs.")
        elif slot.uuid and slot.uuid.lower() != gpu.uuid.lower():
            differences.append(f"GPU {gpu.index} is a different one: {gpu.uuid} was found, {slot.uuid} is on record.")
        elif slot.serial and gpu.serial and slot.serial != gpu.serial:
            differences.append(f"GPU {gpu.index} reports the serial {gpu.serial}; {slot.serial} is on record.")
        elif not _fill(slot, gpu.uuid, gpu.serial or ""):
            twin = server.unit.gpus.filter(uuid=gpu.uuid).first()
            where = twin.server if twin else "another unit"  # buyers read this
            differences.append(f"GPU {gpu.index} ({gpu.uuid}) is on record in {where}.")
    return [printable(difference) for difference in differences]


def _fill(slot: Gpu, uuid: str, serial: str) -> bool:
    slot.uuid, slot.serial = slot.uuid or printable(uuid)[:80], slot.serial or printable(serial)[:80]
    try:
        with transaction.atomic():
            slot.save(update_fields=["uuid", "serial"])
    except IntegrityError:
        return False
    return True
