"""The three steps between one customer and the next: access revoked, a wipe, a fresh inspection."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import Refused
from common.text import counted, printable
from common.verdicts import Verdict
from orders.actions.checklists import record_reclaim, settle
from orders.actions.locks import lock_unit
from orders.actions.quarantining import put_in_quarantine, stated_reason
from orders.models import Gpu, Reclaim, ReclaimedGpu, Unit
from orders.models.reclaims import renewal_keeping
from orders.stock import named_gpus
from remote import actions as hosts

Result = ReclaimedGpu.Result


@dataclass(frozen=True, kw_only=True)
class InspectedGpu:
    """What a report says of one GPU. `reason` is why it did not pass."""

    index: int | None
    uuid: str = ""
    verdict: Verdict | str
    reason: str = ""


def _person(actor: User) -> User | None:
    """A rule's work is nobody's own word. History names the rule."""
    return None if actor.rule else actor


def _lock(reclaim: Reclaim) -> None:
    lock_unit(reclaim.delivery.unit_id)
    reclaim.refresh_from_db()
    if reclaim.continued_by:
        raise Refused("reclaim_continued", f"The team goes on under {reclaim.continued_by}; reclaim it after that.")


@transaction.atomic
def record_revocation(*, actor: User, reclaim: Reclaim, note: str = "") -> Reclaim:
    require_staff(actor, StaffRole.OPERATIONS)
    _lock(reclaim)
    if reclaim.revoked_at:
        raise Refused("already_recorded", "The revocation is already on the record.")
    reclaim.revoked_at, reclaim.revoked_by, reclaim.revocation_note = (
        timezone.now(),
        _person(actor),
        printable(note).strip(),
    )
    reclaim.save()
    summary = f"Revoked the access that {reclaim.order} had on {reclaim.delivery.host}. {reclaim.revocation_note}"
    record_reclaim(reclaim, actor, "access_revoked", summary.strip(), note=reclaim.revocation_note)
    return reclaim


def record_wipe(*, actor: User, reclaim: Reclaim, note: str) -> Reclaim:
    """First removes the probe's job folders, which hold outputs. That uses the network: call it in no transaction."""
    require_staff(actor, StaffRole.OPERATIONS)
    note = stated_reason(note)
    if reclaim.wiped_by == actor and reclaim.wipe_note.startswith(note):  # a retry
        return reclaim
    with transaction.atomic():
        _require_wipeable(reclaim)
    note = " ".join(filter(None, [note, _remove_job_folders(actor, reclaim)]))
    with transaction.atomic():
        _require_wipeable(reclaim)
        mark_wiped(actor, reclaim, note)
    return reclaim


def mark_wiped(actor: User, reclaim: Reclaim, note: str) -> None:
    """The caller has locked the unit."""
    reclaim.wiped_at, reclaim.wiped_by, reclaim.wipe_note = timezone.now(), _person(actor), note
    reclaim.by_script = False
    reclaim.save()
    record_reclaim(reclaim, actor, "wiped", f"Wiped {reclaim.delivery.host} after {reclaim.order}. {note}", note=note)
    settle(actor, reclaim)


def _require_wipeable(reclaim: Reclaim) -> None:
    _lock(reclaim)
    if reclaim.wiped_at:
        raise Refused("already_recorded", "The wipe is already on the record.")
    if reclaim.by_script:
        message = "Its script has yet to wipe it. On the login's page, choose Wipe now, or take it over."
        raise Refused("wiped_by_script", message)
    for renewal in renewal_keeping(reclaim.pk):
        message = f"The renewal {renewal} keeps this machine. Deliver it, release its hold, or give it other GPUs."
        raise Refused("kept_for_renewal", message)
    if not reclaim.revoked_at:
        raise Refused("access_not_revoked", "Revoke the access first: until then the customer can write to the host.")
    theirs = reclaim.delivery.host.jobs.active().filter(team=reclaim.order.team, created_at__lt=reclaim.created_at)
    if theirs.exists():
        message = "The customer's run is still being stopped. Wait for that, or give up on it on the host's page."
        raise Refused("host_busy", message)


def _remove_job_folders(actor: User, reclaim: Reclaim) -> str:
    """Says what happened, for the record."""
    host = reclaim.delivery.host
    if host.deliveries.filter(ended_at=None).exists():  # the same team still works there
        return ""
    try:
        count = hosts.forget_jobs(actor=actor, host=host)
    except Refused as refusal:
        if refusal.code != "host_unreachable":  # a dead or reinstalled machine must not hold its GPUs for ever
            raise
        return "Rackproof could not log in to remove its own job folders, or to see that they are gone."
    return f"Rackproof removed the folders of {counted(count, 'job')}." if count else ""


