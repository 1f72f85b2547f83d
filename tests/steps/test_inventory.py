import platform
import sys
import zipfile
from importlib import metadata

import pytest

from acceptance.steps import plan
from remote.probe import packages


def test_dependencies_are_those_of_the_activated_environment(bench):
    bench.install("NumPy", "1.26.4", "venv")
    bench.install("numpy", "2.0.0")  # shadowed
    bench.install("Pillow_HEIF", "1.1")
    bench.install("torch", "2.1.0")
    bench.install("torch", "2.2.0")
    bench.install("scipy", "1.11.4")
    bench.write("conda/conda-meta/ffmpeg-6.1.1-gpl_h1_0.json", "{}")
    bench.write("conda/conda-meta/numpy-1.20.0-py311_0.json", "{}")
    run = bench.run(
        "inventory",
        activate='export PYTHONPATH="$PWD/venv:$PYTHONPATH" CONDA_PREFIX="$PWD/conda"',
        dependencies={"numpy": "1.26", "ffmpeg": ">=6", "scipy": "1.1", "torch": "2.1", "absent": None},
    )
    assert run.ended("Package numpy", "passed", "1.26.4")
    assert run.ended("Package ffmpeg", "passed", "6.1.1")
    assert run.ended("Package scipy", "failed", "scipy is 1.11.4, not 1.1.")
    assert run.ended("Package torch", "failed", "more than once")
    assert run.ended("Package absent", "failed", "absent is not installed.")
    assert plan.observed(run.done)["package:pillow-heif"] == "1.1"


def test_packages_of_the_wrong_environment_pass_nothing(bench):
    bench.install("numpy", "1.26.4")
    run = bench.run("inventory", activate="source absent", dependencies={"numpy": "1.26"}, system={"python": "3"})
    assert run.ended("inventory-environment", "failed", "absent")
    assert run.ended("Package numpy", "not_checked", "activate")
    assert run.ended("inventory-python", "not_checked", "activate")


def test_the_system_is_compared_by_whole_parts(bench):
    release = platform.freedesktop_os_release()
    name = release["PRETTY_NAME"].split()[0]
    sound = bench.run("inventory", system={"os": name, "python": platform.python_version()})
    assert sound.done["inventory"].verdict == "passed"
    wrong = bench.run("inventory", system={"os": f"{name} 1", "python": "3.1", "rocm": "99"})
    assert wrong.ended("inventory-os", "failed", release["PRETTY_NAME"])
    assert wrong.ended("inventory-python", "failed", "not 3.1.")
    assert wrong.check("inventory-rocm").verdict != "passed"


@pytest.mark.parametrize(
    "version, command, verdict",
    [
        ("B", "echo preprocess B", "passed"),
        ("B", "echo preprocess vB", "passed"),
        ("B", "echo Build 7", "failed"),
        ("B", "echo DevB", "failed"),
        ("B", "echo preprocess B; exit 3", "failed"),
        ("4.2", "echo Blender v4.2.1 >&2", "passed"),
        ("4.2", "echo 14.2 4.20 1.4.2", "failed"),
        ("4.2", "true", "failed"),
    ],
)
def test_the_version_command_must_name_the_version(bench, version, command, verdict):
    run = bench.run("inventory", application={"name": "copy", "version": version, "version_command": command})
    assert run.ended("inventory-application-version", verdict)


def test_an_edit_under_the_references_version_shows(bench):
    def inventory(version, reference=None, files="*.py"):
        application = {"name": "copy", "version": version, "files": files}
        return bench.run("inventory", application=application, reference=reference)

    bench.write("main.py", "one")
    reference = inventory("A").adopted()
    assert inventory("A", reference).ended("Application files", "passed")
    bench.write("main.py", "two")
    assert inventory("A", reference).ended("Application files", "needs_review", "main.py is changed")
    assert inventory("A", reference, "m*").ended("Application files", "needs_review", "main.py is changed")
    assert inventory("B", reference).ended("Application files", "passed")
    assert inventory("B", files=["*.py", "*.sh"]).ended("Application files", "failed", "No file matches *.sh.")


def test_a_missing_item_waits_for_its_owner(bench):
    run = bench.run("inventory", missing=[{"item": "licence server", "owner": "ops@example.com"}])
    assert run.ended("inventory-missing-licence-server", "needs_review")
    assert run.check("inventory-missing-licence-server").owner == "ops@example.com"


def test_a_survey_needs_no_workdir(bench):
    run = bench.run("scope", "inventory", workdir=str(bench.folder / "not yet"))
    assert plan.observed(run.done)["python"] == platform.python_version()
    assert not any(finding.required for finding in run.done["inventory"].findings)


def test_every_layout_of_a_package_reads_as_importlib_reads_it(tmp_path):
    def head(name):
        return f"Metadata-Version: 2.1\r\nVersion: 1.{len(name)}\r\nName: {name}\r\n\r\nName: in the README\r\n"

    layouts = {
        "site/wheel-1.dist-info/METADATA": "wheel",
        "site/Folder.EGG-INFO/PKG-INFO": "folder",
        "site/single_file.egg-info": "single_file",
        "unpacked.egg/EGG-INFO/PKG-INFO": "unpacked",
    }
    for path, name in layouts.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(head(name))
    with zipfile.ZipFile(tmp_path / "zipped.egg", "w") as archive:
        archive.writestr("EGG-INFO/PKG-INFO", head("in_an_archive"))
    paths = [str(tmp_path / name) for name in ("site", "unpacked.egg", "zipped.egg", "absent")] + sys.path
    expected = {(found.name, found.version) for found in metadata.distributions(path=paths)}
    assert {name for name, _ in expected} > {*layouts.values(), "in_an_archive", "pytest"}
    assert {(found["name"], found["version"]) for found in packages.of_python(paths)} == expected


def test_a_missing_package_names_the_python_that_lacks_it(bench):
    python = bench.write("other/python3", f'#!/bin/sh\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    where = f"The Python here is {python} ({platform.python_version()})."
    activate = 'export PATH="$PWD/other:$PATH"'
    declared = bench.run("inventory", activate=activate, dependencies={"absent": None})
    assert declared.ended("Package absent", "failed", where)
    imported = bench.run(activate=activate, execution={"run": "python3 -c 'import absent'", "gpus": 0})
    assert imported.ended("The workload finishes", "failed", f"No module named 'absent'. {where}")
