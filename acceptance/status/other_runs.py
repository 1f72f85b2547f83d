"""What other runs mean for this one: a later failure counts against it, and an earlier sign-off for it."""

from collections.abc import Collection, Iterator, Sequence

from django.db.models import Q

from acceptance.jobs.attempts import with_outcomes
from acceptance.manifest.loosening import loosened
from acceptance.manifest.sameness import asks_as_much, same_work
from acceptance.models import Check, Decision, Run
from acceptance.steps.context import LOOSENED
from acceptance.steps.plan import step_names
from common.verdicts import Verdict


def later_failure(run: Run, failed: Collection[str], sign_offs: Sequence[Check]) -> str:
    """How a later run of the same work failed, beyond the keys that this one has `failed` too; or empty."""
    beside = Q(environment__order=run.environment.order_id, baseline_run=run.baseline_run_id)
    later = Run.objects.filter(
        Q(environment=run.environment_id) | beside,
        diagnostic=False,
        created_at__gt=run.created_at,
    )
    asked = Q(step__in=step_names()) | Q(step=LOOSENED, observed__in=[check.observed for check in sign_offs])
    checks = Check.objects.filter(asked, job__in=later.values("job"), required=True).exclude(key__in=failed)
    failures = list(with_outcomes(checks).filter(outcome=Verdict.FAILED).order_by("created_at", "position"))
    runs = later.select_related("version", "environment").defer("observed").in_bulk({one.job_id for one in failures})
    for check in failures:
        other = runs[check.job_id]
        ours, theirs = run.version.manifest, other.version.manifest
        if same_work(ours, theirs) and asks_as_much(ours, theirs, check.key):
            return f"A later run of the same work, {other}, failed “{check.name}”: {check.finding.rstrip('.')}."
    return ""


def earlier_sign_offs(run: Run, sign_offs: Sequence[Check]) -> Iterator[tuple[str, Decision]]:
    """Decisions on earlier runs that asked an owner the very same, each with the key of this run's check."""
    keys = {(check.name, check.owner, check.observed): check.key for check in sign_offs}
    if not keys:
        return
    earlier = Run.objects.filter(environment=run.environment_id, number__lt=run.number)
    same = Check.objects.filter(job__in=earlier.values("job"), step=LOOSENED, observed__in=[key[2] for key in keys])
    asked = {(check.job_id, check.key): keys.get((check.name, check.owner, check.observed)) for check in same}
    decisions = Decision.objects.filter(run__in=same.values("job"), check_key__in=same.values("key"))
    for decision in decisions.select_related("decided_by", "new_owner", "run__version"):
        if key := asked.get((decision.run_id, decision.check_key)):
            # A sentence names only the first few of a long list, so two loosenings can read the same.
            since = loosened(decision.run.version.manifest, run.version.manifest)
            if not any(key.endswith(f"-{one.key}") for one in since):
                yield key, decision
