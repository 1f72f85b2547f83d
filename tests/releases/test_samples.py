"""Every release opens, whole, what each earlier release stored. If this fails, change the code and not the sample."""

import json
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest
from django.db.migrations.loader import MigrationLoader

from tests.releases import SAMPLES
from tests.support.portal import RACKPROOF, clean_environment
from tests.support.qualifying import checks_of

ROOT = Path(__file__).parents[2]
LATER_MIGRATION = """
from django.db import migrations, models

def fill(apps, schema_editor):
    apps.get_model("orders", "Order").objects.update(later=models.F("code"))

class Migration(migrations.Migration):
    dependencies = {dependencies}
    operations = [migrations.AddField("order", "later", models.TextField(default="")), migrations.RunPython(fill)]
"""


@pytest.fixture(params=sorted(SAMPLES.iterdir()), ids=lambda folder: folder.name)
def sample(request):
    return request.param


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.system)])
def place(request, tmp_path):
    """The settings of an empty installation."""
    settings = {"RACKPROOF_DATA_DIR": str(tmp_path / "data")}
    if request.param == "postgresql":
        settings["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    return settings


def run(*command, status=0, cwd=ROOT, **settings):
    done = subprocess.run(command, cwd=cwd, env=clean_environment(**settings), capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_this_release_has_a_sample():
    assert (SAMPLES / version("rackproof")).is_dir(), "Run `make release-sample`, and commit what it writes."


@pytest.mark.slow
def test_a_backup_is_restored_migrated_and_read_whole(sample, place):
    run(*RACKPROOF, "restore", sample / "backup.zip", **place)
    run(*RACKPROOF, "manage", "migrate", "--check", **place)
    assert run(sys.executable, "-m", "tests.releases.reading", sample, **place).startswith("Read ")


@pytest.mark.slow
def test_a_later_migration_sees_the_restored_rows(sample, place, tmp_path):
    """The later release is a copy of `orders` with one more migration, in the folder that Python searches first."""
    later = shutil.copytree(ROOT / "orders", tmp_path / "later" / "orders")
    dependencies = MigrationLoader(None).graph.leaf_nodes("orders")
    (later / "migrations" / "9999_later.py").write_text(LATER_MIGRATION.format(dependencies=dependencies))
    run(*RACKPROOF, "restore", sample / "backup.zip", cwd=later.parent, **place)
    run(*RACKPROOF, "backup", tmp_path / "later.zip", cwd=later.parent, **place)
    with zipfile.ZipFile(tmp_path / "later.zip") as archive:
        orders = [json.loads(line) for line in archive.read("tables/orders_order").splitlines()]
    assert orders and [order["later"] for order in orders] == [order["code"] for order in orders]


@pytest.mark.parametrize("name", ["record.json", "report.json"])
def test_a_signed_record_verifies(sample, name):
    assert run(*RACKPROOF, "verify", sample / name, "--key", sample / "key.pem").startswith("Genuine.")


@pytest.mark.parametrize("total, status, verdict", [(6, 0, "passed"), (7, 1, "failed")])
@pytest.mark.slow
def test_a_saved_run_serves_as_a_reference(sample, tmp_path, total, status, verdict):
    manifest = tmp_path / "manifest.yaml"
    manifest.write_text((sample / "manifest.yaml").read_text().replace('"total":6', f'"total":{total}'))
    command = [*RACKPROOF, "check", manifest, "--json", "--reference", sample / "run.json"]
    found = json.loads(run(*command, status=status, RACKPROOF_HOME=str(tmp_path / "home")))
    assert found["reference_run"] == json.loads((sample / "run.json").read_text())["id"]
    checks = checks_of(found)
    assert (checks["result-same-files"]["verdict"], checks["result-same-total"]["verdict"]) == ("passed", verdict)
