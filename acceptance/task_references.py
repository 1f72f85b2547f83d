"""Which version is the reference for a task, now or on a past date."""

import unicodedata
from dataclasses import dataclass
from datetime import datetime

from django.shortcuts import get_object_or_404
from django.utils import timezone

from acceptance.models import Switch, Task
from acceptance.standing import Standing
from common.text import printable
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

    @property
    def stale(self) -> str:
        return Standing(self.switch.run).stale if self.switch else ""


def task_for(order: Order, name: str) -> Task:
    return get_object_or_404(order.tasks, key=task_key(name))


def reference_of(task: Task, at: datetime | None = None) -> TaskReference:
    at = at or timezone.now()
    switch = task.environment.switches.filter(created_at__lte=at).select_related("run__version").last()
    return TaskReference(task, at, switch if switch and task.name in switch.tasks else None)
