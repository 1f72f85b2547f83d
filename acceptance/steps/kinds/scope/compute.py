"""Whether the GPUs work, since one that is detected need not."""

from contextlib import suppress
from dataclasses import replace

from acceptance.steps.kinds.scope.findings import scope_finding
from common.errors import Problem
from common.text import counted, gpus_numbered, printable
from common.verdicts import Finding, Verdict
from inspections import live, readers
from inspections.observations import Gpu
from inspections.verdicts.built_in import worst_ending
from remote.steps import Outcome


def judge_compute(outcome: Outcome, gpus: list[Gpu]) -> list[Finding]:
    """Nothing for a survey, which does not try. A test that could not run is stated, and holds no run back."""
    tested: list[Gpu] = []
    calls = [call for call in live.tool_calls(outcome) if call.command == live.BUILT_IN]
    for call in calls:
        with suppress(Problem):
            tested += readers.read(call.output or b"")[0].gpus
    problem = outcome.last("limit")
    if not gpus or not (calls or problem):
        return []
    by_address = {gpu.pci: [test] for gpu in tested if (test := (gpu.built_in or {}).get("compute"))}
    ends = [(gpu.index, *worst_ending("compute", by_address.get(gpu.pci, []))) for gpu in gpus]
    working = sum(verdict is Verdict.PASSED for _, verdict, _, _ in ends)
    verdict = min((end[1] for end in ends), key=_WORST_FIRST.index)
    these = [end for end in ends if end[1] is verdict]
    reason = these[0][3] and f"{gpus_numbered(end[0] for end in these)}: {these[0][3]}"
    if problem:
        verdict = Verdict.FAILED if problem.get("refused") else Verdict.NOT_CHECKED
        reason = printable(str(problem.get("reason")))[:500]
    observed = f"{working} of {counted(len(gpus), 'GPU')}"
    finding = scope_finding("computes", "The GPUs compute", "Each returns a pattern whole", observed, verdict, reason)
    return [replace(finding, required=verdict is not Verdict.NOT_CHECKED)]


_WORST_FIRST = (Verdict.FAILED, Verdict.NEEDS_REVIEW, Verdict.NOT_CHECKED, Verdict.PASSED)
