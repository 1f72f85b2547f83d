"""Print a report. An issued one is printed once and kept, since anyone may ask for it."""

import hashlib
import json
from typing import Any

from django.db import transaction

from common.errors import Refused
from common.files import new_files
from common.full_disk import if_there_is_room
from common.pdf import STYLE, render_pdf
from inspections.layout import TEMPLATE
from inspections.layout.display import display
from inspections.models import Inspection, Printout, Report, stored
from inspections.reports import document


def print_draft(inspection: Inspection) -> bytes:
    return _print(inspection, _data(document.build(inspection), "Draft", ""))


def print_report(report: Report) -> bytes:
    data = _data(report.document, "Superseded" if hasattr(report, "superseded_by") else "", report.sha256)
    made_from = hashlib.sha256(TEMPLATE.read_bytes() + STYLE.read_bytes() + json.dumps(data).encode()).hexdigest()
    kept = list(report.printouts.all())
    for printout in kept:
        try:
            if printout.made_from == made_from:
                return printout.read()
        except Refused:
            pass  # lost or damaged: it is printed again
    pdf = _print(report.inspection, data)
    with if_there_is_room(), new_files(), transaction.atomic():
        Printout.objects.create(report=report, made_from=made_from, **stored(pdf))
        for outdated in kept:
            outdated.discard()
    return pdf


def _data(content: dict[str, Any], stamp: str, sha256: str) -> dict[str, Any]:
    return {**content, "shown": display(content), "stamp": stamp, "sha256": sha256}


def _print(inspection: Inspection, data: dict[str, Any]) -> bytes:
    return render_pdf(TEMPLATE, data, {name: photo.read() for name, photo in document.photo_files(inspection).items()})
