"""Open a draft report and work on it."""

import hashlib
from collections import Counter
from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common import archives, images
from common.database import release_connection
from common.errors import BadInput, Refused, TooLarge
from common.live import announce
from common.slots import Slots
from common.slow_actions import SlowAction
from common.text import listed, printable
from inspections import readers
from inspections.models import Condition, Evidence, Inspection, LiveRun, Photo, StoredFile, stored, write_ahead
from inspections.observations import Reading, identifiers_in
from inspections.placing import Output, Placer
from inspections.reports.circumstances import PART_NAMES
from orders.actions import lock_unit, refuse_retired_unit
from orders.models import Unit
from remote.models import Job

LIST_GROUP = "inspections"
MAX_PHOTOS = 24
MAX_IMPORTS = 100
MAX_LINES = 200  # serial numbers, or stated limits
PHOTO_PIXELS = 2000
EDITABLE = (
    "inspected_on",
    "manufacturer",
    "model",
    "serials",
    "condition",
    "power",
    "power_note",
    "as_lot",
    "limits",
    "notes",
    "publish_evidence",
)

_decoders = Slots(2)  # a photo may take hundreds of megabytes


def lock_draft(actor: User, inspection: Inspection) -> Inspection:
    require_staff(actor, StaffRole.OPERATIONS)
    lock_unit(inspection.unit_id)
    draft = get_object_or_404(Inspection, pk=inspection.pk)
    if draft.issued:
        raise Refused("report_issued", "This report is issued and never changes. Issue a correction to supersede it.")
    return draft


def require_idle(draft: Inspection) -> None:
    if draft.tests_between or draft.live_runs.filter(job__state__in=Job.ACTIVE).exists():
        raise Refused("inspection_running", "A live inspection of this unit is under way. Wait for it or cancel it.")


def save_draft(draft: Inspection, actor: User | None, action: str = "", summary: str = "", **details: Any) -> None:
    draft.revision += 1
    draft.save()
    if action:
        add_history(actor, action, summary, subject=draft.unit_id, link=draft.get_absolute_url(), **details)
    announce(draft.group, LIST_GROUP)


def open_draft_of(unit: Unit) -> Inspection | None:
    return Inspection.objects.filter(unit=unit, report=None).first()


@transaction.atomic
def open_draft(*, actor: User, unit: Unit) -> Inspection:
    """A unit has one draft at a time, so a second one cannot be used to leave out what the first found."""
    require_staff(actor, StaffRole.OPERATIONS)
    unit = lock_unit(unit.pk)
    refuse_retired_unit(unit)
    if draft := open_draft_of(unit):
        raise Refused("draft_open", f"{unit} already has a draft, {draft}.", inspection=str(draft.pk))
    draft = Inspection(unit=unit, opened_by=actor, manufacturer=unit.manufacturer, model=unit.model, revision=0)
    draft.serials = with_own_serial(unit, [])
    save_draft(draft, actor, "inspection.opened", f"Started the draft report {draft}.")
    return draft


def with_own_serial(unit: Unit, serials: list[dict[str, str]]) -> list[dict[str, str]]:
    """The labels, led by the unit's serial on record. What was read from that label, or is missing there, stands."""
    own = {"part": unit.kind.capitalize(), "serial": unit.serial}
    stated = any(row["part"] == own["part"] or row["serial"] == unit.serial for row in serials)
    return serials if stated or not unit.serial else [own, *serials]


@transaction.atomic
def edit_draft(*, actor: User, inspection: Inspection, revision: int | None = None, **changes: Any) -> Inspection:
    """Change the fields named. `condition` may name only some parts. `revision` is the one that was read."""
    draft = lock_draft(actor, inspection)
    if revision is not None and revision != draft.revision:
        raise Refused("draft_changed", "The draft changed in the meantime. Nothing was saved; try again.")
    if unknown := changes.keys() - set(EDITABLE):
        raise TypeError(f"A draft has no editable {sorted(unknown)}.")
    if "condition" in changes:
        # A part that is sent back as it was stays marked as carried forward.
        as_was = {part: {"state": old["state"], "note": old.get("note", "")} for part, old in draft.condition.items()}
        new = {part: seen for part, seen in changes["condition"].items() if {"note": "", **seen} != as_was.get(part)}
        changes["condition"] = draft.condition | new
    for name, value in changes.items():
        setattr(draft, name, _printable(value))
    _check_fields(draft)
    save_draft(draft, actor, "inspection.edited", f"Edited the draft report {draft}.")
    return draft


