"""What a candidate changes and what it keeps."""

from dataclasses import dataclass

from acceptance.jobs.judged_steps import findings_of
from acceptance.jobs.sign_offs import loosened_criteria
from acceptance.manifest.changes import Row, compare
from acceptance.models import ManifestVersion, Run
from acceptance.steps.context import LOOSENED
from common.verdicts import Finding


@dataclass(frozen=True)
class Changes:
    """A change record, as the pages and the API show it."""

    version: int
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


def changes_when_proposed(version: ManifestVersion) -> Changes:
    """As `changes_in_version`, but never against itself or a later version: then against the last reference before."""
    baseline = version.environment.baseline_run
    if baseline is None or baseline.version.number < version.number or _is_new_in_a_renewal(version, baseline):
        return changes_in_version(version)
    earlier = version.environment.switches.filter(run__version__number__lt=version.number)
    switch = earlier.select_related("run__version").last()
    return _changes(version, switch.run if switch else None, {}, [])


def _is_new_in_a_renewal(version: ManifestVersion, baseline: Run) -> bool:
    return baseline.environment_id != version.environment_id and not version.carried_over


def changes_in_run(run: Run) -> Changes:
    """Against the reference that it started from, with what moved on the host without the manifest saying so."""
    return _changes(run.version, run.baseline_run, run.observed, findings_of(run.job).get(LOOSENED, []))


def _changes(version: ManifestVersion, baseline: Run | None, observed: dict[str, str], loose: list[Finding]) -> Changes:
    if baseline is None:
        change = version.manifest.change
        return Changes(version.number, None, change.reason, change.owner, [], [], (), loose)
    seen_before = baseline.observed if observed else {}
    record = compare(baseline.version.manifest, version.manifest, observed_before=seen_before, observed_after=observed)
    changed, kept = [row for row in record.rows if row.changed], [row for row in record.rows if not row.changed]
    numbers = version.number, baseline.version.number
    return Changes(*numbers, record.reason, record.owner, changed, kept, record.broad, loose)
