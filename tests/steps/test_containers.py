"""Manifests with a `container`, on real Podman."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from remote.probe import containers, processes
from remote.probe.journal import StepFolder
from tests.steps.conftest import Ran
from tests.support.containers import SHELL_ONLY, WITH_PYTHON
from tests.support.programs import free_port, wait_for

TOKEN = "sample-token-0123456789"


def test_everything_runs_inside_and_the_inventory_is_the_images(bench, podman, monkeypatch, tmp_path):
    monkeypatch.setenv("TOKEN", TOKEN)
    monkeypatch.setenv("OF_THE_HOST", "leaked")
    bench.install("built", "2.0")
    data = tmp_path / "data, and: more"
    data.mkdir()
    (data / "001").write_text("outside\n")
    line = f'echo "$FROM_IMAGE $ACTIVE $LINES ${{OF_THE_HOST-}}$OPTION ${{#TOKEN}} $(cat built "{data}/001")"'
    run = bench.run(
        container={"image": WITH_PYTHON, "options": "--env OPTION=given"},
        setup={"run": "echo $FROM_IMAGE > new && mv new built"},
        rollback={"state": bench.write("built", "").name},
        activate="echo >> activations; export ACTIVE=$(cat built) PYTHONPATH=site",
        env={"LINES": "a\nb 'c'", "PATH": "/bin:/usr/bin"},
        secrets="TOKEN",
        system={"os": "Tiny Linux 1", "python": "3"},
        dependencies={"inner": "1.5", "built": "2.0"},
        loading={"inputs": f"{data}/*"},
        run=f'{line} > "$RACKPROOF_OUTPUT/001.txt"; ! touch "{data}/new"',
        result=[{"name": "Inside", "command": {"run": 'test "$FROM_IMAGE" -a -s "$RACKPROOF_OUTPUT/001.txt"'}}],
        export={"to": str(tmp_path / "share"), "verify": 'test "$FROM_IMAGE" -a -s "$RACKPROOF_RETRIEVE/001.txt"'},
    )
    assert run.verdict == "passed", [one for step in run.done.values() for one in step.findings if one.reason]
    assert (run.folder / "output/001.txt").read_text() == f"yes yes a\nb 'c' given {len(TOKEN)} yes\noutside\n"
    assert run.done["inventory"].facts["packages"] == {"built": "2.0", "inner": "1.5"}
    assert (bench.workdir / "activations").read_text() == "\n"
    assert not any(TOKEN.encode() in path.read_bytes() for path in run.folder.rglob("*") if path.is_file())


def test_an_image_with_no_python_runs_and_a_moved_tag_shows(bench, podman):
    name = "localhost/moving:latest"
    sections = {"container": {"image": name, "engine": "podman"}, "rollback": {"resume": "true"}}
    first = podman.make_image(name)
    reference = bench.run(**sections)
    assert reference.verdict == "passed" and reference.ended("setup-image", "passed", first)
    assert "python" not in reference.done["inventory"].facts["system"]

    second = podman.make_image(name, system="Tiny Linux 2")
    compare = {"name": "Same", "command": {"run": 'diff -r "$RACKPROOF_OUTPUT" "$RACKPROOF_REFERENCE_OUTPUT"'}}
    run = bench.run(reference=reference.adopted(), result=[compare], **sections)
    assert run.ended("setup-image", "needs_review", "The tag has moved") and run.ended("Same", "passed")
    assert run.ended("rollback-image-kept", "failed", f"is now {second}")
    changed = {row.item: (row.before, row.after) for row in run.change_record().changed}
    assert changed["Image digest"] == (first, second) and "Operating system" not in changed


@pytest.mark.parametrize(
    "container, reason",
    [
        ({"image": "127.0.0.1:{port}/absent:1"}, "not on this host, and podman could not pull it"),
        ({"image": SHELL_ONLY, "options": ["--no-such-option"]}, "unknown flag: --no-such-option"),
        ({"image": SHELL_ONLY, "engine": "docker"}, "cannot be run. docker "),
    ],
)
def test_a_container_that_cannot_run_fails_with_the_cause(bench, podman, container, reason):
    run = bench.run(container=container | {"image": container["image"].format(port=free_port())})
    assert run.ended("setup-image", "failed", reason) and run.verdict == "failed"
    assert run.ended("execution-finished", "not_checked", "Skipped")


def test_gpus_that_the_engine_cannot_pass_fail_before_the_workload(bench, podman, tmp_path):
    (tmp_path / "bin/nvidia-smi").write_text("#!/bin/sh\nexit 9\n")
    (tmp_path / "bin/nvidia-smi").chmod(0o755)
    run = bench.run("setup", container={"image": SHELL_ONLY}, execution={"run": "true", "gpus": 1})
    assert run.ended("setup-image", "failed", "nvidia.com/gpu=all")


@pytest.mark.parametrize(
    "engine, vendor, stated, added",
    [
        ("docker", "nvidia", [], ["--gpus=all"]),
        ("podman", "nvidia", ["--shm-size=8g"], ["--device=nvidia.com/gpu=all"]),
        ("docker", "amd", [], ["--device=/dev/kfd", "--device=/dev/dri"]),
        ("podman", "amd", [], ["--device=/dev/kfd", "--device=/dev/dri", "--group-add=keep-groups"]),
        ("docker", "nvidia", ["--gpus", "device=0"], []),
        ("podman", "nvidia", ["--device", "nvidia.com/gpu=1"], []),
        ("docker", "", [], []),
    ],
)
def test_each_vendors_device_options(engine, vendor, stated, added):
    assert containers.device_options(engine, vendor, stated) == added


def test_a_workload_past_its_time_loses_its_container(bench, podman):
    execution = {"run": "trap '' TERM; sleep 600", "gpus": 0, "timeout": "1s"}
    run = bench.run("execution", container={"image": SHELL_ONLY}, execution=execution)
    assert run.ended("execution-finished", "failed", "time limit")


@pytest.mark.parametrize("how, state", [("cancel", "cancelled"), ("kill", "interrupted")])
def test_a_stopped_run_leaves_no_container(bench, podman, how, state):
    workload = "trap '' TERM; echo working; sleep 600"
    run = Ran(bench.source(container={"image": SHELL_ONLY}, run=workload), bench.folder)

    def stop(step, kind, data):
        if step == "execution" and "working" in data.get("text", ""):
            assert len(podman.containers()) == 1
            if how == "cancel":
                raise KeyboardInterrupt
            folder = StepFolder(run.folder.parent.parent, run.context.run_id, step)
            [supervisor] = [pid for pid in processes.table() if _holds(pid, folder.journal, folder.reserve)]
            os.kill(supervisor, signal.SIGKILL)

    run.complete(stop)
    assert run.state == state
    wait_for(lambda: not podman.containers(), "the container to go", seconds=10)


def _holds(pid, *paths):
    """Only this step's supervisor keeps both of its files open."""
    with suppress(OSError):
        return set(map(str, paths)) <= {os.readlink(link) for link in Path(f"/proc/{pid}/fd").iterdir()}


