"""Issue a report, correct it, and share it."""

import hashlib
import json
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from accounts.signing import sign
from common.envelopes import INSPECTION_REPORT, statement
from common.errors import Refused
from common.live import announce
from common.slow_actions import SlowAction
from common.text import printable
from common.verdicts import Verdict
from inspections.actions.drafts import EDITABLE, LIST_GROUP, lock_draft, open_draft, require_idle, save_draft
from inspections.models import Inspection, Report, ReportedGpu, ShareLink, reported
from inspections.reports import current_report, document
from inspections.reports.assessing import assess_draft, terms_of
from orders.actions import InspectedGpu, take_report


@SlowAction
def issue_report(*, actor: User, inspection: Inspection, revision: int | None = None) -> Callable[[], Report]:
    """Freeze and sign the draft. It supersedes the unit's current report. `revision` is the one that was reviewed."""
    require_staff(actor, StaffRole.OPERATIONS)
    # A rack's evidence takes seconds to read. Under the lock, only what has changed since is read again.
    if draft := Inspection.objects.filter(pk=inspection.pk, report=None).first():
        document.build(draft, fresh=True)
        document.gathered_at(draft, fresh=True)
    return partial(_issue, actor, inspection, revision)


@transaction.atomic
def _issue(actor: User, inspection: Inspection, revision: int | None) -> Report:
    draft = lock_draft(actor, inspection)
    require_idle(draft)
    if revision is not None and revision != draft.revision:
        raise Refused("draft_changed", "The draft changed after you opened it. Read it again, then issue it.")
    _refuse_older(draft)
    now = timezone.now()
    content = document.build(draft)
    issuer = actor.rule or actor.name or "Operations staff"
    content |= {"issued_at": now.isoformat(timespec="seconds"), "issued_by": issuer}
    source = json.dumps(content, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    digest = hashlib.sha256(source.encode()).hexdigest()
    subjects = {"report.json": digest} | {row["file"]: row["sha256"] for row in content["evidence"] + content["photos"]}
    report = Report.objects.create(
        created_at=now,
        inspection=draft,
        unit=draft.unit,
        code=draft.code,
        supersedes=current_report(draft.unit),
        issued_by=actor,
        source=source,
        sha256=digest,
        envelope=sign(statement(subjects, INSPECTION_REPORT, _predicate(content))),
        verdict=content["verdict"],
        simulated=content["simulated"],
        gpu_uuids=[gpu["uuid"] for gpu in content["gpus"] if gpu["present"] and gpu["uuid"]],
    )
    ReportedGpu.objects.bulk_create(
        ReportedGpu(report=report, created_at=now, **reported(gpu)) for gpu in content["gpus"]
    )
    summary = f"Issued the report {report}: {content['headline'].lower()}."
    add_history(actor, "report.issued", summary, subject=draft.unit_id, link=report.get_absolute_url(), sha256=digest)
    take_report(
        actor=actor,
        unit=draft.unit,
        verdict=report.verdict,
        inspected=_inspected(content),
        gathered_at=document.gathered_at(draft),
        reference=report.code,
        link=report.get_absolute_url(),
        simulated=report.simulated,
        fault=_fault_of_unit(content),
    )
    announce(draft.group, LIST_GROUP)
    return report


def _refuse_older(draft: Inspection) -> None:
    """A correction may mend its report's date, but not to before the inspection that this followed."""
    latest: Report | None = current_report(draft.unit)
    corrected = draft.corrects
    if corrected and draft.inspected_on >= corrected.inspection.inspected_on:
        return
    while corrected and corrected == latest:
        latest, corrected = corrected.supersedes, corrected.inspection.corrects
    # A colleague further east may have dated theirs tomorrow.
    if latest and draft.inspected_on < min(latest.inspection.inspected_on, timezone.localdate()):
        message = (
            f"This inspection is dated {draft.inspected_on:%-d %b %Y}, so it cannot supersede {latest} of "
            f"{latest.inspection.inspected_on:%-d %b %Y}. Put the date right, or inspect the unit again."
        )
        raise Refused("older_inspection", message)


def _inspected(content: dict[str, Any]) -> list[InspectedGpu]:
    """A server that failed through no one GPU's fault takes all of its own with it, and no other's."""
    blamed = {gpu["server"] for gpu in content["gpus"] if gpu["verdict"] == Verdict.FAILED}
    faults = {
        check["server"]: f"{check['name']} failed. {check['reason']}"
        for check in content["checks"]
        if check["verdict"] == Verdict.FAILED and check.get("server") and check["server"] not in blamed
    }
    return [
        InspectedGpu(
            index=gpu["index"],
            uuid=gpu["uuid"] or "",
            verdict=Verdict.FAILED if gpu["server"] in faults else gpu["verdict"],
            reason=faults.get(gpu["server"], gpu["reason"]),
        )
        for gpu in content["gpus"]
    ]


def _fault_of_unit(content: dict[str, Any]) -> str:
    """Why it failed, where that is not, or not only, the fault of single GPUs."""
    failed = [check for check in content["checks"] if check["verdict"] == Verdict.FAILED and "server" not in check]
    parts = (*content["gpus"], *(check for check in content["checks"] if "server" in check))
    if content["verdict"] != Verdict.FAILED or any(each["verdict"] == Verdict.FAILED for each in parts):
        failed = [check for check in failed if check["key"] in ("condition", "power", "gpu-count")]
    return " ".join(check["reason"] or f"{check['name']} failed." for check in failed)


def _predicate(content: dict[str, Any]) -> dict[str, Any]:
    item, earlier = content["item"], content["supersedes"]
    summary = [
        ["Report", content["reference"]],
        ["Item", f"{item['name']}, a {item['kind']} with {item['gpu_count']} × {item['gpu_model']}"],
        ["Inspected on", content["inspected_on"]],
        ["Issued", content["issued_at"]],
        ["Result", f"{content['headline']}. {content['summary']}"],
        ["Limits", str(len(content["limits"]))],
        *([["Supersedes", earlier["reference"]]] if earlier else []),
        ["Note", content["disclaimer"]],
    ]
    return {name: content[name] for name in ("title", "simulated", "reference", "verdict")} | {"summary": summary}


@SlowAction
def correct_report(*, actor: User, report: Report) -> Callable[[], Inspection]:
    """Open a draft that starts as a copy of the report, evidence included. Issuing it supersedes the report."""
    require_staff(actor, StaffRole.OPERATIONS)
    original = report.inspection
    copy = Inspection(unit=report.unit, corrects=report, as_lot=original.as_lot, simulated=report.simulated)
    # So that showing the correction under a lock finds it assessed.
    assess_draft(copy, terms_of(report.unit), document.evidence_files(original), fresh=False)
    return partial(_correct, actor, report)


@transaction.atomic
def _correct(actor: User, report: Report) -> Inspection:
    draft = open_draft(actor=actor, unit=report.unit)
    if (current := current_report(report.unit)) != report:
        raise Refused("report_superseded", f"{report} is superseded. Correct the current report, {current}.")
    original = report.inspection
    for name in EDITABLE:
        setattr(draft, name, getattr(original, name))
    draft.corrects, draft.simulated = report, report.simulated
    runs = {old_id: _copy(run, inspection=draft) for old_id, run in original.live_runs.in_bulk().items()}
    for row in original.evidence.all():
        _copy(row, inspection=draft, live_run=runs.get(row.live_run_id))
    for photo in original.photos.all():
        _copy(photo, inspection=draft)
    save_draft(draft, actor, "report.correcting", f"Copied {report} into {draft} to correct it.")
    return draft


def _copy(row: Any, **changes: Any) -> Any:
    row.pk, row._state.adding = uuid4(), True
    for name, value in changes.items():
        setattr(row, name, value)
    row.save()
    return row


@transaction.atomic
def share_report(*, actor: User, report: Report, label: str = "") -> ShareLink:
    require_staff(actor, StaffRole.OPERATIONS)
    link = ShareLink.objects.create(report=report, label=printable(label), created_by=actor)
    add_history(
        actor, "report.shared", f"Made a link to {report}.", subject=report.unit_id, link=report.get_absolute_url()
    )
    return link


@transaction.atomic
def revoke_link(*, actor: User, report: Report, link_id: UUID) -> ShareLink:
    require_staff(actor, StaffRole.OPERATIONS)
    link = get_object_or_404(report.links.select_for_update(), pk=link_id)
    if link.revoked_at is None:
        link.revoked_at = timezone.now()
        link.save(update_fields=["revoked_at"])
        summary = f"Revoked a link to {report}."
        add_history(actor, "report.link_revoked", summary, subject=report.unit_id, link=report.get_absolute_url())
    return link
