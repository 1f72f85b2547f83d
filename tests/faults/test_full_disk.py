"""The portal's own disk fills. It refuses, loses nothing, leaves nothing, and carries on when there is room."""

import io
import json
import os
import re
import shutil
import subprocess
import tempfile
import zipfile

import httpx
import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone
from PIL import Image

from acceptance.actions import kept_outputs
from acceptance.criteria.array_measures import measure_files
from acceptance.manifest import ArraysRule
from acceptance.models import KeptOutput
from accounts.models import Team
from common.files import folder
from common.full_disk import RESERVE, DiskFull
from notices import receivers
from remote.models import Attachment, Job
from remote.probe.limits import PART
from remote.visits import DISK_FULL, visit
from tests.faults.provider import Provider, Rental, until
from tests.support.database import FILE_NAME, migrated_database
from tests.support.installation import PASSWORD
from tests.support.jobs import run_to_end
from tests.support.portal import RACKPROOF, clean_environment
from tests.support.programs import wait_for
from tests.support.qualifying import LOOKS_RIGHT
from tests.support.qualifying import rental as delivered  # noqa: F401 (this folder has a `rental` of its own)

MIB = 2**20
LOG = "[ 1201.482113] NVRM: loading NVIDIA UNIX x86_64 Kernel Module  550.54.15  Tue Mar  5\n"


def noise(side):
    Image.frombytes("RGB", (side, side), os.urandom(3 * side * side)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def files_in(store):
    return {str(path.relative_to(store)) for path in store.rglob("*") if path.is_file()}


def refused(response):
    assert response.status_code == 507, response.text
    assert "disk is full" in response.text
    assert "/api/" not in response.url.path or response.json()["code"] == "disk_full"


class Browser(httpx.Client):
    def form(self, path, files=None, **fields):
        """Gives a function that sends this one filling-in of it."""
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.get(path).text)[1]
        return lambda: self.post(path, data={"csrfmiddlewaretoken": token, **fields}, files=files)


@pytest.fixture
def portal(small_disk, tmp_path, monkeypatch):
    """With SQLite, its files and its temporary files on the small disk."""
    for module in ("portal", "installation"):
        monkeypatch.setattr(f"tests.support.{module}.RACKPROOF", [*small_disk.enter, *RACKPROOF])
    (small_disk.path / "data").mkdir()
    shutil.copyfile(migrated_database(), small_disk.path / "data" / FILE_NAME)
    place = {"RACKPROOF_DATA_DIR": str(small_disk.inside / "data"), "TMPDIR": str(small_disk.inside)}
    with Provider(tmp_path, **place) as portal:
        yield portal.start()


