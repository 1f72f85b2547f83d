"""Start and cancel live inspections."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import BadInput, Refused
from inspections import live
from inspections.actions.drafts import open_draft, open_draft_of, save_draft
from inspections.depths import DEPTHS, burn_time
from inspections.jobs import options_of
from inspections.live import MAX_BURN_SECONDS
from inspections.models import LiveRun
from orders.actions import lock_unit, refuse_retired_unit
from orders.models import Delivery, Server, Unit
from remote.jobs import create_job, request_cancel
from remote.models import Host, Job

KIND = "inspection"
PATIENCE = timedelta(hours=1)  # with an unreachable host, on top of the steps' own timeouts


@transaction.atomic
def inspect_live(
    *,
    actor: User,
    unit: Unit,
    burn_seconds: int | None = None,
    depth: str = "quick",
    python: str = "",
    install: str = "",
    servers: Sequence[Server] = (),
) -> LiveRun:
    """Gather evidence into the unit's draft, opening one if there is none. The depth has a burn time of its own.

    All its servers start at once, or those named, and the first one's run is given.
    """
    require_staff(actor, StaffRole.OPERATIONS)
    live.check_python(python, install)
    burn_seconds = DEPTHS[depth].burn_seconds if burn_seconds is None else burn_seconds
    if not 0 <= burn_seconds <= MAX_BURN_SECONDS:
        raise BadInput("invalid_burn_time", f"The burn time must be from 0 to {MAX_BURN_SECONDS:,} seconds.")
    unit = lock_unit(unit.pk)
    refuse_retired_unit(unit)
    every = list(unit.servers.all())
    chosen = [server for server in every if server in servers] if servers else every
    if draft := open_draft_of(unit):
        under_way = draft.live_runs.filter(job__state__in=Job.ACTIVE)
        if under_way.filter(Q(server=None) | Q(server__in=chosen)).exists():
            raise Refused("inspection_running", f"A live inspection of {unit} is already under way.")
    draft = draft or open_draft(actor=actor, unit=unit)
    asked = {"burn_seconds": burn_seconds, "depth": depth, "python": python, "install": install}
    runs, refusals, now = [], [], timezone.now()
    for server in chosen:
        run = LiveRun(inspection=draft, server=server if every[1:] else None, started_by=actor, created_at=now, **asked)
        try:
            runs.append(_start(run, server))
        except Refused as refusal:
            refusals.append(refusal)
    if not runs:
        raise refusals[0] if refusals else BadInput("server_of_another_unit", f"These servers are not in {unit}.")
    draft.tests_between |= bool(burn_seconds and every[1:])
    draft.simulated |= unit.has_simulated_host
    draft.inspected_on = timezone.localdate()
    burn = f"a burn of {burn_time(burn_seconds)}" if burn_seconds else "no burn"
    left_out = "".join(f" Left out: {refusal.message}" for refusal in refusals[:10])
    save_draft(draft, actor, "inspection.started", f"Started a live inspection with {burn}.{left_out}")
    runs[0].left_out = refusals
    return runs[0]


def refuse_rented(server: Server, host: Host) -> None:
    """A burn loads every GPU that the login sees, including those of another unit on the same machine."""
    if Delivery.objects.filter(Q(gpus__server__host=host) | Q(host=host), ended_at=None).exists():
        raise Refused("gpu_rented", f"GPUs of {server} are rented out, so a burn is refused. Inspect it without one.")


def _start(run: LiveRun, server: Server) -> LiveRun:
    if (host := server.host) is None:
        raise Refused("no_host", f"{server} has no host. Give it one, or import its tool output instead.")
    if not host.host_key:
        raise Refused("host_key_not_pinned", f"Test the connection to {host} first, so that its key is pinned.")
    if run.burn_seconds:
        refuse_rented(server, host)
    options = options_of(run)
    plan = live.plan_for(options)
    seconds = sum(live.request(step.name, options).timeout for step in plan)
    deadline = timezone.now() + timedelta(seconds=seconds) + PATIENCE
    run.job = create_job(kind=KIND, plan=plan, host=host, team=None, deadline=deadline)
    run.save()
    return run


def inspect_many(
    *, actor: User, units: Iterable[Unit], **options: Any
) -> tuple[list[LiveRun], list[tuple[Unit, Refused]]]:
    """Start what can be started. One unit's refusal holds no other back."""
    started: list[LiveRun] = []
    refused = []
    for unit in sorted(set(units), key=lambda unit: unit.pk):  # one order of locks for every caller
        try:
            first = inspect_live(actor=actor, unit=unit, **options)
            started += first.with_the_others()
            refused += [(unit, refusal) for refusal in first.left_out]
        except Refused as refusal:
            refused.append((unit, refusal))
    if not started:
        codes = {refusal.code for _, refusal in refused}
        message = " ".join(refusal.message for _, refusal in refused)
        raise Refused(codes.pop() if len(codes) == 1 else "none_started", message or "No unit was named.")
    return started, refused


@transaction.atomic
def cancel_live(*, actor: User, run: LiveRun) -> LiveRun:
    require_staff(actor, StaffRole.OPERATIONS)
    run.job.refresh_from_db()
    if run.job.active and run.job.cancel_requested_at is None:
        run.job = request_cancel(run.job, f"Cancelled by {actor}.")
        summary = "Cancelled a live inspection."
        add_history(actor, "inspection.cancelled", summary, subject=run.inspection.unit_id, link=run.get_absolute_url())
    run.refresh_from_db()
    return run
