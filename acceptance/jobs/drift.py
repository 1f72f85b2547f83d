"""Notice when a host is no longer what a run found. Every later look at the host counts, whoever took it."""

from collections.abc import Mapping

from django.db.models import Prefetch, Q

from acceptance.manifest import Manifest, check_key
from acceptance.models import Decision, Drift, DriftCleared, HostWork, Run, RunPart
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
_JUDGED_BY = {
    "gpu": ("scope-model", "scope-count"),
    "gpu uuids": ("scope-allocated", "scope-inspected"),
    "image os": ("inventory-os",),
    "lock": (),  # its check is of the packages, not of the file
}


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
    for run, earlier in _earlier(work):
        items = _OF_THE_HOST & earlier.observed.keys() & observed.keys()
        steps, where = ["scope"], _where(earlier)
        alike = _same_shell(run.version.manifest, manifest) and bool(
            _OF_A_SHELL & earlier.observed.keys() & observed.keys()
        )
        if run == repeats:
            items, steps = {*earlier.observed, *observed} - {"inputs"}, ["scope", "inventory"]
        elif alike:
            items |= {*_OF_A_SHELL, *(item for item in (*earlier.observed, *observed) if item.startswith("package:"))}
        failed = [one for name in steps if name in done for one in done[name].findings if one.verdict == Verdict.FAILED]
        differences = [row | {"item": where + row["item"]} for row in _differences(earlier, observed, items, failed)]
        every: list[Drift] = vars(run)["open_drifts"]
        before = [drift for drift in every if drift.found_by.host_id == work.job.host_id]
        staying = before and _clear(work, before, _as_it_was(earlier, before, done, observed, alike=alike))
        known = {row["item"] for drift in staying for row in drift.differences}
        if new := [row for row in differences if row["item"] not in known]:
            Drift.objects.create(run=run, found_by=work.job, differences=new)
        if new or staying != before:
            announce(run.job.group)
        if before == every and bool(before) != bool(new or staying):
            _tell(run, work, new)


def _earlier(work: HostWork) -> list[tuple[Run, Run | RunPart]]:
    """The runs that have been on this host, each with its work there."""
    parts = {part.run_id: part for part in RunPart.objects.filter(delivery=work.delivery)} if work.delivery.rank else {}
    runs = Run.objects.filter(Q(delivery=work.delivery) | Q(pk__in=parts), job__state=Job.State.FINISHED)
    runs = runs.filter(diagnostic=False).exclude(pk=work.pk).exclude(decisions__kind=Decision.Kind.REJECT)
    drifts = Prefetch("drifts", Drift.objects.filter(cleared=None).select_related("found_by"), "open_drifts")
    return [(run, parts.get(run.pk, run)) for run in runs.select_related("version").prefetch_related(drifts)]


def _where(work: Run | RunPart) -> str:
    """What goes ahead of an item that changed on one of the other servers."""
    return f"{work.job.label}: " if isinstance(work, RunPart) else ""


def packages_drifted(work: Run | RunPart) -> bool:
    """Whether its Python or one of its packages is still not as the run found it."""
    run = work.run if isinstance(work, RunPart) else work
    drifts = run.drifts.filter(cleared=None).values_list("differences", flat=True)
    changed = {row["item"] for rows in drifts for row in rows}
    items = [item for item in work.observed if item == "python" or item.startswith("package:")]
    return any(_where(work) + label(item) in changed for item in items)


def _same_shell(one: Manifest, other: Manifest) -> bool:
    """Set-ups share their workdir, except in a checkout, where each has a folder of its own."""
    keys = ("workdir", "activate", "env", "container", "source", *["setup"] * bool(one.source))
    return all(getattr(one, key) == getattr(other, key) for key in keys)


def _differences(
    run: Run | RunPart, observed: Mapping[str, str], items: set[str], failed: list[Finding]
) -> list[Difference]:
    changed = [item for item in sorted(items) if run.observed.get(item) != observed.get(item)]
    rows = [
        {"item": label(item), "before": run.observed.get(item, "absent"), "after": observed.get(item, "absent")}
        for item in changed
    ]
    # A link that went down, for one, changes no version.
    passed = dict(run.job.checks.filter(verdict=Verdict.PASSED).values_list("key", "observed")) if failed else {}
    told = {key for item in changed for key in _checks_of(item)}
    return rows + [
        {"item": one.name, "before": passed[one.key], "after": one.observed or one.reason}
        for one in failed
        if one.key in passed and one.key not in told
    ]


def _checks_of(item: str) -> tuple[str, ...]:
    """The keys of the checks whose failure only repeats that this item changed."""
    if item.startswith("package:"):
        return (check_key("inventory-package", label(item)),)
    return _JUDGED_BY.get(item, (f"inventory-{item.replace(' ', '-')}",))


def _as_it_was(
    run: Run | RunPart, drifts: list[Drift], done: Done, observed: Mapping[str, str], *, alike: bool
) -> set[str]:
    """The changed items that have been seen again as `run` found them. Only a look from its own shell sees them all."""
    items, where = {*run.observed, *observed}, _where(run)
    visible = items if alike else (_OF_THE_HOST | _OF_THE_DRIVER) & observed.keys()
    same = {item for item in visible if run.observed.get(item) == observed.get(item)}
    passed = {name: [one for one in done[name].findings if one.verdict == Verdict.PASSED] for name in done}
    back = {label(item) for item in same} | {one.name for one in passed.get("scope", ())}
    if alike:  # its manifest may ask for something else, so passing is not enough
        seen = {(one.name, one.observed) for one in passed.get("inventory", ())}
        rows = [row | {"item": row["item"].removeprefix(where)} for drift in drifts for row in drift.differences]
        back |= {row["item"] for row in rows if row["before"] == "absent" or (row["item"], row["before"]) in seen}
    unsound = {one.name for one in done["scope"].findings if one.verdict == Verdict.FAILED} if "scope" in done else ()
    return {where + item for item in back - {label(item) for item in items - same} - set(unsound)}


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
