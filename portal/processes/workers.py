"""Run Celery tasks: in a process of their own on Redis, or in threads of the web process."""

import asyncio
import gc
import logging
import resource
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from celery.app.trace import setup_worker_optimizations
from celery.signals import task_success
from django.conf import settings
from django.core.cache import BaseCache, cache
from kombu import Exchange, Queue
from redis import RedisError

from common.live import send_from
from portal.cache import redis_cache
from portal.celery import app
from portal.processes.lanes import Lanes
from portal.processes.memory import give_back_when_freed
from remote import routing

log = logging.getLogger(__name__)


def run_worker() -> int:
    give_back_when_freed()
    loop = asyncio.new_event_loop()  # one loop keeps one Redis connection for all nudges
    _in_background(loop.run_forever)
    send_from(loop)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    with suppress(ValueError):  # macOS refuses its own "unlimited"
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # each of its hosts takes a socket
    app.amqp.queues.select_add(Queue(routing.OWN_QUEUE, Exchange(routing.OWN_QUEUE), routing.OWN_QUEUE, expires=600))
    worker = app.Worker(**_options(), quiet=True, redirect_stdouts=False)
    gc.freeze()  # or each full collection would walk all that was imported
    _in_background(_send_periodic_tasks)
    worker.start()
    with suppress(RedisError):
        routing.check_out()
    return int(worker.exitcode or 0)


def start_embedded_worker() -> None:
    def work() -> None:
        app.loader.import_default_modules()
        app.finalize()
        setup_worker_optimizations(app, socket.gethostname())  # without it the worker silently runs nothing
        worker = app.WorkController(**_options())
        _in_background(_send_periodic_tasks)
        worker.start()

    _in_background(work)


def worker_is_alive() -> bool:
    return bool(_marks().get("worker:alive"))


def seconds_since_sweep() -> float | None:
    """Since rentals' ends were last seen to."""
    at = _marks().get("worker:swept")
    return None if at is None else max(time.time() - at, 0)


@task_success.connect
def _note_sweep(sender: Any, **_: Any) -> None:
    if sender.name == "orders.tasks.end_due_rentals":
        _marks().set("worker:swept", time.time(), timeout=None)


def _marks() -> BaseCache:
    """Never the cache that falls back on memory, where every process would set each mark first."""
    return redis_cache(settings.REDIS_URL) if settings.REDIS_URL else cache


def _options() -> dict[str, Any]:
    # Tasks wait on SSH, so threads suffice. Work is claimed in the database, so workers need no word with each other.
    return {
        "pool_cls": Lanes,
        "concurrency": settings.WORKER_SLOTS,
        "without_gossip": True,
        "without_mingle": True,
        "without_heartbeat": True,
    }


def _in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _send_periodic_tasks() -> None:
    """Send each `@shared_task(every=SECONDS)`, which must be safe to run twice.

    Every worker runs this; whoever sets the shared mark first sends the task for that period.
    """
    periods = {name: task.every for name, task in app.tasks.items() if hasattr(task, "every")}
    while True:
        try:
            _marks().set("worker:alive", True, timeout=30)
            for name, seconds in periods.items():
                _send_if_due(name, seconds, mark=f"periodic:{name}")
            if settings.REDIS_URL:
                _send_if_due("remote.tasks.check_in", 1, mark=routing.OWN_QUEUE, queue=routing.OWN_QUEUE)
        except Exception as error:
            log.warning("Periodic tasks could not be sent: %s", error)
            time.sleep(2)
        time.sleep(0.5)


def _send_if_due(name: str, seconds: int, mark: str, queue: str = routing.SHARED_QUEUE) -> None:
    if _marks().add(mark, True, timeout=seconds):
        try:
            app.send_task(name, queue=queue, declare=[], retry=False)
        except Exception:
            _marks().delete(mark)  # or an hourly task would miss its hour
            raise
