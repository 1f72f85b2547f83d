"""What every table shares."""

import uuid
from typing import Any, NoReturn, TypeVar

from django.db import models
from django.utils import timezone

Row = TypeVar("Row", bound=models.Model)


class Entity(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True


class HistoryRewritten(RuntimeError):
    """A bug: something tried to change a row that only ever gets added."""


class AppendOnlyQuerySet(models.QuerySet[Row]):
    def update(self, **changes: Any) -> NoReturn:
        raise HistoryRewritten(f"{self.model.__name__} rows cannot be changed.")

    def delete(self) -> NoReturn:
        raise HistoryRewritten(f"{self.model.__name__} rows cannot be deleted.")


class AppendOnly(Entity):
    """A row that is written once. A correction is another row."""

    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise HistoryRewritten(f"{type(self).__name__} rows cannot be changed.")
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise HistoryRewritten(f"{type(self).__name__} rows cannot be deleted.")
