"""A Celery pool with separate threads for each kind of work, so that no kind waits for another."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from celery.concurrency.base import BasePool, apply_target
from django.db import connection

_DROPPED = (0, None, 0.0)  # as Celery's tracer reports a success: not failed, the result, the seconds
_SPARE_CONNECTIONS = 3  # for renewing leases, and for Celery's own thread


class Lanes(BasePool):
    """`@shared_task(lane=NAME)` gives a task one thread of its own, or as many as its `threads`.

    Tasks that name none share the lane "rest", with a thread for each of the worker's slots.
    """

    signal_safe = False

    def on_start(self) -> None:
        self._waiting: set[tuple[str, str]] = set()
        own = {task.lane: getattr(task, "threads", 1) or 1 for task in self.app.tasks.values() if hasattr(task, "lane")}
        threads = own | {"rest": self.limit}
        self._lanes = {lane: ThreadPoolExecutor(count, thread_name_prefix=lane) for lane, count in threads.items()}
        if pool := getattr(connection, "pool", None):  # or one lane could still wait for another's connection
            pool.resize(pool.min_size, max(pool.max_size, sum(threads.values()) + _SPARE_CONNECTIONS))

    def on_stop(self) -> None:
        for wait in (False, True):  # no lane takes up more while another is waited for
            for lane in self._lanes.values():
                lane.shutdown(wait, cancel_futures=True)

    def on_apply(
        self,
        target: Callable[..., object],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        callback: Callable[..., object],
        accept_callback: Callable[..., object],
        **_: Any,
    ) -> Future[None] | None:
        # Acknowledged at once, or a full lane would use up the prefetch of all. Sweeps make up for what a crash loses.
        accept_callback(os.getpid(), time.monotonic())
        name, _id, _headers, body, *_encoding = args
        call = name, repr(body)
        if call in self._waiting:  # sweeps repeat themselves for as long as a lane is full
            callback(_DROPPED)
            return None

        def run() -> None:
            self._waiting.remove(call)
            apply_target(target, args, kwargs, callback)

        self._waiting.add(call)
        return self._lanes[getattr(self.app.tasks[name], "lane", "rest")].submit(run)
