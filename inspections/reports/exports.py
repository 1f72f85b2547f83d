"""A report as files: PDF, CSV, JSON, its signed envelope, its photos and its raw evidence."""

import csv
import io
import json
import re
from typing import Any

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from inspections.models import Evidence, Inspection, Photo, Report
from inspections.reports import document
from inspections.reports.display import display
from inspections.reports.printouts import print_draft, print_report

_FORMULA = re.compile(r"(^|[;\t\n])(?=\s*[=+\-@＝＋－＠])")
_NUMBER_OR_DATE = re.compile(r"\d[\d\s./:,-]*|\d+[eE][+-]?\d+")


def report_file(report: Report, name: str, *, staff: bool) -> HttpResponse:
    content = report.document
    saved_as = f"{'SIMULATED-' if report.simulated else ''}{report.code}{name.removeprefix('report')}"
    if name == "report.pdf":
        return _file(print_report(report), "application/pdf", saved_as, inline=True)
    if name == "report.json":
        return _file(report.source.encode(), "application/json", saved_as)
    if name == "report.csv":
        return _file(as_csv(content), "text/csv; charset=utf-8", saved_as)
    if name == "report.dsse.json":
        return _file(json.dumps(report.envelope, indent=2).encode(), "application/json", saved_as)
    photos, evidence = document.photo_files(report.inspection), document.evidence_files(report.inspection)
    if name in photos:
        return photo_file(photos[name])
    if name in evidence and (staff or content["evidence_published"]):
        return evidence_file(evidence[name], f"{'SIMULATED-' if report.simulated else ''}{report.code}-{name}")
    raise Http404


def draft_pdf(inspection: Inspection) -> HttpResponse:
    return _file(print_draft(inspection), "application/pdf", f"DRAFT-{inspection.code}.pdf", inline=True)


def photo_file(photo: Photo) -> HttpResponse:
    return _file(photo.read(), "image/jpeg", "photo.jpg", inline=True)


def evidence_file(evidence: Evidence, name: str) -> HttpResponse:
    """Only ever a download: a host or a stranger wrote it."""
    return _file(evidence.read(), "application/octet-stream", name)


def _file(content: bytes, content_type: str, name: str, *, inline: bool = False) -> HttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(not inline, name) or "",
        "Cache-Control": "private, no-store",  # a revoked link must stop working in every cache too
        "X-Robots-Tag": "noindex",
    }
    return HttpResponse(content, content_type=content_type, headers=headers)


def as_csv(content: dict[str, Any]) -> bytes:
    """One line per GPU. Each repeats what is true of the whole report, so a line copied elsewhere keeps it."""
    rows = [_csv_row(content, gpu) for gpu in content["gpus"] or [display(content)["untested"]]]
    output = io.StringIO()
    writer = csv.DictWriter(output, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return output.getvalue().encode("utf-8-sig")  # without the mark, Excel reads it as Windows-1252


def _csv_row(content: dict[str, Any], gpu: dict[str, Any]) -> dict[str, Any]:
    limits = [row for row in content["limits"] if not row["gpus"] or gpu["index"] in row["gpus"]]
    row = {
        "Report": content["reference"],
        "Simulated": "yes" if content["simulated"] else "no",
        "Date": content["inspected_on"],
        "Item": content["item"]["name"],
        "Manufacturer": content["item"]["manufacturer"],
        "Model": content["item"]["model"],
        "Report result": content["verdict"],
        "GPU": gpu["index"],
        "gpu-burn": gpu["cells"]["burn"],
        content["link_name"]: gpu["cells"]["links"],
        "ECC corr.": gpu["cells"]["ecc_corrected"],
        "ECC uncorr.": gpu["cells"]["ecc_uncorrected"],
        "GPU result": gpu["verdict"],
        "Reason": gpu["reason"],
        "Flags": " ".join(flag["text"] for flag in gpu.get("flags", [])),
        "GPU model": gpu.get("model"),
        "UUID": gpu.get("uuid"),
        "Serial": gpu.get("serial"),
        "PCI address": gpu.get("pci"),
        "Memory (MiB)": gpu.get("memory_mib"),
        "Gflop/s": gpu.get("gflops"),
        "Peak temperature (C)": gpu.get("max_temperature_c"),
        **{
            f"ECC {span} {kind}": gpu.get("ecc_counts", {}).get(f"{span}_{kind}")
            for span in ("volatile", "aggregate")
            for kind in ("corrected", "uncorrected")
        },
        "Limits": " ".join(f"{limit['check']}: {limit['reason']}" for limit in limits),
        "Note": content["disclaimer"],
    }
    counts = ("Date", "ECC corr.", "ECC uncorr.")  # a spreadsheet should read these as a date and as numbers
    return {name: _as_text(value, verbatim=name not in counts) for name, value in row.items()}


def _as_text(value: Any, *, verbatim: bool) -> Any:
    """An apostrophe stops a spreadsheet from running a formula, or from making a number or date of a serial."""
    if not isinstance(value, str):
        return value
    if verbatim and _NUMBER_OR_DATE.fullmatch(value):
        return f"'{value}"
    return _FORMULA.sub(r"\1'", value)  # also after a semicolon, which some locales split on
