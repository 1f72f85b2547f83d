"""`rackproof backup` and `restore`, on real installations."""

import codecs
import hashlib
import json
import shutil
import zipfile

import psycopg
import pytest
from PIL import Image

from common.errors import BadInput
from portal.backups.archive import INDEX, Backup
from tests.support.installation import Installation, example_on
from tests.support.qualifying import checks_of

pytestmark = pytest.mark.slow

PASSPHRASE = "a sample pass phrase, für backups".encode()

# Between two tables, another connection adds a team with a member.
BACKUP_DURING_WRITES = """
import pathlib, threading
from accounts.actions import create_team
from accounts.models import Team, User
from portal.backups import saving, tables

def lines_of(table, usual=tables.lines_of):
    if table._meta.db_table in ("accounts_team", "accounts_membership"):
        writer = threading.Thread(target=lambda: create_team(actor=User.objects.get(), name="Meanwhile"))
        writer.start()
        writer.join()
    return usual(table)

tables.lines_of = lines_of
rows = saving.back_up(pathlib.Path({path!r}))[0].rows
print(rows["accounts_team"], rows["accounts_membership"], Team.objects.count())
"""


def assert_backup_sees_one_moment(rackproof, folder, **place):
    script = BACKUP_DURING_WRITES.format(path=str(folder / "busy.zip"))
    done = rackproof("manage", "shell", "-v", 0, "-c", f"exec({script!r}, {{}})", **place)
    assert done.stdout.split() == ["0", "0", "2"], done.stderr


def contents(archive):
    """Rows as values, since the two databases order them, and JSON's keys, differently."""
    with zipfile.ZipFile(archive) as opened:
        members = {name: opened.read(name) for name in opened.namelist() if name != INDEX}
    return {
        name: sorted(map(json.loads, data.splitlines()), key=lambda row: str(next(iter(row.values()))))
        if name.startswith("tables/")
        else data
        for name, data in members.items()
    }


def altered(archive, copy, change=lambda members, index: None, *, checksums=True):
    with zipfile.ZipFile(archive) as opened:
        members = {name: opened.read(name) for name in opened.namelist()}
    index = json.loads(members.pop(INDEX))
    change(members, index)
    if checksums:
        index["sha256"] = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
    with zipfile.ZipFile(copy, "w") as opened:
        for name, data in (members | {INDEX: json.dumps(index)}).items():
            opened.writestr(name, data)
    return copy


