"""A process has few database connections, so slow work holds none."""

from django.db import connection


def release_connection() -> None:
    """Hand this thread's back to the pool. Its next query takes another."""
    if not connection.in_atomic_block:
        connection.close()
