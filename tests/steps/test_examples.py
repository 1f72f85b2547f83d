"""The manual's examples of a container and of a service, run as their pages say."""

import json
import shutil
from pathlib import Path

import pytest

from portal.cli import main
from tests.support.containers import SHELL_ONLY
from tests.support.programs import free_port, need

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.fixture
def example(bench, tmp_path, monkeypatch):
    def copy(name):
        monkeypatch.chdir(shutil.copytree(EXAMPLES / name, tmp_path / name, ignore=shutil.ignore_patterns("exports")))

    return copy


def test_the_container(example, podman, capsys):
    example("container")
    podman("tag", SHELL_ONLY, "docker.io/library/busybox:1.36")  # Debian's BusyBox stands in for the registry's
    assert main(["check", "manifest.yaml", "--json"]) == 0
    Path("first.json").write_text(capsys.readouterr().out)
    assert main(["check", "manifest.yaml", "--json", "--reference", "first.json"]) == 0
    assert json.loads(capsys.readouterr().out)["rollback_check"]["verdict"] == "passed"


def test_the_service(example, system_programs, capsys):
    need("curl")
    example("service")
    manifest, server = Path("manifest.yaml"), Path("serve.py")
    manifest.write_text(manifest.read_text().replace("8431", str(free_port())))

    def checks():
        main(["check", "manifest.yaml", "--json"])
        run = json.loads(capsys.readouterr().out)
        return run, {check["name"]: check for step in run["steps"] for check in step["checks"] if check["required"]}

    run, sound = checks()
    assert sound.pop("Tail latency")["verdict"] in ("passed", "failed")  # how fast this machine is, is not the test
    assert {check["verdict"] for check in sound.values()} == {"passed"}
    assert Path(run["folder"], "requirements.txt").read_text().startswith("# As installed for Python 3")

    source = server.read_text()
    slow = source.replace("        words =", "        time.sleep(next(PAUSES, 0))\n        words =")
    server.write_text(f"import time\nPAUSES = iter([0.3] * 7)\n{slow}")
    assert checks()[1]["Tail latency"]["verdict"] == "failed"

    server.write_text(f'raise SystemExit("No weights.")\n{source}')
    run, broken = checks()
    assert run["verdict"] == "failed" and "No weights." in broken["The service stays up"]["reason"]
