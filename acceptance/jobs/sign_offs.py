"""Where a version asks less than an earlier one, and so needs a sign-off from the owner of what it gave up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from acceptance.jobs.attempts import attempts, with_outcomes
from acceptance.manifest import Manifest
from acceptance.manifest.loosening import Loosening, loosened
from acceptance.models import Check, JudgedStep, ManifestVersion, Run
from acceptance.steps.checks import bounded
from acceptance.steps.context import WORKLOAD_FINISHED, Done, on_any_host
from acceptance.steps.kinds.loading import FROZEN_SET, lost_inputs
from acceptance.steps.kinds.loading import MAIN as READABLE
from acceptance.steps.plan import step_names
from common.verdicts import Finding, Verdict

INPUTS = "inputs"


@dataclass(frozen=True)
class Yardstick:
    """An earlier run that asked more."""

    run: Run
    loosening: Loosening
    unmet: Any = None  # the check, with its outcome, that the run did not pass; None for the reference

    @property
    def failed(self) -> bool:
        return bool(self.unmet and self.unmet.outcome == Verdict.FAILED)

    def covers(self, other: "Yardstick") -> bool:
        """Whether it asked at least as much as the other, and fared at least as badly."""
        if other.failed > self.failed:
            return False
        if self.loosening.sentence == other.loosening.sentence:
            return True
        mine, theirs, key = self.run.version.manifest, other.run.version.manifest, self.loosening.key
        return key != INPUTS and all(one.key != key for one in loosened(theirs, mine))

    def name(self, version: ManifestVersion) -> str:
        earlier = self.run.version
        return f"version {earlier.number}" if earlier.environment.name == version.environment.name else str(earlier)

    def story(self, version: ManifestVersion) -> str:
        sentence = self.loosening.sentence
        if not self.unmet:
            return f"Since the reference, {self.name(version)}: {sentence}"
        ending = "failed" if self.failed else "did not pass"
        found = self.unmet.finding.rstrip(".")
        return f"{sentence} Run {self.run.number} on {self.name(version)} {ending} “{self.unmet.name}”: {found}."


def loosened_criteria(version: ManifestVersion, baseline: Run | None, done: Done | None = None) -> list[Finding]:
    """One for each criterion and owner. `done` is a run of the version, which adds its inputs and measurements."""
    measured = {one.key: one.observed for one in done["result"].findings} if done else {}
    groups: dict[tuple[str, str], list[Yardstick]] = defaultdict(list)
    for one in _yardsticks(version, baseline, done):
        group = groups[one.loosening.key, (one.loosening.owner or "").casefold()]
        if not one.unmet:  # the reference, which comes last
            if all(kept.loosening != one.loosening for kept in group):
                group.append(one)
        elif not any(kept.covers(one) for kept in group):
            group[:] = [*(kept for kept in group if not one.covers(kept)), one]

    findings, keys = [], []
    for (key, _), group in groups.items():
        keys.append(key)
        group.sort(key=lambda one: not one.failed)
        first, story = group[0], bounded(" ".join(one.story(version) for one in group))
        findings.append(
            Finding(
                key=f"loosened-{keys.count(key)}-{key}" if keys.count(key) > 1 else f"loosened-{key}",
                name=f"Loosened: {first.loosening.name}",
                verdict=Verdict.NEEDS_REVIEW,
                expected=f"As strict as {first.name(version)}, "
                + ("which did not pass it" if first.unmet else "the reference"),
                observed=story,  # the question put to the owner: while it stays the same, so does the answer
                reason=f"{story} This run found: {measured[key]}." if measured.get(key) else story,
                owner=first.loosening.owner or "",
            )
        )
    return findings


def _yardsticks(version: ManifestVersion, baseline: Run | None, done: Done | None) -> Iterator[Yardstick]:
    """Against the reference every criterion counts; against another version, those that it has not passed."""
    changed = not (baseline and baseline.manifest_sha256 == version.sha256)
    # Once a reference has frozen the inputs, `loading` judges them itself.
    unfrozen = done and not any(one.key == FROZEN_SET and one.required for one in done["loading"].findings)
    manifest, runs = version.manifest, attempts(version, baseline) if changed or unfrozen else []
    unmet = _unmet(runs)
    runs = [run for run in runs if run.pk in unmet]
    if changed:
        for run in runs:
            earlier = run.version.manifest
            for one in () if run.trial else (*loosened(earlier, manifest), *_dropped_items(earlier, manifest)):
                if check := next((check for check in unmet[run.pk] if _under(one.key, check.key)), None):
                    yield Yardstick(run, one, check)
        if baseline:
            yield from (Yardstick(baseline, one) for one in loosened(baseline.version.manifest, manifest))
    if done and unfrozen:
        for run in runs:
            if not run.trial or run.version.manifest.loading == manifest.loading:
                yield from _inputs(run, unmet[run.pk], manifest, done)


def _unmet(runs: Sequence[Run]) -> dict[UUID, list[Any]]:
    """By run, failures first, the checks that did not pass and that someone would have had to answer for."""
    checks = Check.objects.filter(job__in=[run.pk for run in runs], step__in=step_names(), required=True)
    found = list(with_outcomes(checks).exclude(outcome=Verdict.PASSED))
    diagnostic = {run.pk for run in runs if run.diagnostic}
    crashed = {check.job_id for check in found if on_any_host(check.key) == WORKLOAD_FINISHED}

    def counts(check: Any) -> bool:
        if check.outcome == Verdict.NOT_CHECKED:
            # A first manifest takes a few tries, and what no workload reached holds only for its named owner.
            return check.job_id not in diagnostic and bool(check.owner or check.job_id not in crashed)
        return check.outcome == Verdict.FAILED or bool(check.owner) or check.step == "result"

    unmet = defaultdict(list)
    for check in sorted(filter(counts, found), key=lambda check: check.outcome != Verdict.FAILED):
        unmet[check.job_id].append(check)
    return unmet


def _inputs(run: Run, unmet: list[Any], manifest: Manifest, done: Done) -> Iterator[Yardstick]:
    """With the input that it failed on gone from the host, the same manifest asks less."""
    stopped = [check for check in unmet if check.key in (WORKLOAD_FINISHED, READABLE.key)]
    blamed = stopped or [check for check in unmet if check.step == "result"]
    before = JudgedStep.objects.filter(job=run.pk, name="loading").first() if blamed else None
    if before and (lost := lost_inputs(run.version.manifest, before.facts, manifest, done["loading"].facts)):
        for check in blamed:
            one = Loosening(INPUTS, "The inputs on the host", check.owner or None, f"Of the earlier inputs, {lost}.")
            yield Yardstick(run, one, check)


def _dropped_items(before: Manifest, after: Manifest) -> Iterator[Loosening]:
    kept = {(item.key, item.owner) for item in after.missing}
    for item in before.missing:
        if (item.key, item.owner) not in kept:
            sentence = (
                f"“{item.item}” is no longer listed as missing under its owner, who has not said that it is there."
            )
            yield Loosening(item.key, item.item, item.owner, sentence)


def _under(key: str, check: str) -> bool:
    """A criterion or missing item is one check; another key, such as `export`, stands for the checks under it."""
    if key == "execution-hosts":  # what a server failed goes unseen once it takes no part
        elsewhere = on_any_host(check) != check and check.startswith(("access-", "loading-", "execution-"))
        return elsewhere or check == WORKLOAD_FINISHED
    return key == check or (check.startswith(f"{key}-") and not check.startswith(("result-", "inventory-missing-")))
