"""A report as files: PDF, CSV, JSON, its signed envelope, its photos and its raw evidence."""

import csv
import io
import json
import re
from typing import Any

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from common.database import release_connection
from inspections.layout import released
from inspections.layout.display import display, heading, values_of
from inspections.models import Evidence, Inspection, Photo, Report
from inspections.reports import document
from inspections.reports.printouts import print_draft, print_report

_FORMULA = re.compile(r"(^|[;\t\n])(?=\s*[=+\-@＝＋－＠])")
_NUMBER_OR_DATE = re.compile(r"\d[\d\s./:,-]*|\d+[eE][+-]?\d+")


def report_file(report: Report, name: str, *, staff: bool) -> HttpResponse:
    saved_as = f"{'SIMULATED-' if report.simulated else ''}{report.code}{name.removeprefix('report')}"
    if name == "report.pdf":
        return _file(print_report(report), "application/pdf", saved_as, inline=True)
    content = report.document
    if name == "report.json":
        return _file(report.source.encode(), "application/json", saved_as)
    if name == "report.csv":
        return _file(as_csv(content, superseded=hasattr(report, "superseded_by")), "text/csv; charset=utf-8", saved_as)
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
    release_connection()
    return _file(photo.read(), "image/jpeg", "photo.jpg", inline=True)


def evidence_file(evidence: Evidence, name: str) -> HttpResponse:
    """Only ever a download: a host or a stranger wrote it."""
    release_connection()
    return _file(evidence.read(), "application/octet-stream", name)


def _file(content: bytes, content_type: str, name: str, *, inline: bool = False) -> HttpResponse:
    headers = {
        "Content-Disposition": content_disposition_header(not inline, name) or "",
        "Cache-Control": "private, no-store",  # a revoked link must stop working in every cache too
        "X-Robots-Tag": "noindex",
    }
    return HttpResponse(content, content_type=content_type, headers=headers)


def as_csv(content: dict[str, Any], *, superseded: bool = False) -> bytes:
    """One line per GPU. Each repeats what is true of the whole report, so a line copied elsewhere keeps it."""
    content = released.keyed(content)
    rows = [
        [*_csv_row(content, gpu), *_whereabouts(content, gpu), ("Superseded", "yes" if superseded else "no")]
        for gpu in content["gpus"] or display(content)["rows"]
    ]
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(name for name, _ in rows[0])
    for row in rows:
        writer.writerow(_as_text(value, verbatim=name not in released.CSV_NUMBERS) for name, value in row)
    return output.getvalue().encode("utf-8-sig")  # without the mark, Excel reads it as Windows-1252


def _csv_row(content: dict[str, Any], gpu: dict[str, Any]) -> list[tuple[str, Any]]:
    """The released columns, then one for each key that they do not cover."""
    legend, own, shared = content["legend"], values_of(gpu["measurements"]), values_of(content["measurements"])
    cells = zip(legend["columns"], gpu["row"], strict=True)
    return [
        *released.csv_columns(content, gpu).items(),
        *((column["name"], cell["text"]) for column, cell in cells if cell["key"] not in released.CSV_CELLS),
        *((heading(m), own.get(m["key"])) for m in legend["gpu_metrics"] if m["key"] not in released.CSV_METRICS),
        *((f"Unit: {c['name']}", c["verdict"]) for c in content["checks"] if c["key"] in legend["unit_checks"]),
        *((f"Unit: {heading(m)}", shared.get(m["key"])) for m in legend["unit_metrics"]),
    ]


def _whereabouts(content: dict[str, Any], gpu: dict[str, Any]) -> list[tuple[str, Any]]:
    """The cause is the GPU's own, or else its server's, or else the report's."""
    server: dict[str, Any] = next(
        (each for each in content.get("servers", ()) if each["name"] == gpu.get("server")), {}
    )
    causes = [(gpu["verdict"], gpu["reason"]), (server.get("verdict", "passed"), server.get("summary"))]
    causes.append((content["verdict"], content["summary"] if len(content.get("servers", ())) < 2 else ""))
    return [
        ("Server", server.get("name", content["item"]["name"])),
        ("Server serial", server.get("serial")),
        ("GPU in server", gpu.get("number", gpu["index"])),
        ("Cause", next((cause for verdict, cause in causes if verdict != "passed"), "")),
    ]


def _as_text(value: Any, *, verbatim: bool) -> Any:
    """An apostrophe stops a spreadsheet from running a formula, or from making a number or date of a serial."""
    if not isinstance(value, str):
        return value
    if verbatim and _NUMBER_OR_DATE.fullmatch(value):
        return f"'{value}"
    return _FORMULA.sub(r"\1'", value)  # also after a semicolon, which some locales split on