def _check_fields(draft: Inspection) -> None:
    # A day's grace: the inspector's calendar may be ahead of the portal's.
    if (draft.inspected_on - timezone.localdate()).days > 1:
        raise BadInput("date_in_future", "The inspection date is in the future.")
    if max(len(draft.serials), len(draft.limits)) > MAX_LINES:
        raise TooLarge("too_many_lines", f"A report takes at most {MAX_LINES} serial numbers and as many limits.")
    for part, seen in draft.condition.items():
        if seen["state"] in (Condition.WORN, Condition.DEFECTIVE) and not seen.get("note"):
            raise BadInput("note_needed", f"{PART_NAMES[part]}: say in the note what was seen.")
    if draft.power in (Inspection.Power.FAILS, Inspection.Power.UNAVAILABLE) and not draft.power_note:
        raise BadInput("note_needed", "Power-on: say in the note why it is not running.")


def _printable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _printable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_printable(inner) for inner in value]
    return printable(value).strip() if isinstance(value, str) else value


def holds_live_evidence(draft: Inspection) -> bool:
    """What a correction copied does not count: it stays on record in the report that it corrects."""
    own = draft.live_runs.exclude(job__live_runs__inspection__report__isnull=False)
    return any(run.burn_errors for run in own) or own.filter(evidence__isnull=False).exists()


@transaction.atomic
def discard_draft(*, actor: User, inspection: Inspection) -> None:
    draft = lock_draft(actor, inspection)
    require_idle(draft)
    if holds_live_evidence(draft):
        raise Refused("live_evidence", "This draft holds live evidence, so it cannot be discarded. Issue it instead.")
    add_history(actor, "inspection.discarded", f"Discarded the draft report {draft}.", subject=draft.unit_id)
    announce(draft.group, LIST_GROUP)
    files: list[StoredFile] = [*draft.evidence.all(), *draft.photos.all()]
    for row in files:
        row.discard()
    LiveRun.objects.filter(inspection=draft).delete()
    draft.delete()


def readings_of(data: bytes) -> list[Reading]:
    """Raises BadInput or TooLarge when it is not the output of GPU tools."""
    readings = [reading for reading in readers.read(data) if reading.packages is None]
    if not readings:
        raise BadInput("not_gpu_output", "This is a list of packages, which says nothing about the hardware.")
    return readings


def _outputs(files: list[tuple[str, bytes]]) -> list[Output]:
    """Every file that is no output is named at once, so that an archive need be packed only once more."""
    outputs, problems = [], {}
    for name, data in files:
        try:
            inside = archives.files_in(data) if archives.is_archive(data) else None
            if inside is not None and not (inside := [file for file in inside if file[1].strip()]):
                raise BadInput("bad_archive", "The archive holds no output.")  # a grep that finds nothing leaves none
        except (BadInput, TooLarge) as problem:
            raise type(problem)(problem.code, f"{printable(name)}: {problem.message}", **problem.details) from None
        for path, content in inside or [(name, data)]:
            try:
                outputs.append((path, content, readings_of(content)))
            except (BadInput, TooLarge) as problem:
                problems[printable(path)[:200]] = problem
    if problems:
        (name, first), *rest = problems.items()
        more = f" Also not read: {listed([path for path, _ in rest], 20)}." if rest else ""
        raise type(first)(first.code, f"{name}: {first.message}{more}", **first.details)
    return outputs


