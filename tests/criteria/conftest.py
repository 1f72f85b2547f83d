import json
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest

from acceptance.manifest import load_manifest
from acceptance.steps.context import Reference, RunContext, Selection, StepResult
from acceptance.steps.kinds import result
from remote.local import LocalProbe
from remote.steps import Outcome


@dataclass
class Judged:
    context: RunContext
    done: dict
    outcome: Outcome
    step: StepResult
    output: Path

    @property
    def finding(self):
        (only,) = self.step.findings
        return only

    @property
    def said(self):
        return self.finding.verdict, self.finding.reason

    def as_reference(self):
        """As it comes back from storage."""
        stored = StepResult(
            name="result",
            findings=self.step.findings,
            facts=json.loads(json.dumps(self.step.facts, allow_nan=False)),
            attachments=self.step.attachments,
        )
        return Reference(
            run_id=self.context.run_id, manifest=self.context.manifest, steps={"result": stored}, on_this_host=True
        )


@pytest.fixture
def check(tmp_path, probe_home):
    """Lay out an output folder, have the real probe observe it, and judge that.

    A file's content is bytes or text, a Path for a link to there, or None for a folder.
    """

    def run(files, *criteria, reference=None, inputs=None, one_input="", **settings):
        named = [{"name": f"Criterion {number}", **criterion} for number, criterion in enumerate(criteria, 1)]
        source = {"format": 1, "application": {"name": "sample"}, "workdir": str(tmp_path), **settings}
        context = RunContext(
            run_id=str(uuid.uuid4()),
            manifest=load_manifest(json.dumps({**source, "execution": {"run": "true"}, "result": named})),
            reference=reference.as_reference() if reference else None,
            selection=Selection(input=one_input) if one_input else None,
        )
        done = {"loading": StepResult(name="loading", findings=(), facts={"matches": inputs} if inputs else {})}
        with LocalProbe(probe_home, context.run_id) as probe:
            output = probe.job_folder / "output"
            output.mkdir(parents=True)
            for name, content in files.items():
                path = output / name
                path.parent.mkdir(parents=True, exist_ok=True)
                if content is None:
                    path.mkdir()
                elif isinstance(content, Path):
                    path.symlink_to(content)
                else:
                    path.write_bytes(content.encode() if isinstance(content, str) else content)
            outcome = probe.run(result.request(context, done))
        assert outcome.ending == "completed", outcome.detail
        return Judged(context, done, outcome, result.judge(context, done, outcome), output)

    return run
