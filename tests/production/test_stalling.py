import time
from datetime import timedelta

from django.core.cache import cache
from django.utils import timezone

from orders.tasks import end_due_rentals
from portal.processes.installation import record_shared_parts
from remote.models import Job


def test_a_worker_that_lives_and_gets_nothing_done_is_not_ok(client, closed_host, request):
    def status():
        return client.get("/readyz").json()["status"]

    request.addfinalizer(cache.clear)
    record_shared_parts()
    cache.set("worker:alive", True)
    assert status() == "stalled"
    end_due_rentals.apply()
    assert status() == "ok"
    job = Job.objects.create(kind="run", host=closed_host(), due_at=timezone.now() - timedelta(minutes=5))
    assert status() == "stalled"
    job.delete()
    cache.set("worker:swept", time.time() - 300)
    assert status() == "stalled"