def test_sqlite_and_a_folder_move_to_postgresql_and_s3(
    embedded, postgres, bucket, openssh, nvml, machine, rackproof, tmp_path
):
    customer, operator = embedded.api("customer"), embedded.api("operator")
    openssh.set_environment(nvml(machine))
    offer, unit, host = embedded.stock(openssh, machine)
    workdir, manifests = example_on(openssh)
    Image.new("RGB", (8, 8), "teal").save(workdir / "frame.png")
    source = manifests["a"].replace("run: simulated", 'run: cp frame.png "$RACKPROOF_OUTPUT" && simulated')
    source = source.replace("\nresult:\n", "\nresult:\n  - {name: Looks right, review: {files: frame.png}}\n")
    order = f"orders/{customer.write('orders/', offer=offer['id'], days=7, preset='custom')['reference']}/"
    operator.write(f"{order}deliver/", host=host["id"], gpus=[gpu["id"] for gpu in unit["gpus"]])
    manifest = customer.write(f"{order}environments/default/manifests/", source=source)

    def reviewed_and_accepted(customer):
        path = f"runs/{customer.write('manifests/' + manifest['id'] + '/runs/')['id']}/"
        assert checks_of(customer.ended(path))["execution-gpus"]["verdict"] == "passed"
        customer.write(f"{path}checks/result-looks-right/review/", verdict="passed", reason="Teal.")
        customer.write(f"{path}accept/", reason="All 100.")
        assert customer.get(f"{path}files/frame.png").content == (workdir / "frame.png").read_bytes()
        return path

    old_run = reviewed_and_accepted(customer)
    embedded.api("approver").write(f"{old_run}adopt/", reason="The first.", tasks=["nightly"])
    record, run = customer.read(f"{old_run}record/"), customer.read(old_run)
    embedded.command("backup", str(tmp_path / "old.zip"))
    embedded.web.stop()
    assert (tmp_path / "old.zip").stat().st_mode & 0o777 == 0o600

    (tmp_path / "new").mkdir()
    with Installation(tmp_path / "new", DATABASE_URL=postgres.new_database(), **bucket) as new:
        assert "Restored" in new.command("restore", str(tmp_path / "old.zip"))
        new.command("backup", str(tmp_path / "new.zip"))
        before = contents(tmp_path / "old.zip")
        assert contents(tmp_path / "new.zip") == before
        assert any(name.startswith("files/jobs/") for name in before)
        with psycopg.connect(new.settings["DATABASE_URL"]) as database:
            for table in ("remote_event", "auth_permission", "django_content_type"):
                sequence = f"pg_get_serial_sequence('{table}', 'id')"
                assert database.execute(f"SELECT nextval({sequence}) > max(id) FROM {table}").fetchone() == (True,)

        web, new.tokens = new.process("web", "serve", "--port", new.port), embedded.tokens
        web.wait_until(lambda: "Rackproof is at" in web.log.read_text(), "the portal")
        customer = new.api("customer")
        assert json.dumps(customer.read(old_run), sort_keys=True).replace(new.url, embedded.url) == json.dumps(
            run, sort_keys=True
        )
        assert customer.read(f"{old_run}record/") == record
        assert customer.get(f"{old_run}files/frame.png").content == (workdir / "frame.png").read_bytes()
        new_run = reviewed_and_accepted(customer)  # needs the old host's key, the owner's grant and the signing key
        [key] = customer.read("signing-keys/")["results"]
        (tmp_path / "key.pem").write_text(key["public_key_pem"])
        for path in (old_run, new_run):
            (tmp_path / "record.json").write_bytes(customer.get(f"{path}record/").content)
            assert rackproof("verify", tmp_path / "record.json", "--key", tmp_path / "key.pem").returncode == 0
        assert not (tmp_path / "new" / "data" / "files").exists()
        assert "synchronous iterators" not in web.log.read_text()

        elsewhere = {"RACKPROOF_DATA_DIR": str(tmp_path / "third")}
        for settings, named in ((new.settings | elsewhere, "DATABASE_URL"), (bucket | elsewhere, "S3_BUCKET")):
            refused = rackproof("restore", tmp_path / "old.zip", **settings)
            assert refused.returncode == 2 and f"{named}) is not empty" in refused.stderr
        assert customer.get(f"{old_run}files/frame.png").status_code == 200


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Of an installation with a job under way."""
    folder = tmp_path_factory.mktemp("backup")
    script = """
