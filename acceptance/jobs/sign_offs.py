"""Which criteria a version loosens, and so needs their owners' sign-off for."""

from collections.abc import Iterator

from django.db.models import Q, QuerySet

from acceptance.manifest import Manifest
from acceptance.manifest.loosening import Loosening, loosened
from acceptance.models import Check, Decision, ManifestVersion, Run
from acceptance.steps.plan import step_names
from common.verdicts import Finding, Verdict


def loosened_criteria(version: ManifestVersion, baseline: Run | None) -> list[Finding]:
    """One that several earlier versions share is listed once per owner."""
    if baseline and baseline.manifest_sha256 == version.sha256:
        return []
    found: dict[tuple[str, str | None], Finding] = {}
    for one, yardstick in _loosenings(version, baseline):
        repeats = sum(key == one.key for key, _ in found)
        finding = Finding(
            key=f"loosened-{repeats + 1}-{one.key}" if repeats else f"loosened-{one.key}",
            name=f"Loosened: {one.name}",
            verdict=Verdict.NEEDS_REVIEW,
            expected=f"As strict as {yardstick}",
            observed=one.sentence,
            reason=one.sentence,
            owner=one.owner or "",
        )
        found.setdefault((one.key, one.owner), finding)
    return list(found.values())


def _loosenings(version: ManifestVersion, baseline: Run | None) -> Iterator[tuple[Loosening, str]]:
    """Against the reference every criterion counts; against another version, those that it has not passed."""
    manifest, lineage = version.manifest, [version.environment]
    while lineage[-1].continues:
        lineage.append(lineage[-1].continues)
    runs = Run.objects.filter(environment__order__in=[environment.order_id for environment in lineage])
    if baseline:
        for one in loosened(baseline.version.manifest, manifest):
            yield one, f"version {baseline.version.number}, the reference"
        runs = runs.filter(created_at__gt=baseline.created_at)  # older failures were answered when it was accepted

    unmet = _unmet(runs)
    for run in runs.filter(pk__in={pk for pk, _ in unmet}).select_related("version").order_by("-created_at"):
        earlier, here = run.version.manifest, run.environment in lineage
        # A new environment is no way round: the same application's failures follow it there.
        if not here and earlier.application.name.casefold() != manifest.application.name.casefold():
            continue
        keys = {key for pk, key in unmet if pk == run.pk}
        name = f"version {run.version.number}" if here else str(run.version)
        for one in (*loosened(earlier, manifest), *_dropped_items(earlier, manifest)):
            if _among(one.key, keys):
                yield one, f"{name}, which did not pass it"


def _unmet(runs: QuerySet[Run]) -> set[tuple[object, str]]:
    """The run and key of each check that failed, was reviewed as failed, or still waits for its named owner."""
    checks = Check.objects.filter(job__in=runs.values("job"), step__in=step_names())
    reviews = Decision.objects.filter(run__in=runs, kind=Decision.Kind.REVIEW)
    latest = {(run, key): verdict for run, key, verdict in reviews.values_list("run", "check_key", "verdict")}
    waiting = checks.filter(~Q(owner=""), verdict=Verdict.NEEDS_REVIEW).values_list("job", "key")
    return {
        *checks.filter(verdict=Verdict.FAILED).values_list("job", "key"),
        *(check for check in (*waiting, *latest) if latest.get(check) != Verdict.PASSED),
    }


def _dropped_items(before: Manifest, after: Manifest) -> Iterator[Loosening]:
    kept = {(item.key, item.owner) for item in after.missing}
    for item in before.missing:
        if (item.key, item.owner) not in kept:
            sentence = (
                f"“{item.item}” is no longer listed as missing under its owner, who has not said that it is there."
            )
            yield Loosening(item.key, item.item, item.owner, sentence)


def _among(key: str, unmet: set[str]) -> bool:
    """A criterion or missing item is one check; another key, such as `export`, stands for the checks under it."""
    single = ("result-", "inventory-missing-")
    return key in unmet or any(one.startswith(f"{key}-") and not one.startswith(single) for one in unmet)
