"""What a candidate changes, and which criteria it loosens."""

from collections.abc import Iterator
from dataclasses import dataclass

from acceptance.judged_steps import findings_of
from acceptance.manifest.changes import Row, compare, loosened
from acceptance.models import Check, Decision, Environment, ManifestVersion, Run
from acceptance.standing import LOOSENED
from common.verdicts import Finding, Verdict


def loosened_criteria(version: ManifestVersion, baseline: Run | None) -> list[Finding]:
    """Each needs its owner's sign-off. One that several earlier versions share is listed once per owner."""
    if baseline and baseline.manifest_sha256 == version.sha256:
        return []
    found: dict[tuple[str, str | None], Finding] = {}
    for earlier, relation, failed_keys in _yardsticks(version.environment, baseline):
        for one in loosened(earlier.manifest, version.manifest):
            if (one.key, one.owner) in found or not (failed_keys is None or _among(one.key, failed_keys)):
                continue
            repeats = sum(key == one.key for key, _ in found)
            found[one.key, one.owner] = Finding(
                key=f"loosened-{repeats + 1}-{one.key}" if repeats else f"loosened-{one.key}",
                name=f"Loosened: {one.name}",
                verdict=Verdict.NEEDS_REVIEW,
                expected=f"As strict as version {earlier.number}, {relation}",
                observed=one.sentence,
                reason=one.sentence,
                owner=one.owner or "",
            )
    return list(found.values())


def _yardsticks(
    environment: Environment, baseline: Run | None
) -> Iterator[tuple[ManifestVersion, str, set[str] | None]]:
    """The reference, whose every criterion counts, then each version with the checks that it has failed since."""
    environments = [environment]
    while environments[-1].continues:
        environments.append(environments[-1].continues)
    runs = Run.objects.filter(environment__in=environments)
    if baseline:
        yield baseline.version, "the reference", None
        runs = runs.filter(created_at__gt=baseline.created_at)  # older failures were answered when it was accepted
    failed = {
        *Check.objects.filter(job__in=runs.values("job"), verdict=Verdict.FAILED).values_list("job", "key"),
        *Decision.objects.filter(run__in=runs, verdict=Verdict.FAILED).values_list("run", "check_key"),
    }
    for run in runs.filter(pk__in={pk for pk, _ in failed}).select_related("version").order_by("-created_at"):
        yield run.version, "which failed it", {key for pk, key in failed if pk == run.pk}


def _among(key: str, failed_keys: set[str]) -> bool:
    """A criterion is one check; another key, such as `export`, stands for all the checks under it."""
    return key in failed_keys or (
        not key.startswith("result-") and any(one.startswith(f"{key}-") for one in failed_keys)
    )


@dataclass(frozen=True)
class Changes:
    """A change record, as the pages and the API show it."""

    reference_version: int | None
    reason: str | None
    owner: str | None
    changed: list[Row]
    kept: list[Row]
    broad: tuple[str, ...]
    loosened: list[Finding]


def changes_in_version(version: ManifestVersion) -> Changes:
    """Against today's reference."""
    baseline = version.environment.baseline_run
    return _changes(version, baseline, {}, loosened_criteria(version, baseline))


def changes_in_run(run: Run) -> Changes:
    """Against the reference that it started from, with what moved on the host without the manifest saying so."""
    return _changes(run.version, run.baseline_run, run.observed, findings_of(run.job).get(LOOSENED, []))


def _changes(version: ManifestVersion, baseline: Run | None, observed: dict[str, str], loose: list[Finding]) -> Changes:
    if baseline is None:
        change = version.manifest.change
        return Changes(None, change.reason, change.owner, [], [], (), loose)
    seen_before = baseline.observed if observed else {}
    record = compare(baseline.version.manifest, version.manifest, observed_before=seen_before, observed_after=observed)
    changed, kept = [row for row in record.rows if row.changed], [row for row in record.rows if not row.changed]
    return Changes(baseline.version.number, record.reason, record.owner, changed, kept, record.broad, loose)
