"""The schedules of drift checks, of looks at retrieved folders, and of keeping adopted outputs."""

from contextlib import suppress
from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from acceptance.actions import kept_outputs
from acceptance.actions.retrievals import recheck
from acceptance.actions.surveys import check_drift
from acceptance.models import Decision, Drift, Environment, KeptOutput, Run, Survey
from acceptance.status.retrieval import FinalRetrieval
from common.errors import Refused
from remote.jobs import GAVE_WAY
from remote.models import Attachment
from remote.probe.limits import PART_PREFIX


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
        ~Exists(Survey.objects.filter(against=OuterRef("pk"), created_at__gt=due).exclude(job__reason=GAVE_WAY)),
        ~Exists(Drift.objects.filter(run=OuterRef("pk"), cleared=None)),
        delivery__ended_at=None,
        job__ended_at__lte=due,
    )
    for run in runs.select_related("environment__order", "version", "delivery"):
        with suppress(Refused):  # a busy host gets its turn at a later sweep
            check_drift(actor=None, run=run)


@shared_task(every=60)
def recheck_due_retrievals() -> None:
    """After any run, and otherwise hourly, or every ten minutes in a rental's last three hours."""
    on_live_hosts = Environment.objects.filter(retrievals__isnull=False, retrievals__delivery__ended_at=None)
    for environment in on_live_hosts.select_related("order").distinct():
        final = FinalRetrieval.of(environment)
        if not (final.latest and final.watched and final.has_hashes):
            continue
        tried = (final.latest.looks.order_by("created_at").last() or final.latest).job
        closing = (environment.order.time_left or timedelta()) < timedelta(hours=3)
        pause = timedelta(minutes=10 if closing else 60)
        after_run = final.run_since and tried.state == tried.State.FINISHED  # a look that broke off waits its turn
        if tried.ended_at and (after_run or tried.reason == GAVE_WAY or tried.ended_at + pause <= timezone.now()):
            with suppress(Refused):
                recheck(final.latest)


@shared_task
def keep_output(pk: str) -> None:
    kept_outputs.keep(pk)


@shared_task(every=30)
def keep_due_outputs() -> None:
    for pk in KeptOutput.objects.due().values_list("pk", flat=True):
        kept_outputs.send(pk)


@shared_task(every=600)
def drop_unneeded_arrays() -> None:
    """Only an adopted run's arrays are compared with again, and each run may have brought gigabytes."""
    turned_down = Q(decisions__kind__in=[Decision.Kind.REJECT, Decision.Kind.DECLINE])
    accepted = Exists(Decision.objects.filter(run=OuterRef("pk"), kind=Decision.Kind.ACCEPT))
    past = Q(trial=True) | Q(diagnostic=True) | Q(~accepted, delivery__ended_at__isnull=False) | turned_down
    runs = Run.objects.filter(past, job__ended_at__isnull=False, switches=None)
    arrays = Q(job__in=runs.values("job"), name__startswith=PART_PREFIX)
    handed_over = Q(job__leader__ended_at__isnull=False)  # another server's output, on its way to the first
    for part in Attachment.objects.filter(arrays | handed_over)[:1000]:
        part.delete()
        if not Attachment.objects.filter(job=part.job_id, file=part.file.name).exists():
            part.file.delete(save=False)
