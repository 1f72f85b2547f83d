"""Restore a backup into an empty place, whole or not at all."""

from contextlib import ExitStack
from importlib.metadata import version

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from packaging.version import InvalidVersion, Version

from common.errors import BadInput
from portal.backups import tables
from portal.backups.archive import FILES, TABLES, Backup
from portal.backups.saving import stored_files
from portal.processes import installation
from remote.jobs import request_cancel
from remote.models import Job


def restore(backup: Backup, undo: ExitStack) -> None:
    """Each thing that is made adds its own removal to `undo`."""
    installation.reach_database()
    if connection.introspection.table_names():
        raise BadInput("not_empty", "The database (DATABASE_URL) is not empty. Restore into a new one.")
    if next(stored_files(), None):
        raise BadInput("not_empty", f"{installation.file_store()} is not empty. Restore into a new one.")
    executor = MigrationExecutor(connection)
    migrations = set(backup.index.migrations)
    if migrations - set(executor.loader.graph.nodes) or _is_later(backup):
        raise backup.from_later_version(backup.index.version)
    found = tables.tables_at(migrations)
    if set(found) != set(backup.index.rows):
        raise backup.damaged("its tables are not those of its version")

    for name in backup.files:
        undo.callback(default_storage.delete, name)
        with backup.open(FILES + name) as member:
            file = File(member)
            file.size = backup.size_of(FILES + name)  # else it is unpacked once more to be measured
            default_storage.save(name, file)
    undo.callback(_drop_tables)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    executor.migrate(None, plan=[step for step in plan if (step[0].app_label, step[0].name) in migrations])
    _fill(backup, found)
    call_command("migrate", verbosity=0)
    installation.require_shared_parts()


def cancel_unfinished_jobs() -> int:
    """They may have gone further after the backup, and carrying on could start a workload a second time."""
    jobs = list(Job.objects.active())
    for job in jobs:
        with transaction.atomic():
            request_cancel(job, "The portal was restored from a backup made while this was running.")
    return len(jobs)


def _is_later(backup: Backup) -> bool:
    try:
        return Version(backup.index.version) > Version(version("rackproof"))
    except InvalidVersion:
        raise backup.damaged("its version cannot be read") from None


@transaction.atomic
def _fill(backup: Backup, found: dict[str, tables.Table]) -> None:
    """Foreign keys are checked at the end, so rows may refer to each other in circles."""
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(found)))  # rows that migrations made
    for name, table in found.items():
        try:
            with backup.open(TABLES + name) as lines:
                tables.insert(table, lines)
        except (DatabaseError, ValidationError, ValueError, KeyError) as error:
            raise BadInput("invalid_row", f"The database refuses a row of {name}: {error}") from None
        if table._base_manager.count() != backup.index.rows[name]:
            raise backup.damaged(f"{name} does not hold its {backup.index.rows[name]} rows")
    connection.check_constraints()
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(found.values())):
            cursor.execute(statement)


def _drop_tables() -> None:
    if connection.vendor == "sqlite":  # its file is removed with the keys
        connection.close()
        return
    with connection.cursor() as cursor:
        for name in connection.introspection.table_names():
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(name)} CASCADE")
