import json
import shlex
import sys

import pytest

from acceptance.steps.context import Reference, Selection
from acceptance.steps.local_run import LocalRun

WORKLOAD = 'for name in $(ls inputs); do cat inputs/$name/data > "$RACKPROOF_OUTPUT/$name.txt"; done'


class Bench:
    """A workdir with three inputs, and a sound manifest for it that each test changes in one way."""

    workload = WORKLOAD

    def __init__(self, folder):
        self.folder = folder
        self.workdir = folder / "work"
        for name in ("001", "002", "003"):
            self.write(f"inputs/{name}/data", f"reading {name}\n")

    def write(self, name, text):
        path = self.workdir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def install(self, name, version, site="site"):
        self.write(f"{site}/{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n\nVersion: 0\n")

    def source(self, *, run=WORKLOAD, **sections):
        manifest = {
            "format": 1,
            "application": {"name": "copy", "version": "A"},
            "workdir": str(self.workdir),
            "env": {"PYTHONPATH": "site"},
            "loading": {"inputs": "inputs/*"},
            "execution": {"run": run, "gpus": 0},
            "result": [{"name": "All there", "identifiers": {"files": "*.txt", "expect": "inputs"}}],
            "export": {"to": str(self.folder / "share")},
            **sections,
        }
        return json.dumps({key: value for key, value in manifest.items() if value is not None}, indent=1)

    def run(self, *steps, reference=None, input="", **sections):
        """A whole run through the real probe; or, to save time, only `steps` and what they need."""
        selection = Selection(steps=steps, input=input) if steps else None
        run = Ran(self.source(**sections), self.folder, reference, selection)
        run.complete()
        assert run.state == "finished"
        keys = [finding.key for result in run.done.values() for finding in result.findings]
        assert len(keys) == len(set(keys))
        return run


class Ran(LocalRun):
    def check(self, key):
        findings = [finding for result in self.done.values() for finding in result.findings]
        return next(finding for finding in findings if finding.key == key or finding.name == key)

    def ended(self, key, verdict, saying=""):
        finding = self.check(key)
        assert (finding.verdict, finding.required) == (verdict, True), finding
        assert saying in (finding.observed if verdict == "passed" else finding.reason)
        return True

    def adopted(self, **options):
        options = {"on_this_host": True, **options}
        return Reference(run_id=self.context.run_id, manifest=self.context.manifest, steps=self.done, **options)


@pytest.fixture
def bench(tmp_path, monkeypatch, probe_home):
    monkeypatch.setenv("RACKPROOF_HOME", str(probe_home))
    # The same `python3` wherever the tests run, and not a version manager's slow shim.
    python = tmp_path / "bin" / "python3"
    python.parent.mkdir()
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -S "$@"\n')
    python.chmod(0o755)
    monkeypatch.setenv("PATH", str(python.parent), prepend=":")
    return Bench(tmp_path)
