"""The schedules of health checks and of inspections."""

from contextlib import suppress
from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.db.models import Exists, OuterRef
from django.utils import timezone

from common.errors import Refused
from inspections.actions import between_servers, unattended
from inspections.actions.health import check_health
from inspections.models import HealthCheck, Inspection, LiveRun
from orders.models import Delivery
from remote.models import Job


@shared_task(every=300)
def check_due_health() -> None:
    due = timezone.now() - timedelta(hours=settings.DRIFT_HOURS)
    recent = HealthCheck.objects.filter(delivery=OuterRef("pk"), created_at__gt=due)
    deliveries = Delivery.objects.filter(
        ~Exists(recent.exclude(job__state=Job.State.CANCELLED)), ended_at=None, created_at__lte=due
    )
    for delivery in deliveries.select_related("order"):
        with suppress(Refused):  # a busy host gets its turn at a later sweep
            check_health(actor=None, order=delivery.order, rank=delivery.rank)


@shared_task(every=600)
def inspect_idle_units() -> None:
    unattended.inspect_due_units()


@shared_task(every=30)
def test_between_servers() -> None:
    for draft in Inspection.objects.filter(tests_between=True, report=None):
        between_servers.carry_on(draft)


@shared_task(every=5)
def conclude_unattended_inspections() -> None:
    under_way = LiveRun.objects.filter(inspection=OuterRef("pk"), job__state__in=Job.ACTIVE)
    ended = Inspection.objects.filter(~Exists(under_way), tests_between=False, report=None)
    for draft in ended.filter(unattended=Inspection.Unattended.RUNNING):
        unattended.conclude(draft)
