"""Prepare the database and serve the portal."""

import os
import signal
import socket
import sys
from typing import NoReturn

import uvicorn
from django.core.management import call_command
from django.db import DatabaseError, connection

from common.errors import BadInput

DEMO_MARK = "demo-data"  # a file in the data folder
_MIGRATION_LOCK = 0x7261636B


def listen(address: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise BadInput("cannot_listen", f"Cannot listen on {address} port {port}: {error}. Try --port.") from None
    return listener


def migrate() -> None:
    try:
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:  # processes that start together take turns
                cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
                call_command("migrate", verbosity=0)
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
        else:
            call_command("migrate", verbosity=0)
    except DatabaseError as error:
        raise BadInput("bad_setting", f"The database (DATABASE_URL) cannot be used: {error}") from None
    finally:
        connection.close()


def serve(listener: socket.socket) -> NoReturn:
    """Serve until Ctrl-C or SIGTERM."""
    config = uvicorn.Config(
        "portal.asgi:application", log_config=None, access_log=False, timeout_graceful_shutdown=3, ws_max_size=4096
    )
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)  # uvicorn raises the signal again once it has stopped
    server = uvicorn.Server(config)
    server.run([listener])
    leave(0 if server.started else 1)


def leave(status: int) -> NoReturn:
    """Exit without waiting for worker threads. Their jobs are in the database and carry on at the next start."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
