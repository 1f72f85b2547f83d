"""Which worker's queue a host's jobs go to, so that each visit finds the connection that the last one left open.

This only saves handshakes. Any worker may visit any job, and the lease decides.
"""

import hashlib
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from uuid import UUID

from django.conf import settings
from redis import Redis

SHARED_QUEUE = "celery"
OWN_QUEUE = f"worker-{secrets.token_hex(8)}"
WORKERS = "rackproof:workers"  # their queues, each with the time of its last check-in
_SILENT_SECONDS = 8  # with the sweep's period, as long as a lease
_STUCK_SECONDS = 30

_visits_began: dict[int, float] = {}  # by thread


def workers() -> list[str]:
    if not settings.REDIS_URL:
        return []
    return _redis().zrangebyscore(WORKERS, time.time() - _SILENT_SECONDS, "+inf")  # type: ignore[return-value]


def queue_for(host_id: UUID, among: list[str]) -> str:
    """Rendezvous hashing: a worker that joins takes an even share, and no host moves between the others."""
    return max(among, key=lambda queue: hashlib.sha256(queue.encode() + host_id.bytes).digest(), default=SHARED_QUEUE)


@contextmanager
def visiting() -> Iterator[None]:
    _visits_began[threading.get_ident()] = time.monotonic()
    try:
        yield
    finally:
        del _visits_began[threading.get_ident()]


def check_in() -> None:
    """A worker whose every slot is stuck keeps silent, so its hosts move to the others."""
    stuck = sum(time.monotonic() - began > _STUCK_SECONDS for began in _visits_began.copy().values())
    if stuck < settings.WORKER_SLOTS:
        _redis().zadd(WORKERS, {OWN_QUEUE: time.time()})


def check_out() -> None:
    _redis().zadd(WORKERS, {OWN_QUEUE: 0})


def drop_silent_workers() -> bool:
    """Whether there were any. What waited in their queues has to be sent again."""
    if not settings.REDIS_URL:
        return False
    silent: list[str] = _redis().zrangebyscore(WORKERS, 0, time.time() - _SILENT_SECONDS)  # type: ignore[assignment]
    if silent:
        both = _redis().pipeline()
        both.zrem(WORKERS, *silent)
        both.delete(*silent)
        both.execute()
    return bool(silent)


@cache
def _redis() -> Redis:
    return Redis.from_url(settings.REDIS_URL, decode_responses=True, socket_connect_timeout=2, socket_timeout=2)
