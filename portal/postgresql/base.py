"""Django's PostgreSQL backend, quick to recover from a restart of the server."""

from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg_pool import ConnectionPool


class DatabaseWrapper(base.DatabaseWrapper):
    def _configure_connection(self, connection: Any) -> Any:
        """On a large fleet the server would spend half a second compiling a query that runs in a tenth."""
        super()._configure_connection(connection)  # type: ignore[misc]
        connection.execute("SET jit = off")
        return True  # there is a setting to commit

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """Skip dead connections at once. The pool's own check sleeps twice as long after each, and so times out."""
        pool = self.pool
        for _ in range(pool.max_size if pool else 0):
            connection = super().get_new_connection(conn_params)
            try:
                ConnectionPool.check_connection(connection)
            except psycopg.Error:
                connection.close()
                pool.putconn(connection)
            else:
                return connection
        return super().get_new_connection(conn_params)
