"""`rackproof init`, on real repositories."""

import json
import subprocess
from pathlib import Path

import pytest

from acceptance.manifest import load_manifest
from acceptance.manifest.dockerfiles import last_stage
from tests.support.programs import need

SCRIPT = """import argparse, pathlib
parser = argparse.ArgumentParser()
parser.add_argument("--output-dir", type=pathlib.Path)
if __name__ == "__main__":
    (parser.parse_args().output_dir / "sum.txt").write_text(pathlib.Path("data/a").read_text())
"""
UV_LOCK = (Path(__file__).parents[1] / "fields/invented/read-uv-lock/uv.lock").read_text()


def git(*arguments):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.run([need("git"), *who, *arguments], check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def repository(system_programs, tmp_path, monkeypatch):
    def make(files, remote=None):
        for name, content in files.items():
            (path := tmp_path / "my job" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        monkeypatch.chdir(tmp_path / "my job")
        for arguments in (["init"], ["add", "."], ["commit", "-m", "First"]):
            git(*arguments)
        if remote:
            git("remote", "add", "origin", remote)

    return make


def drafted(rackproof, *arguments):
    done = rackproof("init", "--output", "-", *arguments)
    assert done.code == 0, done.err
    return load_manifest(done.out), done.err


@pytest.mark.slow
def test_the_draft_runs_as_it_is(repository, rackproof, monkeypatch, tmp_path):
    repository({"count.py": SCRIPT, "helpers.py": "", "data/a": "1"})
    monkeypatch.setenv("HOME", str(tmp_path))
    assert rackproof("init").code == 0
    first = rackproof("check", "rackproof.yaml", "--json").out
    (tmp_path / "first.json").write_text(first)
    checks = [check for step in json.loads(first)["steps"] for check in step["checks"] if check["required"]]
    assert [check["name"] for check in checks if check["verdict"] != "passed"] == ["Same results"]
    assert rackproof("check", "rackproof.yaml", "--reference", tmp_path / "first.json").code == 0

    Path("rackproof.yaml").write_text("mine")
    assert (rackproof("init").code, Path("rackproof.yaml").read_text()) == (2, "mine")


@pytest.mark.parametrize(
    "name, content, setup, lock",
    [
        ("uv.lock", UV_LOCK, "uv sync --frozen", "uv.lock"),
        ("requirements.txt", "torch==2.6.0\r\n".encode("utf-16"), "install -r requirements.txt", "requirements.txt"),
        ("requirements.txt", "-r base.txt\n", "install -r requirements.txt", None),
        ("environment.yml", "dependencies:\n  - numpy=1.26.4\n", "--file environment.yml", "environment.yml"),
        ("poetry.lock", '[[package]]\nname = "a"\nversion = "1"\n[metadata]\n', "poetry install", "poetry.lock"),
        ("pyproject.toml", '[project]\nname = "embed"\n', "pip install .", None),
    ],
)
def test_each_way_to_install_is_drafted(repository, rackproof, name, content, setup, lock):
    repository({f"jobs/one/{name}": content, "jobs/one/main.py": ""}, "git@example.com:acme/embed.git")
    manifest, notes = drafted(rackproof, "jobs/one")
    assert (manifest.source.git, manifest.source.commit) == ("git@example.com:acme/embed.git", git("rev-parse", "HEAD"))
    assert (manifest.workdir, manifest.lock, manifest.setup.run.endswith(setup)) == ("jobs/one", lock, True)
    assert manifest.execution.run == 'python3 main.py "$RACKPROOF_OUTPUT"'
    assert "Push it" in notes


@pytest.mark.parametrize("login", ["someone:made-up-word@", "made-up-word@"])
def test_a_remotes_login_and_uncommitted_files_stay_out(repository, rackproof, login):
    repository({"main.py": ""}, f"https://{login}example.com/acme/embed.git")
    Path("requirements.txt").write_text("torch\n")
    manifest, notes = drafted(rackproof)
    assert (manifest.source.git, manifest.setup) == ("https://example.com/acme/embed.git", None)
    assert ("not committed" in notes, "made-up-word" in notes) == (True, False)


def test_a_dockerfile_gives_the_image_and_the_command(repository, rackproof):
    dockerfile = (
        'FROM pytorch/pytorch:2.6.0\nWORKDIR /app\nCMD ["python", "/app/a.py", "--output-dir", "/out", "a: #b"]'
    )
    repository({"Dockerfile": dockerfile, "a.py": SCRIPT, "requirements.txt": "numpy==2.2.6"})
    manifest, _ = drafted(rackproof)
    assert (manifest.container.image, manifest.execution.gpus) == ("pytorch/pytorch:2.6.0", 1)
    assert manifest.execution.run == "python ./a.py --output-dir \"$RACKPROOF_OUTPUT\" 'a: #b'"
    assert "--system-site-packages" in manifest.setup.run


@pytest.mark.parametrize(
    "text, image, command",
    [
        ("ARG V=3.12\r\nfrom --platform=$P python:${V}-slim AS Base\r\nFROM base\r\n", "python:3.12-slim", ""),
        ('FROM a AS build\nCMD make\nFROM b\nENTRYPOINT ["run"]\nCMD --fast \\\n# why\n -x', "b", "run --fast   -x"),
        ("FROM a\nRUN python <<EOF\nfrom os import path\nEOF\n", "a", ""),
        ("ARG BASE\nFROM $BASE", "$BASE", ""),
        ("", "", ""),
    ],
)
def test_a_dockerfiles_last_stage(text, image, command):
    assert (last_stage(text).image, last_stage(text).command) == (image, command)


def test_a_folder_outside_git_is_used_where_it_is(rackproof, tmp_path):
    manifest, notes = drafted(rackproof, tmp_path, "--run", "make: all", "--gpus", "2")
    assert (manifest.source, manifest.workdir, manifest.execution.run) == (None, str(tmp_path), "make: all")
    assert (manifest.execution.gpus, "no git commit" in notes) == (2, True)
    assert "`execution.gpus`" in rackproof("init", tmp_path, "--gpus", "-1").err
