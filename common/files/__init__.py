"""The file store. A rollback takes no file back, so work that fails removes what it stored."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.apps import apps
from django.core.files.storage import Storage, default_storage
from django.db import InterfaceError, OperationalError, models

from common.full_disk import is_disk_full

logger = logging.getLogger(__name__)

_stored: ContextVar[list[str]] = ContextVar("stored")
_BATCH = 500


class NotesNewFiles(Storage):
    def save(self, *args: Any, **kwargs: Any) -> str:
        name = super().save(*args, **kwargs)
        _stored.get([]).append(name)
        return name


@contextmanager
def new_files() -> Iterator[list[str]]:
    """The names of what is stored meanwhile. An exception removes the strays, so enter it outside the transaction."""
    names: list[str] = []
    token = _stored.set(names)
    try:
        yield names
    except Exception as error:
        # Where the database was lost during a commit, their rows may yet appear.
        if is_disk_full(error) or not isinstance(error, OperationalError | InterfaceError):
            remove_strays(names)
        raise
    finally:
        _stored.reset(token)


def remove_strays(names: list[str]) -> None:
    """Those that no row names. The database is asked, since some of the work may have been committed."""
    try:
        for start in range(0, len(names), _BATCH):
            batch = names[start : start + _BATCH]
            for name in set(batch) - set(_named(batch)):
                default_storage.delete(name)
    except Exception as error:  # the first failure is the one to report
        logger.warning("Files of work that failed may be left in the store: %s", error)


def _named(names: list[str]) -> Iterator[str]:
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            if isinstance(field, models.FileField):
                yield from model._base_manager.filter(**{f"{field.name}__in": names}).values_list(field.name, flat=True)
