"""Notice when a host is no longer what a run found. Every later look at the host counts, whoever took it."""

from collections.abc import Mapping

from django.db.models import Prefetch

from acceptance.manifest import Manifest
from acceptance.models import Decision, Drift, DriftCleared, HostWork, Run
from acceptance.steps.context import Done
from common.live import announce
from common.text import listed
from common.verdicts import Finding, Verdict
from orders.access import add_order_history
from remote.models import Job

Difference = dict[str, str]  # item, before, after

_LABELS = {"gpu": "GPUs", "gpu uuids": "GPU identities", "os": "system", "cuda": "CUDA", "rocm": "ROCm"}
_LABELS |= {"image os": "image’s system", "lock": "lock file"}
_OF_THE_HOST = {"gpu", "gpu uuids", "driver", "os"}  # the same from every folder and environment
_OF_A_SHELL = {"python", "image"}
_OF_THE_DRIVER = {"cuda", "rocm"}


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
    """Mark the earlier runs on this host that `work` contradicts, and clear those that it bears out again.

    What it did not see is unknown, not gone; except for the run whose scope and inventory it `repeats` whole.
    """
    earlier = Run.objects.filter(delivery=work.delivery, job__state=Job.State.FINISHED, diagnostic=False)
    earlier = earlier.exclude(pk=work.pk).exclude(decisions__kind=Decision.Kind.REJECT).select_related("version")
    for run in earlier.prefetch_related(Prefetch("drifts", Drift.objects.filter(cleared=None), "open_drifts")):
        items = _OF_THE_HOST & run.observed.keys() & observed.keys()
        steps = ["scope"]
        alike = _same_shell(run.version.manifest, manifest) and bool(
            _OF_A_SHELL & run.observed.keys() & observed.keys()
        )
        if run == repeats:
            items, steps = {*run.observed, *observed} - {"inputs"}, ["scope", "inventory"]
        elif alike:
            items |= {*_OF_A_SHELL, *(item for item in (*run.observed, *observed) if item.startswith("package:"))}
        failed = [one for name in steps if name in done for one in done[name].findings if one.verdict == Verdict.FAILED]
        differences = _differences(run, observed, items, failed)
        before: list[Drift] = vars(run)["open_drifts"]
        staying = before and _clear(work, before, _as_it_was(run, before, done, observed, alike=alike))
        known = {row["item"] for drift in staying for row in drift.differences}
        if new := [row for row in differences if row["item"] not in known]:
            Drift.objects.create(run=run, found_by=work.job, differences=new)
        if new or staying != before:
            announce(run.job.group)
        if bool(before) != bool(new or staying):
            _tell(run, work, new)


def packages_drifted(run: Run) -> bool:
    """Whether its Python or one of its packages is still not as the run found it."""
    drifts = run.drifts.filter(cleared=None).values_list("differences", flat=True)
    changed = {row["item"] for rows in drifts for row in rows}
    return any(label(item) in changed for item in run.observed if item == "python" or item.startswith("package:"))


def _same_shell(one: Manifest, other: Manifest) -> bool:
    """Set-ups share their workdir, except in a checkout, where each has a folder of its own."""
    keys = ("workdir", "activate", "env", "container", "source", *["setup"] * bool(one.source))
    return all(getattr(one, key) == getattr(other, key) for key in keys)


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


def _as_it_was(run: Run, drifts: list[Drift], done: Done, observed: Mapping[str, str], *, alike: bool) -> set[str]:
    """The changed items that have been seen again as `run` found them. Only a look from its own shell sees them all."""
    items = {*run.observed, *observed}
    visible = items if alike else (_OF_THE_HOST | _OF_THE_DRIVER) & observed.keys()
    same = {item for item in visible if run.observed.get(item) == observed.get(item)}
    passed = {name: [one for one in done[name].findings if one.verdict == Verdict.PASSED] for name in done}
    back = {label(item) for item in same} | {one.name for one in passed.get("scope", ())}
    if alike:  # its manifest may ask for something else, so passing is not enough
        seen = {(one.name, one.observed) for one in passed.get("inventory", ())}
        rows = [row for drift in drifts for row in drift.differences]
        back |= {row["item"] for row in rows if row["before"] == "absent" or (row["item"], row["before"]) in seen}
    unsound = {one.name for one in done["scope"].findings if one.verdict == Verdict.FAILED} if "scope" in done else ()
    return back - {label(item) for item in items - same} - set(unsound)


def _clear(work: HostWork, drifts: list[Drift], back: set[str]) -> list[Drift]:
    """Gives those that stay."""
    staying = []
    for drift in drifts:
        if all(row["item"] in back for row in drift.differences):
            DriftCleared.objects.create(drift=drift, found_by=work.job)
        else:
            staying.append(drift)
    return staying


def _tell(run: Run, work: HostWork, differences: list[Difference]) -> None:
    if not run.decisions.filter(kind=Decision.Kind.ACCEPT).exists():
        return
    if differences:
        changed = listed([row["item"] for row in differences], 5)
        action, summary = "stale", f"The host has changed since {run} ({changed}), so its acceptance is stale."
    else:
        action, summary = "restored", f"The host is again as {run} found it, as {work} shows, so its acceptance holds."
    add_order_history(work.order, None, f"acceptance.{action}", summary, link=run.get_absolute_url())