from accounts.models import User
from portal.processes.installation import join
from remote.models import Host, Job
join()
User.objects.create_user("customer@example.com")
Job.objects.create(kind="hello", host=Host.objects.create(name="gpu-01", address="127.0.0.1", port=1, login="sample"))
"""
    old = Installation(folder).migrated()
    old.command("manage", "shell", "-c", script)
    old.command("backup", str(folder / "backup.zip"))
    return folder / "backup.zip"


def test_a_damaged_or_foreign_archive_is_refused(archive, tmp_path):
    assert Backup(altered(archive, tmp_path / "sound.zip")).index.rows["accounts_user"] == 1
    whole = archive.read_bytes()
    (tmp_path / "cut.zip").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "flipped.zip").write_bytes(whole[:80] + bytes([whole[80] ^ 1]) + whole[81:])
    zipfile.ZipFile(tmp_path / "other.zip", "w").close()
    changes = {
        "edited": lambda members, index: members.update({"tables/accounts_user": b""}),
        "short": lambda members, index: members.pop("files/installation"),
        "later": lambda members, index: index.update(format=2),
    }
    for name, change in changes.items():
        altered(archive, tmp_path / f"{name}.zip", change, checksums=False)
    altered(archive, tmp_path / "outside.zip", lambda members, index: members.update({"files/../keys/x": b""}))
    causes = {
        "cut": "is damaged",
        "flipped": "is damaged",
        "other": "is not a Rackproof backup",
        "edited": "does not match its checksum",
        "short": "files/installation is missing",
        "later": "a later Rackproof",
        "outside": "not a plain file name",
        "absent": "is not a file",
    }
    for name, cause in causes.items():
        with pytest.raises(BadInput, match=cause):
            Backup(tmp_path / f"{name}.zip")


def test_a_refused_restore_leaves_the_place_empty_for_a_sound_one(archive, postgres, rackproof, tmp_path):
    place = {"DATABASE_URL": postgres.new_database()}

    def too_long(members, index):  # SQLite keeps such a value; PostgreSQL does not
        members["tables/accounts_user"] = members["tables/accounts_user"].replace(b"customer", b"c" * 300)

    faults = {
        "a later Rackproof": lambda members, index: index["migrations"].append(["accounts", "9999_later"]),
        "refuses a row of accounts_user": too_long,
    }
    for cause, change in faults.items():
        refused = rackproof("restore", altered(archive, tmp_path / "faulty.zip", change), **place)
        assert refused.returncode == 2 and cause in refused.stderr, refused.stderr
        assert [path for path in (tmp_path / "data").rglob("*") if path.is_file()] == []
    assert "Cancelled 1 unfinished job." in rackproof("restore", archive, **place).stdout
    assert "is not empty" in rackproof("restore", archive, **place).stderr
    assert_backup_sees_one_moment(rackproof, tmp_path, **place)


def test_an_earlier_version_is_restored_and_brought_up_to_date(archive, rackproof, tmp_path):
    def earlier(members, index):
        index["migrations"].remove(["portal", "0001_initial"])
        del index["rows"]["portal_fingerprint"], members["tables/portal_fingerprint"]

    restored = rackproof("restore", altered(archive, tmp_path / "earlier.zip", earlier), "--resume-jobs")
    assert restored.returncode == 0, restored.stderr
    assert rackproof("backup", tmp_path / "again.zip").returncode == 0
    assert contents(tmp_path / "again.zip") == contents(archive) | {"tables/portal_fingerprint": []}
    assert_backup_sees_one_moment(rackproof, tmp_path)


@pytest.fixture(scope="module")
def encrypted(archive):
    (archive.parent / "passphrase").write_bytes(PASSPHRASE + b"\n")
    path, option = archive.with_name("encrypted.zip"), f"--passphrase-file={archive.parent}/passphrase"
    assert "is encrypted" in Installation(archive.parent).command("backup", str(path), option)
    return path


def test_an_encrypted_backup_restores_only_whole_and_with_its_passphrase(archive, encrypted, rackproof, tmp_path):
    def restore(path, passphrase):
        (tmp_path / "passphrase").write_bytes(passphrase or b"")
        return rackproof(
            "restore", path, "--resume-jobs", *[f"--passphrase-file={tmp_path}/passphrase"] * bool(passphrase)
        )

    with zipfile.ZipFile(encrypted) as opened:
        assert {(member.flag_bits & 1, member.compress_type) for member in opened.infolist()} == {(1, 99)}  # AES
    (tmp_path / "cut.zip").write_bytes(encrypted.read_bytes()[:-30])
    for path, passphrase, cause in (
        (encrypted, None, "is encrypted. Give its passphrase"),
        (encrypted, b"\n", "is empty"),
        (encrypted, b"another", "is not the passphrase"),
        (tmp_path / "cut.zip", PASSPHRASE, "is damaged"),
        (archive, PASSPHRASE, "is not encrypted"),
    ):
        refused = restore(path, passphrase)
        assert (refused.returncode, cause in refused.stderr) == (2, True), refused.stderr
        assert not (tmp_path / "data").exists()
    restored = restore(encrypted, codecs.BOM_UTF8 + PASSPHRASE + b"\r\n")  # as Notepad saves it
    assert restored.returncode == 0, restored.stderr
    assert rackproof("backup", tmp_path / "again.zip").returncode == 0
    assert contents(tmp_path / "again.zip") == contents(archive)


def test_a_changed_byte_of_an_encrypted_backup_is_refused_or_does_not_matter(encrypted, tmp_path):
    whole, sound = encrypted.read_bytes(), Backup(encrypted, PASSPHRASE)
    refusals = 0
    for at in (*range(0, 160, 3), *range(len(whole) - 160, len(whole), 3)):  # the keys, and the end of the directory
        (tmp_path / "changed.zip").write_bytes(whole[:at] + bytes([whole[at] ^ 0x81]) + whole[at + 1 :])
        try:
            changed = Backup(tmp_path / "changed.zip", PASSPHRASE)
        except BadInput:
            refusals += 1
        else:
            assert (changed.keys, changed.index) == (sound.keys, sound.index)
    assert refusals > 50


def test_a_backup_takes_no_weak_passphrase(archive, rackproof, tmp_path):
    (tmp_path / "weak").write_text("hunter2\n")
    for name, cause in (("weak", "20 or more"), ("absent", "cannot be read")):
        options = ("--data-dir", archive.parent / "data", "--passphrase-file", tmp_path / name)
        assert cause in rackproof("backup", tmp_path / "new.zip", *options).stderr
    assert not list(tmp_path.glob("new*"))


def test_a_backup_overwrites_nothing_and_needs_an_installation(archive, rackproof, tmp_path):
    assert "holds no installation" in rackproof("backup", tmp_path / "new.zip").stderr
    assert "exists" in rackproof("backup", archive, "--data-dir", archive.parent / "data").stderr
    assert list(tmp_path.iterdir()) == []


def test_a_restore_into_an_open_folder_is_private(archive, rackproof, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data").chmod(0o755)
    assert rackproof("restore", archive).returncode == 0
    modes = {path.name: path.stat().st_mode & 0o077 for path in (tmp_path / "data").rglob("*")}
    assert "rackproof.sqlite3" in modes and not any(modes.values()), modes


def test_a_backup_names_a_file_that_the_store_has_lost(archive, rackproof, tmp_path):
    shutil.copytree(archive.parent / "data", tmp_path / "data")
    script = "from remote.models import *; Attachment.objects.create(job=Job.objects.get(), size=1, file='jobs/lost')"
    made = rackproof("manage", "shell", "-c", script)
    assert made.returncode == 0, made.stderr
    done = rackproof("backup", tmp_path / "short.zip")
    assert (done.returncode, done.stderr) == (1, "The file store has lost 1 file: jobs/lost.\n")
    assert Backup(tmp_path / "short.zip").index.rows["remote_attachment"] == 1


def test_another_secret_key_is_refused_until_it_is_accepted(archive, rackproof, tmp_path):
    shutil.copytree(archive.parent / "data", tmp_path / "data")
    new = {"RACKPROOF_SECRET_KEY": hashlib.sha256(b"sample").hexdigest()}
    assert "RACKPROOF_SECRET_KEY is not the key" in rackproof("backup", tmp_path / "new.zip", **new).stderr
    assert rackproof("manage", "accept_settings", **new).stdout.startswith("Accepted another RACKPROOF_SECRET_KEY. ")
    assert rackproof("backup", tmp_path / "new.zip", **new).returncode == 0
    assert "is not the key" in rackproof("backup", tmp_path / "old.zip").stderr