@transaction.atomic
def clear_gpus(*, actor: User, reclaim: Reclaim, reason: str, gpus: Iterable[Gpu] | None = None) -> Reclaim:
    """Rent out again what a fresh inspection neither passed nor failed. Without `gpus`, all such of the reclaim."""
    require_staff(actor, StaffRole.OPERATIONS)
    reason = stated_reason(reason)
    _lock(reclaim)
    undecided = {one.gpu: one for one in reclaim.gpus.select_related("gpu__unit") if one.undecided}
    chosen = list(undecided if gpus is None else gpus)
    if not chosen or not undecided.keys() >= set(chosen):
        message = "Only a GPU that a fresh inspection covered, and neither passed nor failed, can be cleared."
        raise Refused("nothing_to_decide", message)
    reclaim.gpus.filter(gpu__in=chosen).update(result=Result.CLEARED, cleared_by=actor, clearing_reason=reason)
    record_reclaim(
        reclaim, actor, "cleared", f"Cleared {named_gpus(chosen)} without a full pass. {reason}", reason=reason
    )
    settle(actor, reclaim)
    return reclaim


@transaction.atomic
def take_report(
    *,
    actor: User,
    unit: Unit,
    verdict: Verdict | str,
    inspected: Sequence[InspectedGpu],
    gathered_at: datetime | None,
    reference: str,
    link: str,
    simulated: bool = False,
    fault: str = "",
) -> None:
    """A report on the unit was issued. `gathered_at` dates its oldest evidence, and a `fault` is of the whole unit."""
    unit = lock_unit(unit.pk)
    unit.report_verdict = verdict
    unit.save(update_fields=["report_verdict"])
    found = _matched(list(unit.gpus.all()), inspected)
    for gpu, seen in found.items():
        if seen.verdict == Verdict.FAILED and not gpu.quarantined_at:
            put_in_quarantine(actor, unit, [gpu], f"It failed in {reference}. {seen.reason}".strip(), link)
    if fault and (rest := list(unit.gpus.filter(quarantined_at=None))):
        put_in_quarantine(actor, unit, rest, f"The unit failed in {reference}. {fault}", link)

    owing = ReclaimedGpu.objects.filter(gpu__unit=unit, released_at=None).exclude(result=Result.KEPT)
    for reclaim in Reclaim.objects.filter(pk__in=owing.values("reclaim")).select_related("delivery__host"):
        fresh = gathered_at is not None and gathered_at > reclaim.created_at
        if simulated and not reclaim.delivery.host.simulated:
            doubt = f"{reference} is simulated, and this rental was not."
        else:
            doubt = "" if verdict == Verdict.PASSED else f"The GPU passed, but {reference} as a whole did not."
        rows = list(owing.filter(reclaim=reclaim).select_related("gpu"))
        for row in rows:
            row.result, row.reason = _result(found.get(row.gpu), fresh, doubt, reference)
            row.report_reference, row.report_link, row.cleared_by, row.clearing_reason = reference, link, None, ""
            row.save()
        passed = sum(row.result == Result.PASSED for row in rows)
        outcome = f"passed {passed} of {counted(len(rows), 'GPU')}" if fresh else "is not fresh, so it does not count"
        record_reclaim(reclaim, actor, "inspected", f"For the reclaim after {reclaim.order}, {reference} {outcome}.")
        settle(actor, reclaim)


def _matched(gpus: list[Gpu], inspected: Sequence[InspectedGpu]) -> dict[Gpu, InspectedGpu]:
    """By UUID. A number decides only where one side has no UUID, since numbers can change over a reboot."""
    by_uuid = {gpu.uuid.lower(): gpu for gpu in gpus if gpu.uuid}
    by_index = {gpu.index: gpu for gpu in gpus}
    found = {by_uuid[seen.uuid.lower()]: seen for seen in inspected if seen.uuid.lower() in by_uuid}
    for seen in inspected:
        gpu = by_index.get(seen.index) if seen.index is not None else None
        if gpu and gpu not in found and seen.uuid.lower() not in by_uuid and not (gpu.uuid and seen.uuid):
            if seen.verdict == Verdict.PASSED and not seen.uuid:
                unnamed = "The report gives no UUID for it, so it may be another GPU."
                found[gpu] = InspectedGpu(index=seen.index, verdict=Verdict.NOT_CHECKED, reason=unnamed)
            else:
                found[gpu] = seen
    return found


def _result(seen: InspectedGpu | None, fresh: bool, doubt: str, reference: str) -> tuple[str, str]:
    if seen and seen.verdict == Verdict.FAILED:
        return Result.FAILED, seen.reason
    if not fresh:
        return Result.PENDING, f"{reference} has no evidence, or some from before the rental ended."
    if seen is None:
        return Result.PENDING, f"{reference} does not cover this GPU."
    if seen.verdict != Verdict.PASSED:
        return Result.UNDECIDED, seen.reason or "It could not be fully checked."
    return (Result.UNDECIDED, doubt) if doubt else (Result.PASSED, "")
