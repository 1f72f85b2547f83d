"""The schedule of drift checks."""

from contextlib import suppress
from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from acceptance.actions.surveys import check_drift
from acceptance.models import Decision, Run, Survey
from common.errors import Refused


@shared_task(every=300)
def check_due_drift() -> None:
    """Survey the hosts of references, and of accepted runs that could still become one."""
    due = timezone.now() - timedelta(hours=settings.DRIFT_HOURS)
    decisions = Decision.objects.filter(run=OuterRef("pk"))
    adoptable = Q(baseline_switch=F("environment__current_switch")) | Q(environment__current_switch=None)
    runs = Run.objects.filter(
        adoptable | Q(environment__current_switch__run=F("pk")),
        Exists(decisions.filter(kind=Decision.Kind.ACCEPT)),
        ~Exists(decisions.filter(kind=Decision.Kind.DECLINE)),
        ~Exists(Survey.objects.filter(against=OuterRef("pk"), created_at__gt=due)),
        drift=None,
        delivery__ended_at=None,
        job__ended_at__lte=due,
    )
    for run in runs.select_related("environment__order", "version", "delivery"):
        with suppress(Refused):  # a busy host gets its turn at a later sweep
            check_drift(actor=None, run=run)
