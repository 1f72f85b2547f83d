"""`nvidia-smi --query-gpu=... --format=csv`, with or without header and units, also as a spreadsheet saves it."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from inspections.observations import NA, Gpu, Reading, known, pci_address
from inspections.readers import values
from inspections.readers.merging import combine, usable_uuid
from inspections.readers.nvidia_fields import gpu_from
from inspections.readers.scrollback import Passage

MAX_LINE = 20_000
MAX_ROWS = 100_000

_DELIMITERS = ",;\t|"
_ALIASES = {
    "gpu_name": "name",
    "gpu_uuid": "uuid",
    "gpu_serial": "serial",
    "pci.bus.id": "pci.bus_id",
    "gpu_bus_id": "pci.bus_id",
    "kmd_version": "driver_version",
    "retired_pages.sbe": "retired_pages.single_bit_ecc.count",
    "retired_pages.dbe": "retired_pages.double_bit.count",
    "ecc.errors.uncorrected.aggregate.sram.thresholdexceeded": "sram_threshold_exceeded",
}
_OWN = (
    r"driver_version|"
    r"(?:memory|ecc|pcie?|remapped_rows|retired_pages|power|temperature|utilization|mig|fabric)\.[a-z]"
)
_HEADER = re.compile(rf'(?<![^\n,;\t|"]) {{0,40}}(?:{_OWN}|(?:gpu_)?(?:name|uuid) {{0,40}}(?![^\n,;\t|"]))', re.I)
_COLUMN = re.compile(r"[a-z_][\w.]{0,90}")
_QUERY = re.compile(r"""--query-(?:gpu|remapped-rows)[= ]["']?((?:[\w.]|, ?)+)""")
_MAKES = r"NVIDIA|Tesla|GeForce|Quadro|GRID|TITAN|[AHB][1-9]00-"
_MODEL = re.compile(rf"(?:{_MAKES})[\w .()+-]{{1,70}}")
_SHAPES = {
    "name": _MODEL,
    "uuid": re.compile(r"GPU-[\w*-]{8,40}"),
    "pci.bus_id": re.compile(r"[0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2}\.\d"),
    "driver_version": re.compile(r"[3-9]\d\d\.\d{2,3}(?:\.\d\d)?"),
    "serial": re.compile(r"\d{13}"),
    "memory.total": re.compile(r"\d{1,7} MiB"),
}
_BARE_ROW = re.compile(rf'(?<![^\n,;\t"]) {{0,8}}(?:{_MAKES}|GPU-)')


def read(passage: Passage) -> values.Found:
    text = passage.text
    if "|" in text and "NVIDIA-SMI" in text and not _QUERY.search(passage.command):
        text = re.sub(r"(?m)^[|+].*$", lambda line: " " * len(line[0]), text)  # the default table is no Markdown
    headers = list(_headers(text, bool(_QUERY.search(passage.command))))
    if not headers:
        return _without_header(Passage(text, passage.command))
    found = []
    for (start, body, columns, delimiter), end in zip(headers, [*(h[0] for h in headers[1:]), len(text)], strict=True):
        reading = _table(text[body:end], columns, delimiter)
        if not reading.gpus:
            values.mark_cut(reading, "There is a header but no row.")
        found.append((start, reading))
    return found


def _cells(line: str, delimiter: str) -> list[str]:
    line = line.strip(" ")
    if delimiter == "|":
        line = line.strip("|")
    if '"' not in line:
        return [cell.strip() for cell in line.split(delimiter)]
    cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    # A spreadsheet that did not split the columns saves each line as one quoted cell.
    return [cell.strip() for cell in cells[0].split(",")] if len(cells) == 1 else cells


def _column(cell: str) -> str:
    name = cell.partition("[")[0].strip().lower().replace("clocks_throttle_reasons", "clocks_event_reasons")
    if " " in name:  # retyped as words
        name = name.replace(" ", "_" if name.startswith(("driver", "gpu")) else ".")
        name = name if re.match(_OWN, name) or name in _ALIASES else f"({name})"
    return _ALIASES.get(name, name)


def _line_at(text: str, position: int) -> tuple[int, int]:
    end = text.find("\n", position)
    return text.rfind("\n", 0, position) + 1, len(text) if end < 0 else end


def _headers(text: str, queried: bool) -> Iterator[tuple[int, int, list[str], str]]:
    position = 0
    for _ in range(2 * values.MAX_PARTS):
        hit = _HEADER.search(text, position)
        if not hit:
            return
        start, end = _line_at(text, hit.end() - 1)
        line = text[start:end]
        position = end + 1
        if len(line) > MAX_LINE:
            continue
        while position < len(text) and len(line) < MAX_LINE:  # a re-wrapped header
            following = text[position : _line_at(text, position)[1]][:MAX_LINE]
            if not re.match(r" *[a-z\[]", following) or not (line.rstrip().endswith(",") or following[0] == "["):
                break
            line, position = f"{line} {following}", position + len(following) + 1
        delimiter = max(_DELIMITERS, key=line.count)
        columns = [_column(cell) for cell in _cells(line, delimiter)]
        named = [column for column in columns if column]
        if "pid" in named or 2 * sum(bool(_COLUMN.fullmatch(column)) for column in named) <= len(named):
            continue
        own = any(re.match(_OWN, column) and _COLUMN.fullmatch(column) for column in named)
        if own or queried or _BARE_ROW.search(text[position : position + 300]):
            yield start, position, columns, delimiter


