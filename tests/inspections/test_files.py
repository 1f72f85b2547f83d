"""Evidence, photos and printed reports in the file storage."""

import subprocess
import sys
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from common.errors import Refused
from inspections.actions import drafts, issuing
from inspections.reports import printouts
from tests.inspections.samples import pdf_pages, phone_photo, scrollback


@pytest.fixture
def committed(django_capture_on_commit_callbacks):
    return lambda: django_capture_on_commit_callbacks(execute=True)


def test_a_discarded_draft_takes_its_own_files_and_leaves_the_reports(cast, report, committed):
    copy = issuing.correct_report(actor=cast.operator, report=report)
    [photo] = drafts.add_photos(actor=cast.operator, inspection=copy, files=[("a.jpg", phone_photo())])
    assert default_storage.exists(photo.file.name)

    with committed():
        drafts.discard_draft(actor=cast.operator, inspection=copy)

    assert not default_storage.exists(photo.file.name)
    assert report.inspection.evidence.get().read() == scrollback().encode()


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text(scrollback())])
def test_evidence_that_was_lost_or_swapped_on_disk_is_not_issued(draft, fill, issue, damage):
    damage(Path(fill(draft, scrollback(uncorrected=1)).evidence.get().file.path))
    with pytest.raises(Refused, match="Restore it from a backup"):
        issue(draft)


def test_a_report_is_printed_once_and_again_when_damaged_or_superseded(
    cast, client, report, issue, monkeypatch, committed
):
    printed, render = [], printouts.render_pdf
    monkeypatch.setattr(printouts, "render_pdf", lambda *args, **who: printed.append(1) or render(*args, **who))

    def pdf():
        with committed():
            return client.get(reverse("report-file", args=[report.code, "report.pdf"])).content

    first = pdf()
    assert (pdf(), len(printed)) == (first, 1)

    kept = Path(report.printouts.get().file.path)
    kept.write_bytes(b"%PDF forged")
    assert (pdf_pages(pdf()), len(printed), kept.exists()) == (pdf_pages(first), 2, False)

    issue(issuing.correct_report(actor=cast.operator, report=report))
    assert "SUPERSEDED" in pdf_pages(pdf())[0]
    assert report.printouts.count() == 1


CAPPED = """
import io, resource, struct, sys, zlib
from argparse import ArgumentParser
from PIL import Image
from common.errors import TooLarge
from common.images import preview
from portal.commands import read

def png(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    packer = zlib.compressobj(1)
    pixels = b"".join(packer.compress(bytes(1 + (side + 7) // 8)) for _ in range(side)) + packer.flush()
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    return b"\\x89PNG\\r\\n\\x1a\\n" + head + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")

Image.init()
with open("/proc/self/statm") as sizes:
    cap = int(sizes.read().split()[0]) * resource.getpagesize() + 96 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    eval(sys.argv[1])
    print("accepted")
except TooLarge as refusal:
    print(refusal.message)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
@pytest.mark.parametrize(
    "call, said",
    [
        ("read.main(ArgumentParser(), ['small.log'])", "accepted"),
        ("read.main(ArgumentParser(), ['huge.log'])", "larger than 32 MiB"),
        ("preview(png(1000), 500)", "accepted"),
        ("preview(png(10_001), 500)", "100 megapixels"),
        ("preview(png(8).ljust(25 * 2**20 + 1), 500)", "25 MiB"),
    ],
)
@pytest.mark.slow
def test_past_a_limit_comes_a_refusal_with_only_96_mib_to_spare(tmp_path, call, said):
    (tmp_path / "small.log").write_text(scrollback())
    with (tmp_path / "huge.log").open("wb") as sparse:
        sparse.truncate(2**30)
    done = subprocess.run([sys.executable, "-c", CAPPED, call], cwd=tmp_path, capture_output=True, text=True)
    assert said in done.stdout, done.stderr