def test_a_portal_on_a_full_disk(portal, small_disk, openssh, tmp_path):
    def readiness():
        ready = browser.get("/readyz").json()
        return ready["status"], ready["room"]

    def rackproof(*arguments, **settings):
        command = [*small_disk.enter, *RACKPROOF, *map(str, arguments)]
        environment = clean_environment(**portal.settings | settings)
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=240)

    store, operator = small_disk.path / "data" / "files", portal.operator
    browser = portal.enter_context(Browser(base_url=portal.url, trust_env=False, timeout=60))
    browser.form("/accounts/login/", login="operator@example.com", password=PASSWORD)()
    rental = Rental(portal, openssh)
    _, unit = portal.add_unit()
    opened = operator.write(f"units/{unit['id']}/inspections/")
    draft = f"inspections/{opened['id']}/"
    operator.write(f"{draft}evidence/", text=LOG)
    run = rental.start_and_hold()
    until(lambda: readiness() == ("ok", True), "a sound portal")

    # The first photo fits, and the second does not.
    before = files_in(store)
    photos = browser.form(f"/{draft}photos/", [("photos", ("a.png", noise(16))), ("photos", ("b.png", noise(1500)))])
    small_disk.fill(leaving=RESERVE + MIB // 2)
    assert readiness() == ("degraded", False)
    refused(photos())
    assert files_in(store) == before
    operator.write("teams/", name="The database still has room")

    # Not a byte is left. SQLite goes on until it has used up the log file that it has.
    new_team = browser.form("/teams/add/", name="Sent again")
    small_disk.fill()
    made = 0
    while (answer := portal.customer.post("teams/", json={"name": f"Team {made}"})).status_code == 201:
        made += 1
        assert made < 2000
    refused(answer)
    rental.hold.unlink()
    refused(new_team())
    refused(photos())
    refused(operator.post(f"{draft}evidence/", json={"text": LOG * 2}))
    refused(operator.post(f"{draft}evidence/", files={"file": ("long.log", LOG * 50_000)}))
    refused(operator.post(f"{draft}issue/", json={}, headers={"Idempotency-Key": "issue"}))
    assert readiness() == ("degraded", False)
    for page in ("/inbox/", f"/{draft}", f"/{rental.order}", f"/{run}", "/orders/", "/fleet/", "/staff/"):
        assert browser.get(page).status_code == 200, page
    assert portal.api("outsider").read("me/")  # its token's first use cannot be noted
    assert not portal.customer.read(run)["ended_at"]
    assert files_in(store) == before

    failed = rackproof("backup", small_disk.inside / "backup.zip")
    assert (failed.returncode, "No space left" in failed.stderr) == (2, True), failed.stderr
    assert not list(small_disk.path.glob("backup*"))
    assert rackproof("backup", tmp_path / "elsewhere.zip").returncode == 0
    failed = rackproof("restore", tmp_path / "elsewhere.zip", RACKPROOF_DATA_DIR=str(small_disk.inside / "new"))
    assert (failed.returncode, files_in(small_disk.path / "new")) == (2, set()), failed.stderr

    small_disk.make_room()
    rental.assert_whole(run)
    assert (photos().status_code, new_team().status_code) == (302, 302)
    issued = operator.post(f"{draft}issue/", json={}, headers={"Idempotency-Key": "issue"})
    assert issued.status_code == 201, issued.text
    small_disk.fill(leaving=RESERVE)  # its PDF cannot be kept, and is still given
    assert browser.get(issued.json()["files"]["report.pdf"]).content.startswith(b"%PDF")
    small_disk.make_room()
    until(lambda: readiness() == ("ok", True), "a sound portal")
    assert rackproof("backup", tmp_path / "after.zip").returncode == 0  # so no row lacks its file
    with zipfile.ZipFile(tmp_path / "after.zip") as backup:
        tables = [name for name in backup.namelist() if name.startswith("tables/")]
        rows = {name: [json.loads(line) for line in backup.read(name).splitlines()] for name in tables}
    assert files_in(store) == {"installation", *(row["file"] for name in rows for row in rows[name] if "file" in row)}
    counts = [len(rows[f"tables/{name}"]) for name in ("inspections_photo", "inspections_evidence", "accounts_team")]
    assert counts == [2, 1, 4 + made]


def test_a_postgresql_whose_tables_cannot_grow(provider, rental):
    """Simulated: a trigger raises `disk_full`, PostgreSQL's own error for a table that it cannot extend."""
    run, teams = rental.start_and_hold(), provider.count("accounts_team")
    provider.sql(
        "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';"
        + "".join(
            f"CREATE TRIGGER no_room BEFORE INSERT ON {table} EXECUTE FUNCTION no_room();"
            for table in ("remote_event", "accounts_historyentry")
        )
    )
    try:
        refused(provider.customer.post("teams/", json={"name": "No room"}))
        rental.hold.unlink()
        until(lambda: provider.customer.read(run)["trouble"] == DISK_FULL, "the run to meet the full disk")
    finally:
        provider.sql("DROP FUNCTION no_room CASCADE")
    rental.assert_whole(run)
    assert provider.count("accounts_team") == teams


@pytest.fixture
def store(small_disk, settings):
    settings.MEDIA_ROOT = small_disk.path / "files"
    return settings.MEDIA_ROOT


def test_a_run_and_its_kept_output_wait_for_room(delivered, small_disk, store):  # noqa: F811
    def stored():
        return {str(row.file) for row in Attachment.objects.all()}

    def troubled():
        visit(run["id"])
        return Job.objects.get().trouble

    for name, side in (("a", 16), ("b", 2000)):
        (delivered.workdir / f"{name}.png").write_bytes(noise(side))
    result = [{"name": "Looks", "review": {"files": "*.png"}}]
    version = delivered.version(run='cp *.png "$RACKPROOF_OUTPUT"', result=result)
    run = delivered.post(f"manifests/{version['id']}/runs/")
    small_disk.fill(leaving=RESERVE + MIB)
    for _ in range(12):  # more than the failures that end a job
        assert wait_for(troubled, "the run to meet the full disk") == DISK_FULL
        assert files_in(store) == stored()
    small_disk.make_room()
    run_to_end(run["id"])
    assert (delivered.reread(run)["state"], files_in(store)) == ("finished", stored())
    image = delivered.api(delivered.cast.customer).get(f"/api/v1/runs/{run['id']}/files/b.png")
    assert image.getvalue() == (delivered.workdir / "b.png").read_bytes()

    delivered.decide(run, "checks/result-looks/review", verdict="passed")
    delivered.adopt(run)
    small_disk.fill(leaving=RESERVE + PART + MIB)  # for the first of two parts
    kept_outputs.keep(KeptOutput.objects.get().pk)
    assert KeptOutput.objects.get().detail == "The portal has no copy yet: its disk is full."
    assert files_in(store) == stored()
    small_disk.make_room()
    KeptOutput.objects.update(due_at=timezone.now())
    kept_outputs.keep(KeptOutput.objects.get().pk)
    assert (KeptOutput.objects.get().state, files_in(store)) == ("kept", stored())


def test_a_run_that_waits_for_room_can_be_cancelled(delivered, small_disk, store):  # noqa: F811
    run = delivered.post(f"manifests/{delivered.version(result=[LOOKS_RIGHT])['id']}/runs/")
    small_disk.fill(leaving=RESERVE)
    wait_for(lambda: not visit(run["id"]) and Job.objects.get().trouble == DISK_FULL, "the run to meet the full disk")
    delivered.post(f"runs/{run['id']}/cancel/", status=200, reason="Enough.")
    assert run_to_end(run["id"]).state == "cancelled"


def test_a_file_that_is_cut_short_is_removed(small_disk, store, monkeypatch):
    monkeypatch.setattr(folder, "has_room", lambda *_: True)  # another writer takes it after the look
    small_disk.fill(leaving=MIB)
    with pytest.raises(DiskFull):
        default_storage.save("jobs/large", ContentFile(bytes(2 * MIB)))
    assert files_in(store) == set()


def test_a_sound_array_does_not_fail_for_want_of_room_to_read_it(small_disk, monkeypatch):
    np.save(file := io.BytesIO(), np.asfortranarray(np.ones((300, 300))))
    rule = ArraysRule(files="*")
    monkeypatch.setattr(tempfile, "tempdir", str(small_disk.path))
    small_disk.fill()
    file.seek(0)
    found = measure_files("f", file, None, {**rule.model_dump(), "by_element": rule.by_element})
    assert (found["faults"], "is full" in found["unchecked"]) == ([], True)


@pytest.mark.django_db(transaction=True)
def test_a_decision_that_sqlite_undid_midway_is_not_reported_as_made(api, cast, monkeypatch):
    def overflow(entry):
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA max_page_count = 1")  # or rather, the pages that it has
            cursor.execute("UPDATE accounts_user SET name = zeroblob(%s) WHERE id = %s", [64 * MIB, cast.admin.pk.hex])

    client = api(cast.customer)
    client.raise_request_exception = False
    monkeypatch.setattr(receivers, "store_event", overflow)
    try:
        answer = client.post("/api/v1/teams/", {"name": "Undone"})
    finally:
        connection.cursor().execute("PRAGMA max_page_count = 1073741823")
    assert (answer.status_code, Team.objects.filter(name="Undone").exists()) == (507, False)
