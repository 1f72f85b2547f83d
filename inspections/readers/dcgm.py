"""`dcgmi diag` of DCGM 2 to 4, as JSON or as its table, and `dcgmi nvlink -s`."""

import re
from typing import Any

from inspections.observations import NA, Diagnostic, Gpu, Link, Links, Reading, known
from inspections.readers import values
from inspections.readers.scrollback import Passage

MAX_RESULTS = 20_000

_TOPS = ("DCGM GPU Diagnostic", "DCGM Diagnostic")
_TABLE = re.compile(r"\| Diagnostic {1,60}\| Result")
_ROW = re.compile(r"^ {0,8}\|([^|\n]{0,60})\|([^|\n]{0,200})\|", re.MULTILINE)
_LINKS = re.compile(r"gpuId (\d{1,4}):\s{1,80}((?:[UDX_]\s{1,80}){1,256})")
_STATUS = re.compile(r"(?:GPU ?(\d{1,4}): )?(Pass|Fail|Warn|Skip|Not Run)\b(?: - (?:All|GPUs?: ([\d, ]+)))?")


def read(document: Any) -> Reading | None:
    top = next((document[key] for key in _TOPS if key in document), None) if isinstance(document, dict) else None
    if not isinstance(top, dict):
        return None
    tests: list[Diagnostic] = []
    reading = Reading(format="dcgm-diag-json", vendor="nvidia", tests=tests)
    for place in (document, top, document.get("metadata")):
        if isinstance(place, dict):
            reading.driver = reading.driver or values.text(place.get("Driver Version Detected"))
            reading.failure = reading.failure or known(values.text(place.get("runtime_error")))
    for category in _objects(top.get("test_categories")):
        for test in _objects(category.get("tests")):
            tests += _results(test, _words(category.get("category")))
            values.limit(len(tests), MAX_RESULTS, "test results")
    return reading


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _words(value: Any) -> str:
    return known(values.text(value)) or ""


def _results(test: dict[str, Any], category: str) -> list[Diagnostic]:
    name = _words(test.get("name"))
    results = [
        Diagnostic(name=name, gpu=gpu, status=status, category=category, message=_warnings(result))
        for result in _objects(test.get("results"))
        for status in [_words(result.get("status")).lower() or "unknown"]
        for gpu in _gpus(result)
    ]
    # DCGM 4 puts a failure that belongs to no GPU only in the summary.
    for summary in _objects([test.get("test_summary")]):
        status = _words(summary.get("status")).lower()
        if status and (not results or (status == "fail" and all(each.status != status for each in results))):
            results.append(
                Diagnostic(name=name, gpu=None, status=status, category=category, message=_warnings(summary))
            )
    return results


def _gpus(result: dict[str, Any]) -> list[int | None]:
    if result.get("entity_group", "GPU") != "GPU":
        return [None]
    named = next((result[key] for key in ("gpu_ids", "gpu_id", "entity_id") if key in result), "")
    numbers: list[int | None] = [int(number) for number in re.findall(r"\d{1,9}", str(named)[:2000])]
    return numbers or [None]


def _warnings(result: dict[str, Any]) -> str:
    warnings = result.get("warnings", result.get("warning"))
    each = warnings if isinstance(warnings, list) else [warnings]
    return " ".join(_words(item.get("warning") if isinstance(item, dict) else item) for item in each[:5]).strip()


def read_table(passage: Passage) -> values.Found:
    start = _TABLE.search(passage.text)
    if not start:
        return []
    tests: list[Diagnostic] = []
    reading = Reading(format="dcgm-diag-table", vendor="nvidia", tests=tests)
    name, end = "", start.end()
    for row in _ROW.finditer(passage.text, start.end()):
        label, result, end = row[1].strip(), row[2].strip(), row.end()
        name = label or name
        if label == "Driver Version Detected":
            reading.driver = values.text(result)
        elif name in ("Error", "Warning", "Info") or name.startswith(("Error:", "Warning:", "Info:")):
            if tests and not name.startswith("Info"):
                tests[-1].message = f"{tests[-1].message} {result}".strip()[:600]
        elif status := _STATUS.match(result):
            gpus = _gpus({"gpu_ids": status[1] or status[3] or ""})
            tests += [Diagnostic(name=name, gpu=gpu, status=status[2].lower()) for gpu in gpus]
            values.limit(len(tests), MAX_RESULTS, "test results")
    if not re.match(r"\s*\+-+\+-+\+", passage.text[end : end + 300]):
        values.mark_cut(reading, "The table is cut short.")
    return [(start.start(), reading)]


def read_links(passage: Passage) -> values.Found:
    """U is up, D down, X disabled, and _ a link that the GPU does not have."""
    rows = list(_LINKS.finditer(passage.text))
    if not rows:
        return []
    values.limit(len(rows), values.MAX_GPUS, "GPUs")
    readings = [(rows[0].start(), Reading(format="dcgm-nvlink", vendor="nvidia"))]
    for row in rows:
        if any(gpu.index == int(row[1]) for gpu in readings[-1][1].gpus):  # a second run
            readings.append((row.start(), Reading(format="dcgm-nvlink", vendor="nvidia")))
        each = [Link(number=n, active=state == "U") for n, state in enumerate(row[2].split()) if state != "_"]
        readings[-1][1].gpus.append(Gpu(index=int(row[1]), links=Links(each=each) if each else NA))
    if not passage.text.startswith(("NvSwitches", "Key:"), rows[-1].end()) or values.GAP.search(passage.text):
        values.mark_cut(readings[-1][1], "The list of links is cut short.")
    return readings
