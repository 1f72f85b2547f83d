"""Rackproof as people install it: outside the checkout, with nothing but its declared dependencies."""

import html
import json
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.support import portal
from tests.support.programs import need
from tests.support.rentals import SAMPLE_OFFER

pytestmark = [pytest.mark.system, pytest.mark.timeout(1800)]

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
EXAMPLE = "docs/examples/preprocess/"
LEFTOVERS = ["inputs/001/leftover.csv", "exports/leftover/metrics.json", "checkpoints/leftover.json", "leftover.json"]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def installed_demo(folder):
    demo = portal.Demo(folder)
    try:
        demo.wait_until((demo.folder / "demo.json").exists, "the demo", 900)  # it compiles all that it imports
        yield demo.ready()
    finally:
        demo.stop()


@pytest.fixture(scope="module")
def sources():
    listed = run(need("git"), "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, sources):
    """Built from a copy of the working tree in which someone has tried the example."""
    copy, built = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("dist")
    for name in [*sources, *(EXAMPLE + name for name in LEFTOVERS)]:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        if name in sources:
            shutil.copy(ROOT / name, copy / name)
        else:
            (copy / name).write_text("{}")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", built, copy)
    shutil.rmtree(copy)
    [wheel] = built.glob("rackproof-*.whl")
    return wheel


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    yield folder
    shutil.rmtree(folder)


def test_the_wheel_has_every_file_and_no_leftover(wheel, sources):
    packages = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert set(packages) == {path.parent.name for path in ROOT.glob("*/__init__.py")} - {"tests", "bench"}
    places = {f"{name}/": f"{name}/" for name in packages}
    places |= {"templates/": "portal/templates/", EXAMPLE: "portal/demo/preprocess/"}
    wanted = {
        place + name.removeprefix(folder)
        for name in sources
        for folder, place in places.items()
        if name.startswith(folder) and not name.endswith(".gitignore")
    }
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_demo_does_the_main_job(request, source, venv, tmp_path, monkeypatch):
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin" / "python"]
    wanted = request.getfixturevalue("wheel") if source == "wheel" else f"git+{ROOT.as_uri()}"
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(*pip, "uninstall", "--yes", "rackproof")  # the dependencies stay for the second source
    run(*pip, "install", "--no-compile", "--constraint", ROOT / "requirements.txt", wanted)

    # Neither the checkout nor its tools are within reach.
    monkeypatch.setenv("PATH", f"{venv / 'bin'}:/usr/local/bin:/usr/bin:/bin")
    monkeypatch.setattr(portal, "RACKPROOF", [str(venv / "bin" / "rackproof")])
    look = "import importlib.util as i, portal; assert not i.find_spec('pytest'); print(portal.__path__[0])"
    installed = Path(run(venv / "bin" / "python", "-c", look).strip())
    assert installed.is_relative_to(venv)
    assert run("rackproof", "--version") == f"rackproof {PROJECT['project']['version']}\n"
    every_command = "import importlib, portal.cli as c\nfor where, _ in c.COMMANDS.values():\n"
    run("python", "-c", every_command + " importlib.import_module('portal.commands.' + where.split('.')[0])")

    with installed_demo(tmp_path) as demo, demo.api("customer") as customer, demo.api("operator") as operator:
        order = demo.info["story_order"]
        settings = {"RACKPROOF_URL": demo.url, "RACKPROOF_TOKEN": demo.info["tokens"]["customer"]}
        environment = portal.clean_environment(RACKPROOF_ORDER=order, **settings)

        def client(*arguments):
            return run("rackproof", *arguments, env=environment)

        # The probe and the example: the demo has run A, B and C over SSH.
        third, second, first = json.loads(client("runs", "--json"))
        assert [each["verdict"] for each in (first, second, third)] == ["passed", "failed", "passed"]
        assert "99 of 100 results; 057 is missing" in customer.get(f"runs/{second['id']}/").text
        assert client("reference", "nightly preprocessing") == "1\n"

        client("record", first["id"], "--output", "record.json")
        client("signing-key", "--output", "key.pem")
        assert client("verify", "record.json", "--key", "key.pem").startswith("Genuine.")
        report = customer.read(f"orders/{order}/report/")["reference"]
        client("record", first["id"], "--output", "record.pdf")
        assert Path("record.pdf").read_bytes().startswith(b"%PDF")
        assert customer.get(f"reports/{report}/files/report.pdf").content.startswith(b"%PDF")

        offer = operator.write("offers/", **SAMPLE_OFFER | {"name": "For the starters"})
        operator.write("units/", offer=offer["id"], name="starters", gpus=[{}] * 8)
        starters = set()
        for preset in ("ubuntu", "pytorch", "blender", "custom"):
            new = customer.write("orders/", offer=offer["id"], days=3, preset=preset)["reference"]
            starters.add(customer.read(f"orders/{new}/environments/default/draft/")["source"])
        assert [("format: 1" in text) for text in starters] == [True] * 4

        pages = ["/api/", f"/orders/{order}/", f"/runs/{second['id']}/", f"/runs/{first['id']}/record/"]
        with httpx.Client(base_url=demo.url, follow_redirects=True, trust_env=False, timeout=60) as browser:
            browser.get(demo.info["sign_in"]["customer"]).raise_for_status()
            texts = [browser.get(page).raise_for_status().text for page in [*pages, f"/reports/{report}/"]]
            assert "057 is missing" in texts[2]
            files = {html.unescape(name) for text in texts for name in re.findall(r'"(/static/[^"]+)"', text)}
            assert {Path(name.split("?")[0]).suffix for name in files} >= {".css", ".js"}
            assert [name for name in files if browser.get(name).status_code != 200] == []
    assert "Traceback" not in demo.log.read_text()

    shutil.copytree(installed / "demo" / "preprocess", "example")
    run("rackproof", "check", "example/a.yaml", env=portal.clean_environment(RACKPROOF_HOME=str(tmp_path / "home")))
