"""Notice when a host is no longer what a run found. Every later look at the host counts, whoever took it."""

from collections.abc import Mapping

from acceptance.manifest import Manifest
from acceptance.models import Decision, Drift, HostWork, Run
from acceptance.steps.context import Done
from common.live import announce
from common.text import listed
from common.verdicts import Finding, Verdict
from orders.access import add_order_history
from remote.models import Job

Difference = dict[str, str]  # item, before, after

_LABELS = {"gpu": "GPUs", "gpu uuids": "GPU identities", "os": "system", "cuda": "CUDA", "rocm": "ROCm"}
_OF_THE_HOST = {"gpu", "gpu uuids", "driver", "os"}  # the same from every folder and environment


def label(item: str) -> str:
    return _LABELS.get(item) or item.removeprefix("package:")


def mark_drift(
    work: HostWork,
    manifest: Manifest,
    done: Done,
    observed: Mapping[str, str],
    *,
    repeats: Run | None = None,
) -> None:
    """Mark the earlier runs on this host that `work` contradicts.

    What it did not see is unknown, not gone; except for the run whose scope and inventory it `repeats` whole.
    """
    earlier = Run.objects.filter(delivery=work.delivery, job__state=Job.State.FINISHED, diagnostic=False, drift=None)
    for run in earlier.exclude(pk=work.pk).exclude(decisions__kind=Decision.Kind.REJECT).select_related("version"):
        items = _OF_THE_HOST & run.observed.keys() & observed.keys()
        steps = ["scope"]
        if run == repeats:
            items, steps = {*run.observed, *observed} - {"inputs"}, ["scope", "inventory"]
        elif _same_shell(run.version.manifest, manifest) and "python" in run.observed and "python" in observed:
            items |= {"python", *(item for item in (*run.observed, *observed) if item.startswith("package:"))}
        failed = [one for name in steps if name in done for one in done[name].findings if one.verdict == Verdict.FAILED]
        if differences := _differences(run, observed, items, failed):
            _mark(run, work, differences)


def _same_shell(one: Manifest, other: Manifest) -> bool:
    return (one.workdir, one.activate, one.env) == (other.workdir, other.activate, other.env)


def _differences(run: Run, observed: Mapping[str, str], items: set[str], failed: list[Finding]) -> list[Difference]:
    rows = [
        {"item": label(item), "before": run.observed.get(item, "absent"), "after": observed.get(item, "absent")}
        for item in sorted(items)
        if run.observed.get(item) != observed.get(item)
    ]
    # A link that went down, for one, changes no version.
    passed = dict(run.job.checks.filter(verdict=Verdict.PASSED).values_list("key", "observed")) if failed else {}
    named = {row["item"].casefold() for row in rows}
    return rows + [
        {"item": one.name, "before": passed[one.key], "after": one.observed or one.reason}
        for one in failed
        if one.key in passed and one.name.casefold() not in named
    ]


def _mark(run: Run, work: HostWork, differences: list[Difference]) -> None:
    Drift.objects.create(run=run, found_by=work.job, differences=differences)
    announce(run.job.group)
    if run.decisions.filter(kind=Decision.Kind.ACCEPT).exists():
        changed = listed([row["item"] for row in differences], 5)
        summary = f"The host has changed since {run} ({changed}), so its acceptance is stale."
        add_order_history(work.order, None, "acceptance.stale", summary, link=run.get_absolute_url())
