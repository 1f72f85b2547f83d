"""The portal's copy of an adopted run's output."""

from typing import Self

from django.db import models
from django.utils import timezone

from acceptance.models.runs import Run
from common.models import Entity


class _KeptOutputs(models.QuerySet["KeptOutput"]):
    def due(self) -> Self:
        return self.filter(state=KeptOutput.State.WAITING, due_at__lte=timezone.now())


class KeptOutput(Entity):
    """Its bytes are the attachments that `remote.kept_outputs` stores."""

    class State(models.TextChoices):
        WAITING = "waiting"
        KEPT = "kept"
        NOT_KEPT = "not_kept"

    run = models.OneToOneField(Run, models.PROTECT, related_name="kept_output")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    reason = models.TextField(blank=True)  # a clause: why it is not kept, or not yet
    size = models.PositiveBigIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)  # a worker claims it by moving this

    objects = _KeptOutputs.as_manager()

    def __str__(self) -> str:
        return f"output of {self.run}"

    @classmethod
    def of(cls, run: Run) -> "KeptOutput":
        unasked = cls(run_id=run.pk, state=cls.State.NOT_KEPT, reason="it was adopted before outputs were kept")
        return getattr(run, "kept_output", unasked)

    @property
    def detail(self) -> str:
        if self.state == self.State.KEPT:
            return "The portal keeps a copy, for any new host."
        if self.state == self.State.WAITING:
            return f"The portal has no copy yet{f': {self.reason}' if self.reason else ''}."
        return f"The portal has no copy: {self.reason}."
