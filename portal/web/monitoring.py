"""What a load balancer and Prometheus ask, and a count of every request. None of it names a team."""

import logging
import os
import tempfile
import time
from collections.abc import Callable, Iterator

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from common.api import problem
from common.full_disk import has_room
from orders.models import Order
from portal.cache import redis_cache
from portal.processes.installation import FILES_MARK, changed_keys
from portal.processes.workers import seconds_since_sweep, worker_is_alive
from remote.models import Job
from remote.probe.limits import ATTACHMENT

log = logging.getLogger(__name__)
access_log = logging.getLogger("rackproof.requests")

STALLED_SECONDS = 120

_COUNTED = CollectorRegistry()
_REQUESTS = Counter("rackproof_requests", "Requests answered.", ["view", "status"], registry=_COUNTED)
_SECONDS = Histogram("rackproof_request_seconds", "Time taken to answer a request.", registry=_COUNTED)


def watch(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """First in line, since monitors call by bare address over plain HTTP, which later middleware turns away."""
    calls = {"/healthz": _health, "/readyz": _readiness, "/metrics": _metrics}

    def middleware(request: HttpRequest) -> HttpResponse:
        if call := calls.get(request.path_info.removesuffix("/")):
            response = call(request)
            response["Cache-Control"] = "no-store"
            return response
        started = time.monotonic()
        response = respond(request)
        _count(request, response.status_code, time.monotonic() - started)
        return response

    return middleware


def _count(request: HttpRequest, status: int, seconds: float) -> None:
    view = request.resolver_match.view_name if request.resolver_match else "other"
    _REQUESTS.labels(view, status).inc()
    _SECONDS.observe(seconds)
    if access_log.isEnabledFor(logging.INFO):
        user = vars(request).get("user") if status < 500 and request.resolver_match else None  # it may need a query
        fields = {"method": request.method, "path": request.path, "view": view, "status": status}
        fields |= {"milliseconds": round(seconds * 1000), "client": request.META.get("REMOTE_ADDR")}
        access_log.info("%s %r %s", request.method, request.path, status, extra=fields | {"user": user and user.pk})


def _health(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


def _readiness(request: HttpRequest) -> HttpResponse:
    """Only the database decides: without the rest, pages and the API still answer."""
    parts = _parts()
    waits = _waits() if all(parts.values()) else {}
    stalled = any(seconds is None or seconds > STALLED_SECONDS for seconds in waits.values())
    status = "stalled" if stalled else "ok" if waits else "degraded" if parts["database"] else "unavailable"
    return JsonResponse({"status": status, **parts, **waits}, status=200 if parts["database"] else 503)


def _waits() -> dict[str, float | None]:
    return {"job_wait_seconds": _longest_job_wait(), "sweep_age_seconds": seconds_since_sweep()}


def _longest_job_wait() -> float:
    now = timezone.now()
    oldest = Job.objects.unleased().filter(due_at__lte=now).aggregate(due=Min("due_at"))["due"] or now
    return (now - oldest).total_seconds()


def _parts() -> dict[str, bool]:
    database = _holds("database", _database_answers)
    tests: dict[str, Callable[[], object]] = {
        "files": lambda: default_storage.exists(FILES_MARK),
        "keys": lambda: database and not changed_keys(),
        "room": _room_for_the_largest_file,
        "worker": worker_is_alive,
    }
    if settings.REDIS_URL:
        tests["redis"] = lambda: redis_cache(settings.REDIS_URL).get("nothing", True)
    return {"database": database} | {name: _holds(name, test) for name, test in tests.items()}


def _holds(name: str, test: Callable[[], object]) -> bool:
    try:
        return bool(test())
    except Exception as error:  # each client library has errors of its own
        log.warning("The %s check failed: %s", name, error)
        return False


def _room_for_the_largest_file() -> bool:
    return has_room(tempfile.gettempdir(), 0) and all(
        has_room(folder, ATTACHMENT) for folder in (settings.DATA_DIR, settings.MEDIA_ROOT) if os.path.exists(folder)
    )


def _database_answers() -> bool:
    if pool := getattr(connection, "pool", None):
        pool.open()
        pool.check()
        pool.putconn(pool.getconn(timeout=3))  # a request would wait much longer
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return True


def _metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return problem(404, "not_found", "There is nothing at this address.")
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        response = problem(401, "invalid_token", "Send RACKPROOF_METRICS_TOKEN as `Authorization: Bearer TOKEN`.")
        response["WWW-Authenticate"] = "Bearer"
        return response
    registry = CollectorRegistry()
    registry.register(_Present())
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry)
    else:
        registry.register(_COUNTED)
    return HttpResponse(generate_latest(registry), content_type="text/plain; version=0.0.4; charset=utf-8")


class _Present(Collector):
    """Read at each scrape, so every process tells the same."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        parts = _parts()
        yield _gauge("rackproof_up", "Whether a part answers.", "part", dict(parts))
        if parts["worker"] and (age := seconds_since_sweep()) is not None:
            yield GaugeMetricFamily("rackproof_sweep_age_seconds", "Since rentals' ends were last seen to.", age)
        if parts["database"]:
            try:
                yield from self._work()
            except DatabaseError as error:
                log.warning("Jobs and orders could not be counted: %s", error)

    def _work(self) -> Iterator[GaugeMetricFamily]:
        jobs = dict(Job.objects.order_by().values_list("state").annotate(Count("pk")))
        yield _gauge("rackproof_jobs", "Jobs on hosts.", "state", dict.fromkeys(Job.State.values, 0) | jobs)
        orders = dict(Order.objects.order_by().values_list("provisioning").annotate(Count("pk")))
        yield _gauge("rackproof_orders", "Orders.", "provisioning", orders)
        troubled = Job.objects.active().exclude(trouble="").count()
        yield GaugeMetricFamily("rackproof_jobs_unreachable", "Jobs whose host cannot be reached.", troubled)
        waited = _longest_job_wait()
        yield GaugeMetricFamily("rackproof_job_wait_seconds", "The longest present wait for a worker.", waited)


def _gauge(name: str, meaning: str, label: str, values: dict[str, int]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
