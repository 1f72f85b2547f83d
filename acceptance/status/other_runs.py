"""What other runs mean for one: a later failure counts against it, and an earlier sign-off for it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Q

from acceptance.jobs.attempts import with_outcomes
from acceptance.manifest.loosening import loosened
from acceptance.manifest.sameness import asks_as_much, same_work
from acceptance.models import Check, Decision, Run
from acceptance.steps.context import LOOSENED
from acceptance.steps.plan import step_names
from common.verdicts import Verdict


@dataclass(frozen=True)
class LaterFailure:
    run: Run
    message: str


class LaterFailures:
    """Read once for these runs of one order."""

    def __init__(self, runs: Sequence[Run]) -> None:
        baselines = {run.baseline_run_id for run in runs}
        near = Q(environment__in={run.environment_id for run in runs}) | Q(baseline_run__in=baselines)
        later = Run.objects.filter(
            near | Q(baseline_run=None) if None in baselines else near,
            environment__order=runs[0].environment.order_id,
            diagnostic=False,
            created_at__gt=min(run.created_at for run in runs),
        )
        checks = Check.objects.filter(step__in=[*step_names(), LOOSENED], job__in=later.values("job"), required=True)
        failed = with_outcomes(checks).filter(outcome=Verdict.FAILED)
        self._failures: list[Any] = list(failed.order_by("created_at", "position"))
        others = Run.objects.select_related("environment").prefetch_related("version").defer("observed")
        self._runs = others.in_bulk({check.job_id for check in self._failures})

    def of(self, run: Run, failed: Collection[str], sign_offs: Sequence[Check]) -> LaterFailure | None:
        """How a later run of the same work failed, beyond the keys that this one has `failed` too."""
        asked = {check.observed for check in sign_offs}
        for check in self._failures:
            other = self._runs[check.job_id]
            near = other.environment_id == run.environment_id or other.baseline_run_id == run.baseline_run_id
            counts = check.key not in failed and (check.step != LOOSENED or check.observed in asked)
            if near and counts and other.created_at > run.created_at:
                ours, theirs = run.version.manifest, other.version.manifest
                if same_work(ours, theirs) and asks_as_much(ours, theirs, check.key):
                    how = f"{other}, failed “{check.name}”: {check.finding.rstrip('.')}"
                    message = f"A later run of the same work, {how}. Find the cause, then start a new run."
                    return LaterFailure(other, message)
        return None


class EarlierSignOffs:
    """Decisions that asked an owner the very same as these checks of these runs."""

    def __init__(self, runs: Sequence[Run], sign_offs: Sequence[Check]) -> None:
        beside = Run.objects.filter(environment__in={run.environment_id for run in runs}).values("job")
        self._same = Check.objects.filter(job__in=beside, step=LOOSENED, observed__in={c.observed for c in sign_offs})

    @cached_property
    def _decided(self) -> list[tuple[Check, Decision]]:
        checks = {(check.job_id, check.key): check for check in self._same}
        decisions = Decision.objects.filter(run__in=self._same.values("job"), check_key__in=self._same.values("key"))
        return [
            (check, decision)
            for decision in decisions.select_related("decided_by", "new_owner", "run__version")
            if (check := checks.get((decision.run_id, decision.check_key)))
        ]

    def of(self, run: Run, sign_offs: Sequence[Check]) -> Iterator[tuple[str, Decision]]:
        """Each with the key of this run's check."""
        keys = {(check.name, check.owner, check.observed): check.key for check in sign_offs}
        for check, decision in self._decided if keys else ():
            earlier = decision.run.environment_id == run.environment_id and decision.run.number < run.number
            if earlier and (key := keys.get((check.name, check.owner, check.observed))):
                # A sentence names only the first few of a long list, so two loosenings can read the same.
                since = loosened(decision.run.version.manifest, run.version.manifest)
                if not any(key.endswith(f"-{one.key}") for one in since):
                    yield key, decision