def _without_header(passage: Passage) -> values.Found:
    text = passage.text
    if query := _QUERY.search(passage.command):
        reading = _table(text, [_column(name) for name in query[1].split(",")], ",")
        return [(0, reading)] if reading.gpus else []
    for hit in islice(_BARE_ROW.finditer(text), 20):
        start, end = _line_at(text, hit.end() - 1)
        line = text[start:end][:MAX_LINE]
        delimiter = max(_DELIMITERS[:3], key=line.count)
        cells = _cells(line, delimiter)
        columns = [next((name for name, shape in _SHAPES.items() if shape.fullmatch(cell)), "") for cell in cells]
        sizes = [i for i, column in enumerate(columns) if column == "memory.total"]
        for smaller in sorted(sizes, key=lambda i: int(cells[i].split()[0]))[:-1]:
            columns[smaller] = ""
        if len(set(columns) - {""}) < 2 or not {"name", "uuid"} & set(columns):
            continue
        if re.fullmatch(r"\d{1,2}", cells[0]):
            columns[0] = "index"
        reading = _table(text[start:], columns, delimiter)
        reading.notes.append("There is no header or command line, so the columns were told by the look of the values.")
        return [(start, reading)] if reading.gpus else []
    return []


def _rows(text: str, columns: list[str], delimiter: str, reading: Reading) -> Iterator[list[str]]:
    lines = [line for line in text.split("\n") if len(line) <= MAX_LINE and line.strip(' ,;\t|:-"')]
    values.limit(len(lines), MAX_ROWS, "lines after a CSV header")
    width = max((number for number, column in enumerate(columns, 1) if column), default=1)
    above: list[str] = []
    at = 0
    while at < len(lines):
        line, at = lines[at], at + 1
        cells = _cells(line, delimiter)
        while at < len(lines) and len(line) < MAX_LINE:  # a re-wrapped row
            unit = lines[at].strip() in ("MiB", "W", "%", "MHz")
            if not unit and len(cells) >= width and (len(cells) > width or not line.rstrip().endswith(",")):
                break
            joined = _cells(f"{line} {lines[at]}", delimiter)
            if len(joined) > len(columns) or len(_cells(lines[at], delimiter)) >= width > 1 or len(cells) == 1:
                break
            line, cells, at = f"{line} {lines[at]}", joined, at + 1
        last = at == len(lines) and not text.endswith("\n") and text.endswith(lines[-1])
        if len(cells) >= width and not any(cells[len(columns) :]):
            if last and len(cells) == width and _cut_short(columns[width - 1], cells[-1], above[width - 1 : width]):
                values.mark_cut(reading, "The last row is cut short.")
                cells = cells[:-1]
            above = cells
            yield cells
        elif last and len(cells) < width:
            values.mark_cut(reading, "The last row is cut short.")
            yield cells[:-1]
        elif len(cells) > 1 and abs(len(cells) - width) <= width // 2:
            values.mark_cut(reading, f"A line does not have the {width} columns of the others, and is left out.")


def _cut_short(column: str, cell: str, above: list[str]) -> bool:
    """A paste often lacks the final line end, so the last cell counts unless something shows it to be cut."""
    if not cell or (cell.startswith("[") and not cell.endswith("]")):
        return True
    if above and above[0] != cell and above[0].startswith(cell):
        return True
    if column == "driver_version":
        return not values.whole_driver(cell)
    if column == "uuid":
        return len(cell) < 40
    if column == "memory.total" and values.text(cell):
        return not cell.endswith("MiB") and (known(values.count(cell)) or 0) < 1024
    return False


def _fits(fields: dict[str, str]) -> bool:
    """Whether a line with the right number of cells is a row, and not prose or another tool's output."""
    checks = [values.count(fields["index"]) is not None] if "index" in fields else []
    for name, raw in fields.items():
        if values.text(raw) is NA:
            checks.append(True)
        elif name == "memory.total":
            checks.append(values.mebibytes(raw) is not None)
        elif name == "pci.bus_id":
            checks.append(pci_address(raw) is not None)
        elif name in ("name", "uuid", "driver_version", "serial"):
            checks.append(bool(_SHAPES[name].fullmatch(raw)))
        elif name:
            checks.append(raw[:1].isdigit() or values.switch(raw) is not None)
        if any(checks):
            return True
    return False


def _table(text: str, columns: list[str], delimiter: str) -> Reading:
    reading = Reading(format="nvidia-smi-csv", vendor="nvidia")
    gpus: dict[object, Gpu] = {}
    for cells in _rows(text, columns, delimiter, reading):
        fields = dict(zip(columns, cells, strict=False))
        if not _fits(fields):
            continue
        reading.driver = reading.driver or values.driver(fields.get("driver_version"))
        reading.attached = reading.attached or known(values.count(fields.get("count")))
        gpu = gpu_from(fields, len(gpus), reading)
        # With --loop, each GPU comes round again.
        named = gpu.index_printed or gpu.pci or ("timestamp" in fields and usable_uuid(gpu.uuid))
        key = (gpu.index_printed and gpu.index, gpu.pci, gpu.uuid) if named else len(gpus)
        gpus[key] = combine(gpus[key], gpu) if key in gpus else gpu
        values.limit(len(gpus), values.MAX_GPUS, "GPUs")
    reading.gpus = list(gpus.values())
    return reading
