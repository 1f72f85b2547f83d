"""Which version is the reference for a task, now or on a past date."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.utils import timezone

from acceptance.models import Check, Switch, Task
from acceptance.status.run_rows import Owners, RunRows
from acceptance.status.standing import Standing
from acceptance.steps.kinds.access import MAIN as WORKDIR
from common.rows import first_of_each
from common.text import printable
from common.verdicts import Verdict
from orders.models import Order


def task_name(typed: str) -> str:
    return " ".join(printable(unicodedata.normalize("NFKC", typed)).split())


def task_key(typed: str) -> str:
    return task_name(typed).casefold()


@dataclass(frozen=True)
class TaskReference:
    task: Task
    at: datetime
    switch: Switch | None  # None when the reference of that moment was not adopted for this task
    stale: str = ""
    path: str | None = None


def task_for(order: Order, name: str) -> Task:
    return get_object_or_404(order.tasks, key=task_key(name))


def references_of(tasks: Sequence[Task], at: datetime | None = None) -> list[TaskReference]:
    """They are of one order."""
    at = at or timezone.now()
    past = Switch.objects.filter(environment__in={task.environment_id for task in tasks}, created_at__lte=at)
    last = first_of_each(past, "environment", "-created_at").select_related(
        "run__version", "run__delivery", "decided_by"
    )
    switches = {switch.environment_id: switch for switch in last}
    runs = [switch.run for switch in switches.values()]
    rows = RunRows(runs, Owners(tasks[0].order)) if runs else None
    paths = workdirs_of([run.pk for run in runs])
    return [
        TaskReference(task, at, switch, Standing(switch.run, rows).stale, paths.get(switch.run_id))
        if (switch := switches.get(task.environment_id)) and task.name in switch.tasks
        else TaskReference(task, at, None)
        for task in tasks
    ]


def workdirs_of(runs: Sequence[UUID]) -> dict[UUID, str]:
    """Where each run's commands started, in full."""
    checks = Check.objects.filter(job__in=runs, key=WORKDIR.key, verdict=Verdict.PASSED)
    return dict(checks.values_list("job", "observed"))