def test_a_service_and_its_load_share_the_container(bench, podman):
    fetch = "wget -qO- http://127.0.0.1:8000/001/data"
    run = bench.run(
        "execution",
        container={"image": SHELL_ONLY},
        service={"start": "httpd -f -p 127.0.0.1:8000 -h inputs", "ready": fetch},
        run=f'{fetch} > "$RACKPROOF_OUTPUT/001.txt"',
    )
    assert run.ended("execution-service", "passed") and (run.folder / "output/001.txt").read_text() == "reading 001\n"


def test_what_one_repeat_leaves_running_cannot_write_the_next_ones_output(bench, podman):
    writer = 'while sleep 0.05; do echo > "$RACKPROOF_OUTPUT/late"; done'
    workload = f"if [ -e started ]; then sleep 0.3; else touch started; ({writer}) >/dev/null 2>&1 & fi"
    run = bench.run("execution", container={"image": SHELL_ONLY}, execution={"run": workload, "gpus": 0, "repeat": 2})
    assert run.ended("execution-finished", "passed") and not (run.folder / "output/late").exists()


def test_a_set_up_that_installs_into_the_container_is_told_so(bench, podman):
    log = []
    setup = {"run": "mkdir -p /usr/lib/python3/dist-packages/lost-1.0.dist-info"}
    run = Ran(bench.source(container={"image": SHELL_ONLY}, setup=setup, run="true"), bench.folder)
    run.complete(lambda step, kind, data: log.append(data.get("text", "")))
    assert "installed packages into the container itself" in "".join(log)
