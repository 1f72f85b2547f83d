"""The benchmarks still start, and report honestly. Their figures are never tested."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from bench import report, survey
from bench.__main__ import measure
from bench.figures import QUICK, Figure, confirm
from bench.lab import Lab
from bench.targets import TARGETS, Target
from tests.support.programs import need

ROOT = Path(__file__).parents[2]
MACHINE = {"hardware": {"cores": 2, "cpu": "sample", "memory_gib": 4, "system": "Linux"}, "versions": {}}


@pytest.fixture
def lab():
    with Lab(QUICK) as lab:
        yield lab


@pytest.mark.timeout(1500)
def test_the_benchmarks_start_and_a_quick_run_writes_nothing(system_programs):
    need("initdb"), need("redis-server"), need("sshd")
    written = [ROOT / "docs" / "performance.md", *(ROOT / "bench" / name for name in report.FILES)]
    before = [path.exists() and path.read_bytes() for path in written]
    keys = [key for key in TARGETS if not key.startswith("survey_vs_")]  # Ansible and pyinfra are not installed
    command = [sys.executable, "-m", "bench", "--quick", *(f"--only={key}" for key in keys)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [line.partition(":")[0] for line in done.stdout.splitlines() if not line.startswith(" ")] == keys
    assert [path.exists() and path.read_bytes() for path in written] == before


def test_our_side_of_the_surveys_does_its_work(lab, system_programs):
    seconds, _ = survey.survey(lab)  # it raises unless every host's checks and draft are stored
    assert seconds > 0


@pytest.mark.parametrize(
    "worked, value, outcome", [(True, 1.5, (1.5, True)), (True, 2.5, (2.5, False)), (False, 1.5, (None, False))]
)
def test_failed_work_never_counts_as_fast(lab, worked, value, outcome):
    def work(lab):
        confirm(worked, "The run did not pass.")
        return Figure(value, {"rackproof_s": [value]})

    entry = measure(Target(work, 2), lab)
    assert (entry["value"], entry["holds"]) == outcome


def test_saving_one_key_keeps_the_others_and_rewrites_the_table(lab, tmp_path):
    (tmp_path / "bench").mkdir()
    (tmp_path / "docs").mkdir()
    page = tmp_path / "docs" / "performance.md"
    page.write_text((ROOT / "docs" / "performance.md").read_text())
    for key, value in [("list_growth", 1.1), ("run_vs_ssh", 3.0), ("probe_peak_mb", 90.0), ("run_vs_ssh", 1.5)]:
        target = Target(lambda lab, value=value: Figure(value, {"times_s": [1, 2, 4]}), 2)
        report.save(key, measure(target, lab) | MACHINE, tmp_path)

    results = json.loads((tmp_path / "bench" / "results.json").read_text())
    assert {key: entry["value"] for key, entry in results.items()} == {"run_vs_ssh": 1.5, "list_growth": 1.1}
    assert results["run_vs_ssh"]["raw"] == {"times_s": [1, 2, 4]}
    assert report.samples(results["run_vs_ssh"]) == ["times_s 2 (1 to 4, n=3)"]
    assert "| `run_vs_ssh` | 1.5 | at most 2 | holds |\n" in page.read_text()
    assert "| `probe_peak_mb` | 90 | at most 2 | missed |" in page.read_text()
    assert "## Method" in page.read_text()