@SlowAction
def import_evidence(
    *,
    actor: User,
    inspection: Inspection,
    files: list[tuple[str, bytes]],
    moment: str = "",
    simulated: bool = False,
    server: str = "",
) -> Callable[[], list[Evidence]]:
    """Keep all or none of these named files, archives or pastes. `server` is an id or a name."""
    require_staff(actor, StaffRole.OPERATIONS)
    placer = Placer(inspection.unit)
    release_connection()
    outputs = _outputs(files)
    simulated |= any(reading.simulated for _, _, readings in outputs for reading in readings)
    rows = [
        new_evidence(name, data, readings, moment=moment, server=place)
        for (name, data, readings), place in zip(outputs, placer.place(outputs, placer.named(server)), strict=True)
    ]
    digests = [(name, hashlib.sha256(data).hexdigest()) for name, data in files]

    @transaction.atomic
    def keep() -> list[Evidence]:
        draft = lock_draft(actor, inspection)
        earlier = list(draft.evidence.all())
        if max(Counter(row.server_id for row in (*earlier, *rows) if not row.live_run_id).values()) > MAX_IMPORTS:
            raise TooLarge("too_much_evidence", f"A report takes at most {MAX_IMPORTS} imported files for a server.")
        names = {_sameness(row): row.name for row in earlier if row.moment == moment}
        for row in rows:
            if twin := names.get(_sameness(row)):
                raise Refused("evidence_twice", f"{row.name} is already in this draft, as {twin}.")
            names[_sameness(row)] = row.name
        same = Evidence.objects.filter(sha256__in=[row.sha256 for row in rows])
        draft.simulated |= simulated or same.filter(live_run__job__host__simulated=True).exists()
        for row in rows:
            row.inspection, row.created_at = draft, timezone.now()
            row.save()
        for name, digest in digests:  # an archive is one entry
            summary = f"Imported {printable(name)[:200]} into {draft}."
            save_draft(draft, actor, "evidence.imported", summary, sha256=digest)
        return rows

    write_ahead(rows)
    return keep


def _sameness(row: Evidence) -> tuple[str, UUID | None]:
    """Two servers can list their links in the same words, but no two burns go alike, and no two ports have one GUID."""
    return row.sha256, None if {"gpu-burn", "built-in-tests", "ibstat"} & set(row.formats) else row.server_id


def new_evidence(name: str, data: bytes, readings: list[Reading], **fields: Any) -> Evidence:
    read = {"formats": list(dict.fromkeys(each.format for each in readings)), "identifiers": identifiers_in(readings)}
    return Evidence(name=printable(name)[:200], size=len(data), **read, **stored(data), **fields)


@transaction.atomic
def remove_evidence(*, actor: User, inspection: Inspection, evidence_id: UUID) -> None:
    draft = lock_draft(actor, inspection)
    row = get_object_or_404(draft.evidence.all(), pk=evidence_id)
    if row.live_run_id:
        raise Refused("live_evidence", "Evidence that was gathered live stays in the report, whatever it shows.")
    row.discard()
    save_draft(draft, actor, "evidence.removed", f"Removed {row.name} from {draft}.", sha256=row.sha256)


@SlowAction
def add_photos(
    *, actor: User, inspection: Inspection, files: list[tuple[str, bytes]], caption: str = ""
) -> Callable[[], list[Photo]]:
    """Keep all or none of these named pictures."""
    require_staff(actor, StaffRole.OPERATIONS)
    too_many = TooLarge("too_many_photos", f"A report takes at most {MAX_PHOTOS} photos.")
    if len(files) > MAX_PHOTOS:
        raise too_many
    release_connection()
    photos = []
    for name, data in files:
        try:
            with _decoders.taken(actor.pk):
                picture = images.preview(data, PHOTO_PIXELS)
        except (BadInput, TooLarge) as problem:
            raise type(problem)(problem.code, f"{printable(name)}: {problem.message}") from None
        photos.append(Photo(inspection_id=inspection.pk, caption=printable(caption), **stored(picture)))

    @transaction.atomic
    def keep() -> list[Photo]:
        draft = lock_draft(actor, inspection)
        if draft.photos.count() + len(photos) > MAX_PHOTOS:
            raise too_many
        for photo in photos:
            photo.created_at = timezone.now()
            photo.save()
        save_draft(draft, actor, "photo.added", f"Added {'a photo' if len(photos) == 1 else 'photos'} to {draft}.")
        return photos

    write_ahead(photos)
    return keep


@transaction.atomic
def caption_photo(*, actor: User, inspection: Inspection, photo_id: UUID, caption: str) -> Photo:
    draft = lock_draft(actor, inspection)
    photo = get_object_or_404(draft.photos.all(), pk=photo_id)
    photo.caption = _printable(caption)
    photo.save()
    save_draft(draft, actor, "inspection.edited", f"Captioned a photo in {draft}.")
    return photo


@transaction.atomic
def remove_photo(*, actor: User, inspection: Inspection, photo_id: UUID) -> None:
    draft = lock_draft(actor, inspection)
    get_object_or_404(draft.photos.all(), pk=photo_id).discard()
    save_draft(draft, actor, "photo.removed", f"Removed a photo from {draft}.")
