"""Parsing, decoding and storing files happen outside any transaction, and a key still acts once."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from uuid import uuid4

import pytest
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse

from acceptance.manifest import loader
from acceptance.views import drafts as manifest_drafts
from accounts.api import idempotency
from accounts.models import HistoryEntry
from common import images
from common.pdf import render_pdf
from inspections import readers
from inspections.actions import drafts, issuing
from inspections.models import Evidence, Photo
from tests.inspections.samples import phone_photo, scrollback

WRITES = ["import", "photo", "issue", "correct", "manifest"]
KEY = {"Idempotency-Key": "one"}


@pytest.fixture
def send(call, cast, api, unit, order, settings, tmp_path):
    """Makes the call with a key, the same each time."""
    settings.MEDIA_ROOT = tmp_path
    draft, operator = drafts.open_draft(actor=cast.operator, unit=unit), partial(api(cast.operator).post, headers=KEY)
    customer = partial(api(cast.customer).post, headers=KEY)
    environment = f"/api/v1/orders/{order.code}/environments/default"
    source = f"format: 1\napplication: {{name: a{uuid4().hex}}}\nworkdir: /srv\nexecution: {{run: ./job}}\n"
    if call in ("issue", "correct"):
        drafts.import_evidence(actor=cast.operator, inspection=draft, files=[("log.txt", scrollback().encode())])
    if call == "correct":
        issuing.issue_report(actor=cast.operator, inspection=draft)
    cache.clear()

    def upload(route, content):
        return operator(reverse(route, args=[draft.pk]), {"file": SimpleUploadedFile("sent", content)}, "multipart")

    return {
        "import": lambda: upload("api:inspection-import", scrollback().encode()),
        "photo": lambda: upload("api:inspection-photos", phone_photo()),
        "issue": lambda: operator(reverse("api:inspection-issue", args=[draft.pk])),
        "correct": lambda: operator(reverse("api:report-correct", args=[draft.code])),
        "manifest": lambda: customer(f"{environment}/manifests/", {"source": source}),
        "packages": lambda: customer(f"{environment}/draft/", {"source": source, "packages": "numpy==2.0"}),
    }[call]


@pytest.fixture
def before_slow_work(monkeypatch):
    def install(look, decoding=True):
        slow = [(readers, "read"), (loader, "parse"), (manifest_drafts, "read_packages"), (default_storage, "save")]
        for owner, name in slow + [(images, "preview")] * decoding:
            real = getattr(owner, name)
            monkeypatch.setattr(owner, name, lambda *args, real=real, **more: look() or real(*args, **more))

    return install


def has_no_stray_file(folder):
    named = {folder / row.file.name for model in (Evidence, Photo) for row in model.objects.all()}
    return {path for path in folder.rglob("*") if path.is_file()} == named


@pytest.mark.parametrize("call", [*WRITES, "packages"])
def test_slow_work_is_outside_the_keys_transaction_and_a_replay_does_none(send, before_slow_work):
    depths = []
    before_slow_work(lambda: depths.append(len(connection.atomic_blocks)))

    first = send()
    assert first.status_code in (200, 201), first.text
    assert set(depths) == {len(connection.atomic_blocks)}  # the test's own

    depths.clear()
    again = send()
    assert (again.json(), again["Idempotent-Replayed"], depths) == (first.json(), "true", [])


@pytest.mark.parametrize("call", WRITES)
def test_a_call_that_its_twin_overtakes_gets_the_twins_answer(send, before_slow_work, tmp_path):
    twin = {}

    def overtake():
        if not twin:
            twin["began"] = True
            twin.update(answer=send(), history=HistoryEntry.objects.count())

    before_slow_work(overtake, decoding=False)  # one person's photos are decoded in turn
    late = send()

    assert (twin["answer"].status_code, late.status_code, late["Idempotent-Replayed"]) == (201, 201, "true")
    assert (late.json(), HistoryEntry.objects.count()) == (twin["answer"].json(), twin["history"])
    assert has_no_stray_file(tmp_path)


@pytest.mark.parametrize("call", WRITES)
def test_a_crash_before_the_answer_is_stored_takes_the_work_back(send, monkeypatch, tmp_path):
    before = HistoryEntry.objects.count()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(idempotency, "_store", lambda *_: 1 / 0)
        send()
    assert (HistoryEntry.objects.count(), has_no_stray_file(tmp_path)) == (before, True)

    retried = send()
    assert (retried.status_code, "Idempotent-Replayed" in retried) == (201, False)


def test_pdfs_are_made_one_at_a_time(tmp_path):
    (template := tmp_path / "page.typ").write_text('#json("data.json").number')
    alone = threading.Lock()

    def photo():
        assert alone.acquire(blocking=False)
        time.sleep(0.05)
        alone.release()
        return b""

    with ThreadPoolExecutor(4) as pool:
        pdfs = pool.map(lambda number: render_pdf(template, {"number": number}, {"a": photo}, owner=number), range(4))
        assert len(set(pdfs)) == 4
