"""`rackproof read`: show what the readers make of tool output."""

import json
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence

from common.text import counted
from inspections.observations import DRIVER_EVENTS, ERRORS, NA, Gpu, Reading, known
from inspections.readers import FORMATS, MAX_BYTES, merge, read
from portal.client.files import read_file
from portal.client.output import aligned, show


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("file", metavar="FILE", help="a file, or - for standard input")
    parser.add_argument("--json", action="store_true", help="print everything that was read, as JSON")
    options = parser.parse_args(argv)
    readings = read(read_file(options.file, MAX_BYTES))
    if options.json:
        parts = {"parts": [reading.as_json() for reading in readings]} if len(readings) > 1 else {}
        print(json.dumps(merge(readings).as_json() | parts, indent=2))
    else:
        show("\n\n".join("\n".join(_describe(reading)) for reading in readings))
    return 0


def _describe(reading: Reading) -> Iterable[str]:
    driver = f", driver {reading.driver}" if reading.driver else ""
    yield f"{FORMATS.get(reading.format, reading.format)}{driver}{' (incomplete)' * reading.cut}"
    if reading.error:
        yield " ".join([f"Error: {ERRORS.get(reading.error, reading.error)}", *reading.lost])
    yield from _table([_gpu_row(gpu) for gpu in reading.gpus])
    for gpu in reading.gpus:
        yield from (f"GPU {gpu.index}: {remark}" for remark in _remarks(gpu))
    if reading.xids == []:
        yield "No Xid."
    for event in reading.driver_events or ():
        yield f"{event.pci or 'Unknown device'}: {DRIVER_EVENTS[event.kind]}."
    yield from _table(
        [
            {"Event": f"{series} {xid.code}", "Device": xid.pci, "Times": xid.count, "First message": xid.message[:90]}
            for series, events in (("Xid", reading.xids), ("SXid", reading.switch_xids))
            for xid in events or ()
        ]
    )
    yield from _table(
        [{"Test": t.name, "GPU": t.gpu, "Status": t.status, "Message": t.message or None} for t in reading.tests or ()]
    )
    if reading.bus_bandwidth_gbs is not None:
        yield f"Average bus bandwidth: {reading.bus_bandwidth_gbs:g} GB/s"
    if reading.wrong is not None:
        yield "The results were not validated." if reading.wrong is NA else counted(reading.wrong, "failed check")
    if reading.failure:
        yield f"Failed: {reading.failure}"
    yield from _table(
        [{"Package": name, "Version": wanted or "any"} for name, wanted in (reading.packages or {}).items()]
    )
    yield from (f"Note: {note}" for note in reading.notes)
    yield from (f"Not understood: {line}" for line in reading.unread)


def _gpu_row(gpu: Gpu) -> dict[str, object]:
    row: dict[str, object] = {"GPU": gpu.index, "Model": gpu.model, "MiB": gpu.memory_mib}
    for heading, kind in (("ECC corr. (vol./agg.)", "corrected"), ("ECC uncorr.", "uncorrected")):
        ecc = gpu.ecc
        row[heading] = ecc and " / ".join(_cell(getattr(each, kind, None)) for each in (ecc.volatile, ecc.aggregate))
    links = gpu.links
    row["Links"] = links and (f"{links.active} up, {links.inactive} down" if links.each else "all inactive")
    row["Burn"] = gpu.burn and gpu.burn.verdict
    row["Gflop/s"] = round(gpu.burn.gflops) if gpu.burn and gpu.burn.gflops else None
    return row | {"UUID": gpu.uuid}


def _remarks(gpu: Gpu) -> Iterable[str]:
    if gpu.error:
        yield ERRORS.get(gpu.error, gpu.error)
    if gpu.burn and gpu.burn.reason:
        yield gpu.burn.reason
    for what, remaps in (("row remap", known(gpu.remapped_rows)), ("page retirement", known(gpu.retired_pages))):
        if remaps and (remaps.pending or remaps.failed):
            yield f"A {what} {'has failed' if remaps.failed else 'is pending'}."
    if gpu.link_errors is not None:
        yield f"{counted(sum(sum(each.values()) for each in gpu.link_errors.values()), 'link error')} counted."
    if gpu.mig:
        yield "It is split into slices."


def _cell(value: object) -> str:
    return "-" if value is None else "N/A" if value is NA else f"{value:,}" if isinstance(value, int) else str(value)


def _table(rows: Sequence[dict[str, object]]) -> Iterable[str]:
    """Columns that no row fills are left out."""
    if not rows:
        return
    headings = [heading for heading in rows[0] if any(row[heading] is not None for row in rows)]
    lines = [headings, *([_cell(row[heading]) for heading in headings] for row in rows)]
    yield from aligned(lines)
