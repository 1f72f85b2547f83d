"""nccl-tests, and rccl-tests which prints the same. `0 OK` is also printed when nothing was checked."""

import re

from inspections.observations import NA, Reading
from inspections.readers import tool_errors, values
from inspections.readers.scrollback import Passage

WRONG_RESULTS = "Some results were wrong."

_START = re.compile(r"nThread\s{1,9}\d{1,9}\s{1,9}nGpus")
_SIGN = re.compile(r"Avg\s+bus\s+bandwidth|Out\s+of\s+bounds\s+values|algbw\s+busbw|Test\s+(?:NCCL|CUDA)\s+failure")
_RANK = re.compile(r"#\s{1,9}Rank\s{1,9}(\d{1,6})\s")
_HOST = re.compile(r"\bPid {1,9}\d{1,9} on {1,20}(\S{1,253}) device\b")
_VALIDATION = re.compile(r"validation:\s*(\d)")
_WRONG = re.compile(r"Out\s+of\s+bounds\s+values\s*:\s*(\d{1,18})\s+(OK|FAILED)")
_AVERAGE = re.compile(r"Avg\s+bus\s+bandwidth\s*:\s*(\d{1,9}(?:\.\d{1,12})?)(\s?)(?![\d.])")
_FAILURE = re.compile(r"Test\s+(?:(?:NCCL|CUDA|HIP)\s+)?(?:failure|timeout)[^\n]{0,200}")
_WARNING = re.compile(r"NCCL WARN[^\n]{0,200}")
_HEADER = re.compile(r"\bsize[ \t]{1,20}count[ \t]{1,20}type(?:[ \t]{1,20}redop)?([^\n]{0,400})")
_ROW = re.compile(
    r"^ {0,20}\d{1,20} {1,20}\d{1,20}(?: {1,20}([a-z]\w{1,20})){1,2}"
    r"((?: {1,20}(?:N/A|-?\d[\d.e+%-]{0,16})){4,30})(?=\s)",
    re.MULTILINE,
)
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_USUAL_COLUMNS = ["time", "algbw", "busbw", "#wrong"] * 2


def read(passage: Passage) -> values.Found:
    text = passage.text
    starts = [start.start() for start in _START.finditer(text)]
    sign = _SIGN.search(text, 0, starts[0] if starts else len(text))
    if sign:
        starts.insert(0, 0)
    return values.outputs(text, starts, _run)


def _cells(text: str) -> list[tuple[str, str, str]]:
    """Each with its row's operation and its column. Releases add columns on both sides, so the header places them."""
    header = _HEADER.search(text)
    names = header[1].split() if header else _USUAL_COLUMNS
    return [
        (operation, name, cell)
        for operation, row in _ROW.findall(text)
        for name, cell in zip(names, row.split() if header else row.split()[-len(names) :], strict=False)
    ]


def _run(text: str) -> Reading:
    reading = Reading(format="nccl-tests")
    if device := re.search(r"Rank [^\n]{1,200}\] (NVIDIA|Tesla|AMD|Instinct|Radeon)", text):
        reading.vendor = "nvidia" if device[1] in ("NVIDIA", "Tesla") else "amd"
    reading.ranks = max((int(rank) + 1 for rank in _RANK.findall(text)), default=None)
    hosts, cells = list(dict.fromkeys(_HOST.findall(text))), _cells(text)
    if len(hosts) > 1:
        speeds = [cell for operation, name, cell in cells if (operation, name) == ("sum", "busbw")]
        reading.hosts = hosts
        reading.peak_bandwidth_gbs = max(map(float, filter(_NUMBER.fullmatch, speeds)), default=None)
    checks = {cell for _, name, cell in cells if name in ("#wrong", "error")}
    validation = _VALIDATION.search(text)
    validated = validation[1] != "0" if validation else bool(checks - {"N/A"})
    totals = _WRONG.findall(text)
    if wrong := max((int(number) for number, _ in totals), default=0):
        reading.wrong = wrong
    elif totals and validated:
        reading.wrong = 0
    elif totals or (validation and not validated):
        reading.wrong = NA
    average = _AVERAGE.search(text)
    if average and (average[2] or text.endswith("\n")):
        reading.bus_bandwidth_gbs = float(average[1])
    # Before `#wrong`, that column held the largest rounding error, which need not be 0.
    miscounted = "#wrong" in text and any(cell != "N/A" and cell.strip("0.") for cell in checks)
    wrong_results = miscounted or any(word == "FAILED" for _, word in totals)
    if failure := _FAILURE.search(text):
        reading.failure = " ".join(failure[0].split())
        complaints = " ".join(_FAILURE.findall(text) + _WARNING.findall(text))
        reading.could_not_run = not wrong_results and tool_errors.could_not_run(complaints, worked=bool(checks))
    elif not reading.wrong and wrong_results:
        reading.failure = WRONG_RESULTS
    if not failure and (not totals or reading.bus_bandwidth_gbs is None):
        values.mark_cut(reading, "The log ends before its totals are complete.")
    return reading
