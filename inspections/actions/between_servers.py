"""Test a rack's servers together, once each has been tested alone. Every call takes the next step that is due."""

import random
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from common.errors import Refused
from inspections import live
from inspections.actions.drafts import save_draft
from inspections.actions.live_runs import KIND, refuse_rented
from inspections.models import Inspection, LiveRun
from inspections.reports.assessing import group_tests, terms_of
from inspections.verdicts.between_servers import pairings
from orders.actions import lock_unit
from remote.jobs import create_job, request_cancel
from remote.models import UNREACHABLE_AFTER, Job
from remote.steps import PlannedStep

_PORTS = range(20000, 29000)  # below those that Linux hands out by itself
_WAIT_SECONDS = 100  # for the other servers to join
_DEADLINE = timedelta(minutes=30)


@transaction.atomic
def carry_on(inspection: Inspection) -> None:
    lock_unit(inspection.unit_id)
    draft = Inspection.objects.filter(pk=inspection.pk, tests_between=True, report=None).first()
    runs = list(draft.live_runs.select_related("job", "server__host", "server__unit")) if draft else []
    if not draft or any(run.job.active and run.job.failed_connections < UNREACHABLE_AFTER for run in runs):
        return
    for run in (run for run in runs if run.group_test and run.job.active):
        request_cancel(run.job, "The server could not be reached.")
    alone = {str(run.server_id): run for run in runs if run.burn_seconds and not run.group_test and run.server}
    since = max(run.created_at for run in alone.values())
    together = [run for run in runs if run.group_test and run.created_at > since]
    ready = [run for run in alone.values() if run.job.state == Job.State.FINISHED]
    ready.sort(key=lambda run: run.machine.position)
    rounds: list[list[tuple[str, ...]]] = [[tuple(str(run.server_id) for run in ready)]] if len(ready) > 1 else []
    if together and any(test.fault(terms_of(draft.unit)) for test in group_tests(together)):
        rounds += map(list, pairings(together[0].group_test["servers"]))
    number = max((run.group_test["round"] + 1 for run in together), default=0)
    draft.tests_between = False
    if number < len(rounds) and not any(run.job.state == Job.State.CANCELLED for run in together):
        with suppress(Refused), transaction.atomic():  # a server has been rented out, or is busy
            for group in rounds[number]:
                _start([alone[server] for server in group], number)
            draft.tests_between = True
    save_draft(draft, None)


def _start(members: list[LiveRun], number: int) -> None:
    counts = [run.machine.gpus.count() for run in members]
    hosts = [run.job.host for run in members]
    among = {"address": hosts[0].address, "port": random.choice(_PORTS), "ranks": sum(counts), "wait": _WAIT_SECONDS}
    servers, now = [str(run.server_id) for run in members], timezone.now()
    for place, (run, host) in enumerate(zip(members, hosts, strict=True)):
        refuse_rented(run.machine, host)
        LiveRun.objects.create(
            job=create_job(kind=KIND, plan=[PlannedStep(live.BETWEEN)], host=host, team=None, deadline=now + _DEADLINE),
            created_at=now,
            burn_seconds=0,
            group_test={"round": number, "servers": servers, "among": among | {"first_rank": sum(counts[:place])}},
            **{name: getattr(run, name) for name in ("inspection", "server", "started_by", "python", "install")},
        )
