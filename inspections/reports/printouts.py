"""Print a report. An issued one is printed once and kept, since anyone may ask for it."""

import hashlib
import json
import time
from contextlib import suppress
from typing import Any

from django.core.cache import cache
from django.db import transaction

from common.database import release_connection
from common.errors import Refused
from common.files import new_files
from common.full_disk import if_there_is_room
from common.pdf import STYLE, render_pdf
from common.slots import Slots
from inspections.layout import TEMPLATE
from inspections.layout.display import display
from inspections.models import Inspection, Printout, Report, stored, write_ahead
from inspections.reports import document

_PRINTING_SECONDS = 60  # how long a killed process's mark keeps the others waiting

_readers = Slots(8)  # one for each report at a time: laying a rack's out takes tens of megabytes


def print_draft(inspection: Inspection) -> bytes:
    with _readers.taken(inspection.pk, release_connection):
        return _print(inspection, _data(document.build(inspection), "Draft", ""))


def print_report(report: Report) -> bytes:
    with _readers.taken(report.pk, release_connection):
        stamp = "Superseded" if hasattr(report, "superseded_by") else ""
        data = _data(json.loads(report.source), stamp, report.sha256)
        made_from = hashlib.sha256(TEMPLATE.read_bytes() + STYLE.read_bytes() + json.dumps(data).encode()).hexdigest()
        mark = f"printing:{made_from}"  # for the other web processes
        while (pdf := _kept(report, made_from)) is None:
            if cache.add(mark, True, _PRINTING_SECONDS):
                try:
                    return _kept(report, made_from) or _print_and_keep(report, data, made_from)
                finally:
                    cache.delete(mark)
            time.sleep(0.1)
        return pdf


def _kept(report: Report, made_from: str) -> bytes | None:
    printouts = list(report.printouts.filter(made_from=made_from))
    release_connection()
    for printout in printouts:
        with suppress(Refused):  # lost or damaged: it is printed again
            return printout.read()
    return None


def _print_and_keep(report: Report, data: dict[str, Any], made_from: str) -> bytes:
    outdated = list(report.printouts.all())
    pdf = _print(report.inspection, data)
    new = Printout(report=report, made_from=made_from, **stored(pdf))
    with if_there_is_room(), new_files():
        write_ahead([new])
        with transaction.atomic():
            new.save()
            for printout in outdated:
                printout.discard()
    return pdf


def _data(content: dict[str, Any], stamp: str, sha256: str) -> dict[str, Any]:
    return {**content, "shown": display(content), "stamp": stamp, "sha256": sha256}


def _print(inspection: Inspection, data: dict[str, Any]) -> bytes:
    photos = {name: photo.read for name, photo in document.photo_files(inspection).items()}
    release_connection()
    return render_pdf(TEMPLATE, data, photos, owner=inspection.unit_id)
