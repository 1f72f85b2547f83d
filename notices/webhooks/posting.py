"""One POST to a stranger's server, bounded in time and size.

`http.client` follows no redirect and reads no proxy setting, and it takes a socket that is already connected: the
address that was judged is the one that is used, while TLS still checks the name.
"""

import http.client
import socket
import ssl
import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from django.utils.http import parse_http_date_safe

from common.errors import BadInput
from common.text import printable
from notices.webhooks.destinations import Destination, Networks, destination_of, permitted

SECONDS = 15.0  # for all of it: the name, the connection, TLS and the answer
MAX_BYTES_READ = 1000


@dataclass(frozen=True)
class Answer:
    status: int | None = None
    response: str = ""
    error: str = ""
    retry_after: float = 0  # seconds


def post(url: str, headers: dict[str, str], body: bytes, allowed: Networks) -> Answer:
    deadline = time.monotonic() + SECONDS
    try:
        destination = destination_of(url, allowed)
        addresses = permitted(_resolve(destination), allowed)
        with _connect(addresses[:4], destination.port, deadline) as connected:
            return _exchange(connected, destination, headers, body, deadline)
    except BadInput as refusal:
        return Answer(error=refusal.message)
    except ssl.SSLCertVerificationError as error:
        return Answer(error=f"Its certificate was refused: {error.verify_message}")
    except (OSError, http.client.HTTPException) as error:
        if isinstance(error, TimeoutError) or time.monotonic() >= deadline:
            return Answer(error=f"No answer came within {SECONDS:g} seconds.")
        if isinstance(error, OSError):
            return Answer(error=f"The connection failed: {error.strerror or 'it was closed early'}.")
        return Answer(error="The answer was not HTTP.")


def _resolve(destination: Destination) -> list[str]:
    """In a thread, since the system's resolver takes no timeout."""
    found: Future[list[str]] = Future()

    def look_up() -> None:
        try:
            entries = socket.getaddrinfo(destination.host, destination.port, type=socket.SOCK_STREAM)
        except OSError as error:
            found.set_exception(error)
        else:
            found.set_result([str(entry[4][0]) for entry in entries])

    threading.Thread(target=look_up, daemon=True).start()
    return found.result(SECONDS)


def _left(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0.001)


def _connect(addresses: list[str], port: int, deadline: float) -> socket.socket:
    for address in addresses[:-1]:
        with suppress(OSError):
            return socket.create_connection((address, port), _left(deadline) / len(addresses))
    return socket.create_connection((addresses[-1], port), _left(deadline))


def _cut(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)


def _exchange(
    connected: socket.socket, destination: Destination, headers: dict[str, str], body: bytes, deadline: float
) -> Answer:
    with ExitStack() as stack:
        # A socket's timeout starts afresh with each byte, so a receiver that drips its answer is cut off by the clock.
        connected.settimeout(_left(deadline))
        cutter = threading.Timer(_left(deadline), _cut, [stack.enter_context(connected.dup())])
        cutter.daemon = True
        cutter.start()
        stack.callback(cutter.cancel)
        connection = http.client.HTTPConnection(destination.host, destination.port)
        connection.auto_open = False
        if destination.tls:
            connection.default_port = http.client.HTTPS_PORT
            tls = ssl.create_default_context()
            connected = stack.enter_context(tls.wrap_socket(connected, server_hostname=destination.host))
        connection.sock = connected
        connection.request("POST", destination.target, body, headers | {"Connection": "close"})
        response = stack.enter_context(connection.getresponse())
        if time.monotonic() >= deadline:
            raise TimeoutError  # the cut reads as the end of the headers
        start = b""
        with suppress(OSError, http.client.HTTPException):  # the status has said all that counts
            start = response.read1(MAX_BYTES_READ)
    status, error = response.status, ""
    if not 200 <= status < 300:
        error = f"It answered {status}." + " Redirects are not followed." * (300 <= status < 400)
    return Answer(
        status, printable(start.decode(errors="replace")), error, _seconds(response.getheader("Retry-After", ""))
    )


def _seconds(retry_after: str) -> float:
    """It is a number of seconds, or a date."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    return (parse_http_date_safe(retry_after) or 0) - time.time()
