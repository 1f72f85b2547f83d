"""The results of `dcgmi diag`."""

import re
from collections.abc import Iterator

from common.text import counted, listed
from common.verdicts import Verdict
from inspections.observations import Diagnostic, Reading
from inspections.verdicts.check import Check, Found, On, finding, suspect
from inspections.verdicts.results import Limit
from inspections.verdicts.unit import Unit

_HOST_SETTINGS = re.compile(
    r"persistence mode|environment variable|graphics process|permissions|\blibrary|denylist|blacklist", re.IGNORECASE
)


def _survey(unit: Unit) -> Iterator[Found]:
    for source in unit.sources:
        if source.reading.tests is not None:
            yield from _diagnostics(unit, source.reading, source.reading.tests)


def _diagnostics(unit: Unit, reading: Reading, tests: list[Diagnostic]) -> Iterator[Found]:
    def names(some: list[Diagnostic]) -> str:
        return listed(list(dict.fromkeys(test.name for test in some)))

    name = "DCGM diagnostics"
    bad = [test for test in tests if test.status not in ("pass", "skip", "not run")]
    # DCGM 4 folds the host's settings and the GPU's remaps into one test, so there its message decides.
    broken = [test for test in bad if test.status == "fail" and not _is_setting(test)]
    passed = [test for test in tests if test.status == "pass"]
    for test in broken:
        failed = finding("dcgm", name, Verdict.FAILED, f"It failed DCGM's test {test.name}.")
        yield from [On(gpu, failed) for gpu in unit.gpus if gpu.index == test.gpu] or suspect(unit.gpus)
    if skipped := [test for test in tests if test.status in ("skip", "not run")]:
        yield Limit(check=name, reason=f"DCGM skipped {names(skipped)}.")
    if broken:
        yield finding("dcgm", name, Verdict.FAILED, f"DCGM failed {names(broken)}.")
    elif reading.failure or reading.cut or not (passed or bad):
        yield finding("dcgm", name, Verdict.NOT_CHECKED, "DCGM did not complete its tests.")
    elif bad:
        text = f"DCGM did not pass {names(bad)}. This is a warning or a host setting, not a proven fault of a GPU."
        yield finding("dcgm", name, Verdict.NEEDS_REVIEW, text)
    else:
        yield finding("dcgm", name, Verdict.PASSED, f"{counted(len(passed), 'result')} passed.")


def _is_setting(test: Diagnostic) -> bool:
    if test.name.lower() != "software":
        return bool(_HOST_SETTINGS.search(test.name))
    return bool(_HOST_SETTINGS.search(test.message)) and not re.search(
        r"(?i)remap|retire|inforom|ecc|sram", test.message
    )


CHECK = Check(key="dcgm", survey=_survey)
