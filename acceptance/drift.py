"""How a host differs from what an accepted run found."""

from collections.abc import Mapping

from acceptance.models import Run
from acceptance.steps.context import StepResult
from common.verdicts import Verdict

_LABELS = {"gpu": "GPUs", "gpu uuids": "GPU identities", "os": "system", "cuda": "CUDA", "rocm": "ROCm"}


def label(item: str) -> str:
    return _LABELS.get(item) or item.removeprefix("package:")


def differences(
    run: Run, done: Mapping[str, StepResult], observed: Mapping[str, str], *, whole: bool
) -> list[dict[str, str]]:
    """Unless the survey was `whole`, what it did not see is unknown, not gone."""
    items = {*run.observed, *observed} if whole else set(observed)
    rows = [
        {"item": label(item), "before": run.observed.get(item, "absent"), "after": observed.get(item, "absent")}
        for item in sorted(items - {"inputs"})
        if run.observed.get(item) != observed.get(item)
    ]
    # A link that went down, for one, changes no version.
    passed = dict(run.job.checks.filter(verdict=Verdict.PASSED).values_list("key", "observed"))
    failed = [one for step in done.values() for one in step.findings if one.verdict == Verdict.FAILED]
    named = {row["item"].casefold() for row in rows}
    return rows + [
        {"item": one.name, "before": passed[one.key], "after": one.observed or one.reason}
        for one in failed
        if one.key in passed and one.name.casefold() not in named
    ]
