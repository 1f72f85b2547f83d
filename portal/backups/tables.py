"""Every table's rows as JSON lines that suit SQLite and PostgreSQL alike.

Django's own serializers cut times to milliseconds and go through `save`. These rows keep their ids and values, so
whatever refers to a content type or a permission by number stays right.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils.duration import duration_iso_string

Table = type[models.Model]
Migrations = set[tuple[str, str]]
_BATCH_BYTES = 2**20


def tables_at(migrations: Migrations) -> dict[str, Table]:
    """As these migrations leave them, so that this version can back up and restore an earlier one's database."""
    state = MigrationLoader(None).project_state(sorted(migrations))
    found = state.apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in found if model._meta.managed and not model._meta.proxy}


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read sees one moment, and no writer has to wait."""
    connection.ensure_connection()
    if connection.vendor == "sqlite":
        connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        yield


def lines_of(table: Table) -> Iterator[bytes]:
    fields = _fields(table)
    rows = table._base_manager.order_by("pk").values(*(field.attname for field in fields))
    for row in rows.iterator(10 if any(isinstance(field, models.BinaryField) for field in fields) else 100):
        yield json.dumps(row, default=_as_text, separators=(",", ":")).encode() + b"\n"


def files_named_in(table: Table) -> Iterator[str]:
    for field in _fields(table):
        if isinstance(field, models.FileField):
            yield from filter(None, table._base_manager.values_list(field.attname, flat=True).iterator())


def insert(table: Table, lines: Iterable[bytes]) -> None:
    fields, quote = _fields(table), connection.ops.quote_name
    columns, places = ", ".join(quote(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {quote(table._meta.db_table)} ({columns}) VALUES ({places})"
    batch, size = [], 0
    with connection.cursor() as cursor:
        for line in lines:
            row = json.loads(line)
            batch.append([_for_database(field, row[field.attname]) for field in fields])
            if (size := size + len(line)) > _BATCH_BYTES:
                cursor.executemany(statement, batch)
                batch, size = [], 0
        if batch:
            cursor.executemany(statement, batch)


def _fields(table: Table) -> list[Any]:
    return [field for field in table._meta.local_fields if field.concrete and not field.generated]


def _as_text(value: object) -> str:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, UUID | Decimal):
        return str(value)
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")


def _for_database(field: Any, value: Any) -> Any:
    if value is None and isinstance(field, models.JSONField) and not field.null:
        return field.get_db_prep_value(None, connection)  # JSON's null, which reads the same as SQL's
    return field.get_db_prep_save(None if value is None else field.to_python(value), connection)
