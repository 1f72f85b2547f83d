"""Serve the portal, from one process or several."""

import os
import signal
import socket
import sys
from typing import NoReturn

import uvicorn
from django.conf import settings
from uvicorn.supervisors import Multiprocess

from common.errors import BadInput

DEMO_MARK = "demo-data"  # a file in the data folder


def listen(address: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise BadInput("cannot_listen", f"Cannot listen on {address} port {port}: {error}. Try --port.") from None
    return listener


def migrate() -> None:
    from portal.processes.installation import join  # needs Django to be loaded

    join()


def _config(workers: int) -> uvicorn.Config:
    return uvicorn.Config(
        "portal.asgi:application",
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="on",
        forwarded_allow_ips=[str(network) for network in settings.TRUSTED_PROXIES],
        timeout_graceful_shutdown=3,
        timeout_worker_healthcheck=60,  # a process on a busy machine is not a hung one
        ws_max_size=4096,
        workers=workers,
    )


def serve(listener: socket.socket) -> NoReturn:
    """Serve until Ctrl-C or SIGTERM."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)  # uvicorn raises the signal again once it has stopped
    server = uvicorn.Server(_config(1))
    server.run([listener])
    leave(0 if server.started else 1)


def serve_from_several(listener: socket.socket, count: int) -> None:
    """Keep `count` processes on one socket until Ctrl-C or SIGTERM."""
    Multiprocess(_config(count), [listener]).run()


def leave(status: int) -> NoReturn:
    """Exit without waiting for worker threads. Their jobs are in the database and carry on at the next start."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
