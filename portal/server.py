"""Serve the portal, from one process or several."""

import logging
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from typing import NoReturn

import uvicorn
from django.conf import settings
from django.db import connection

from common.errors import BadInput

DEMO_MARK = "demo-data"  # a file in the data folder
_STOPS = (signal.SIGINT, signal.SIGTERM)

log = logging.getLogger(__name__)


def listen(address: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise BadInput("cannot_listen", f"Cannot listen on {address} port {port}: {error}. Try --port.") from None
    return listener


def migrate() -> None:
    from portal.installation import join  # needs Django to be loaded

    join()


def serve(listener: socket.socket) -> NoReturn:
    """Serve until Ctrl-C or SIGTERM."""
    config = uvicorn.Config(
        "portal.asgi:application",
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="on",
        forwarded_allow_ips=[str(network) for network in settings.TRUSTED_PROXIES],
        timeout_graceful_shutdown=3,
        ws_max_size=4096,
        workers=1,
    )
    for stop in _STOPS:
        signal.signal(stop, lambda *_: None)  # uvicorn raises the signal again once it has stopped
    server = uvicorn.Server(config)
    server.run([listener])
    leave(0 if server.started else 1)


def serve_from_several(listener: socket.socket, count: int) -> None:
    """Keep `count` processes on one socket until Ctrl-C or SIGTERM."""
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]  # its sockets and threads must not cross a fork
    lifeline, held = os.pipe()
    children: set[int] = set()
    for stop in _STOPS:
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            while len(children) < count:
                if not (child := os.fork()):
                    os.close(held)
                    _serve_while_open(listener, lifeline)
                children.add(child)
            child, status = os.wait()
            children.discard(child)
            log.error("Web process %s ended with %s. Starting another.", child, os.waitstatus_to_exitcode(status))
            time.sleep(1)
    os.close(held)
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _serve_while_open(listener: socket.socket, lifeline: int) -> NoReturn:
    """The pipe closes when the parent stops, however it stops."""

    def stop_with_parent() -> None:
        os.read(lifeline, 1)
        while True:  # a signal is lost until uvicorn listens for it
            os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(1)

    try:
        threading.Thread(target=stop_with_parent, daemon=True).start()
        serve(listener)
    except Exception:
        log.exception("A web process could not start.")
    finally:
        leave(1)


def leave(status: int) -> NoReturn:
    """Exit without waiting for worker threads. Their jobs are in the database and carry on at the next start."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
