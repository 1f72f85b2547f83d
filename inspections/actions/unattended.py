"""Inspections that a rule starts. One that passes issues its own report; any other waits for a person."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from accounts.history import add_history, by_rule
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import Problem
from common.text import counted
from common.verdicts import Verdict
from inspections import live
from inspections.actions.drafts import open_draft, save_draft, with_own_serial
from inspections.actions.issuing import issue_report
from inspections.actions.live_runs import inspect_live
from inspections.models import Condition, Inspection, InspectionSchedule, LiveRun, Report
from inspections.reports import current_report, document
from orders.actions import lock_unit
from orders.actions.quarantining import put_in_quarantine
from orders.models import Gpu, Server, Unit
from orders.stock import gpus_with_state

SCHEDULE = "the inspection schedule"
MAX_DAYS = 365


@transaction.atomic
def set_schedule(
    *, actor: User, every_days: int, depth: str = "quick", python: str = "", install: str = ""
) -> InspectionSchedule:
    require_staff(actor, StaffRole.OPERATIONS)
    live.check_python(python, install)
    when = f"every {counted(every_days, 'day')} ({depth})" if every_days else "only by hand"
    add_history(actor, "inspection.scheduled", f"Idle units are now inspected {when}.")
    chosen = {"every_days": every_days, "depth": depth, "python": python, "install": install}
    return InspectionSchedule.objects.create(set_by=actor, **chosen)


def due_units(days: int) -> QuerySet[Unit]:
    """All their GPUs are free, nobody has a draft open, and their report is that old."""
    this = OuterRef("pk")
    old = Report.objects.filter(superseded_by=None, created_at__lte=timezone.now() - timedelta(days=days))
    return Unit.objects.filter(
        ~Exists(Server.objects.filter(unit=this, host=None)),
        Exists(old.filter(unit=this)),
        ~Exists(gpus_with_state().filter(unit=this).exclude(state=Gpu.State.AVAILABLE)),  # type: ignore[misc]
        ~Exists(Inspection.objects.filter(unit=this, report=None)),
    )


def inspect_due_units() -> None:
    schedule = InspectionSchedule.current()
    for unit in due_units(schedule.every_days) if schedule.every_days else ():
        with suppress(Problem), transaction.atomic():  # a busy host gets its turn later
            lock_unit(unit.pk)
            if due_units(schedule.every_days).filter(pk=unit.pk).exists():
                chosen = {name: getattr(schedule, name) for name in ("depth", "python", "install")}
                inspect_unattended(actor=by_rule(schedule.set_by, SCHEDULE), unit=unit, **chosen)


@transaction.atomic
def inspect_unattended(*, actor: User, unit: Unit, **options: Any) -> LiveRun:
    """What only a person can see is carried forward from the unit's report, with its date."""
    draft = open_draft(actor=actor, unit=unit)
    if report := current_report(unit):
        last = report.inspection
        draft.condition = {
            part: {"seen_on": last.inspected_on.isoformat(), **seen}
            for part, seen in last.condition.items()
            if seen["state"] != Condition.NOT_CHECKED
        }
        for name in ("manufacturer", "model", "serials", "publish_evidence", "simulated"):
            setattr(draft, name, getattr(last, name))
        draft.serials = with_own_serial(unit, draft.serials)
    draft.unattended, draft.rule = Inspection.Unattended.RUNNING, actor.rule
    draft.save()
    return inspect_live(actor=actor, unit=unit, **options)


def conclude(draft: Inspection) -> None:
    """For an unattended draft whose live inspection has ended."""
    actor, verdict = by_rule(draft.opened_by, draft.rule), document.build(draft)["verdict"]
    if verdict == Verdict.PASSED and not draft.evidence.filter(live_run=None).exists():
        with suppress(Problem):  # someone has changed it since, or the rule's maker has left
            issue_report(actor=actor, inspection=draft, revision=draft.revision)
            return
    with transaction.atomic():
        lock_unit(draft.unit_id)
        running = Inspection.objects.filter(unattended=Inspection.Unattended.RUNNING, report=None)
        if not (current := running.filter(pk=draft.pk).first()):
            return
        current.unattended = Inspection.Unattended.WAITING
        save_draft(current, None, "inspection.waiting", f"{current} waits for a person: {Verdict(verdict).label}.")
        # It must not be sold while the draft waits.
        if verdict == Verdict.FAILED and (gpus := list(current.unit.gpus.filter(quarantined_at=None))):
            reason = f"It failed in the draft {current}."
            put_in_quarantine(actor, current.unit, gpus, reason, current.get_absolute_url())
