"""A local run as JSON: the run that the API would give, and beside it what a later run needs of its reference."""

import hashlib
import json
import uuid
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from acceptance.manifest.changes import Loosening
from acceptance.steps import plan
from acceptance.steps.context import ROLLBACK_CHECK, WORKLOAD_FINISHED, Reference, StepResult
from acceptance.steps.local_run import LocalRun, folder_of, manifest_in
from acceptance.steps.requirements import requirements_of
from common.errors import BadInput, Problem, Refused
from common.text import decode
from common.verdicts import Finding, Verdict
from remote.steps import Attachment

FORMAT = 1
MAX_BYTES = 512 * 2**20
_CHECK_FIELDS = ("key", "name", "required", "verdict", "expected", "observed", "reason")


class _Attachment(BaseModel):
    size: int
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


class _Baseline(BaseModel):
    manifest: str
    manifest_folder: Path
    diagnostic: bool
    facts: dict[str, dict[str, Any]]  # of each step that the run had
    attachments: dict[str, _Attachment]


class _Step(BaseModel):
    name: str
    checks: tuple[Finding, ...]


class _Run(BaseModel):
    id: uuid.UUID
    state: str
    steps: list[_Step]
    baseline: _Baseline


def as_json(run: LocalRun) -> dict[str, Any]:
    context, done = run.context, run.done
    names = plan.counted_steps(context.plan)
    baseline = {
        "format": FORMAT,
        "manifest": run.source,
        "manifest_folder": str(run.manifest_folder),
        "diagnostic": run.selection is not None,
        "facts": {name: done[name].facts for name in names},
        "attachments": {
            name: {"size": attachment.size, "sha256": attachment.sha256}
            for name, attachment in done["result"].attachments.items()
        },
    }
    return {
        "id": context.run_id,
        "state": run.state,
        "verdict": run.verdict,
        "steps": [_step(done[name]) for name in names],
        "rollback_check": _step(done[ROLLBACK_CHECK]) if ROLLBACK_CHECK in done else None,
        "diagnostic": run.selection is not None,
        "change_record": _change_record(run),
        "loosened": [_loosened(each) for each in run.loosened()],
        "manifest_sha256": hashlib.sha256(run.source.encode()).hexdigest(),
        "reference_run": context.reference.run_id if context.reference else None,
        "folder": str(run.folder),
        "baseline": {**baseline, "sha256": _digest(baseline)},
    }


def save(run: LocalRun, text: str) -> Path:
    """Keep the JSON, and the files that a later run compares with, in the run's folder."""
    kept = run.folder / "attachments"
    kept.mkdir(mode=0o700, parents=True, exist_ok=True)
    for attachment in run.done["result"].attachments.values():
        (kept / attachment.sha256).write_bytes(attachment.read())
    with suppress(Refused):
        (run.folder / "requirements.txt").write_text(requirements_of(run.done["inventory"].facts))
    path = run.folder / "run.json"
    path.write_text(text + "\n")
    return path


def read_reference(data: bytes, name: str) -> Reference:
    """Raises BadInput, which names the file and the cause."""

    def refuse(cause: str) -> BadInput:
        return BadInput("invalid_reference", f"{name} cannot be the reference: {cause}")

    try:
        given = json.loads(decode(data), parse_float=_whole_or_float)
    except RecursionError:
        raise refuse("it is nested too deeply to be a run.") from None
    except ValueError as error:
        cause = f"it is not JSON ({error})" if data.strip() else "it is empty"
        raise refuse(f"{cause}. Save a run with `rackproof check MANIFEST --json`.") from None
    if not isinstance(given, dict) or not isinstance(given.get("baseline"), dict):
        raise refuse("it has no `baseline`, so it is not the output of `rackproof check MANIFEST --json`.")
    baseline = dict(given["baseline"])
    if baseline.get("format") != FORMAT:
        raise refuse(f"its baseline is not of format {FORMAT}, the one that this version of Rackproof reads.")
    # The judges trust their own facts, so a damaged file must not get as far as them.
    if baseline.pop("sha256", None) != _digest(baseline):
        raise refuse("its `baseline` was changed after the run.")
    try:
        run = _Run.model_validate(given)
        manifest = manifest_in(run.baseline.manifest, run.baseline.manifest_folder)
    except ValidationError as error:
        first = error.errors()[0]
        raise refuse(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    except Problem as problem:
        raise refuse(f"its manifest is refused. {problem.message}") from None

    if run.state != "finished":
        raise refuse(f"that run is {run.state}, not finished.")
    if run.baseline.diagnostic:
        raise refuse("it is a diagnostic run, which covers only part of its manifest.")
    if sorted(step.name for step in run.steps) != sorted(run.baseline.facts):
        raise refuse("it does not have the steps that its run had.")
    checks = {check.key: check.verdict for step in run.steps for check in step.checks}
    if checks.get(WORKLOAD_FINISHED) is not Verdict.PASSED:
        raise refuse("its workload did not finish, so it has no results to compare with.")

    folder = folder_of(str(run.id))
    steps = {
        step.name: StepResult(
            name=step.name,
            findings=step.checks,
            facts=run.baseline.facts[step.name],
            attachments=_still_kept(run.baseline.attachments, folder) if step.name == "result" else {},
        )
        for step in run.steps
    }
    # A run from another machine is still a baseline, but there is nothing here to roll back to.
    here = folder.is_dir()
    return Reference(run_id=str(run.id), manifest=manifest, steps=steps, on_this_host=here, live=here)


def _step(result: StepResult) -> dict[str, Any]:
    return {
        "name": result.name,
        "verdict": result.verdict,
        "decision": plan.kind_of(result.name).decision if result.verdict is Verdict.FAILED else "",
        "checks": [{key: getattr(finding, key) for key in _CHECK_FIELDS} for finding in result.findings],
    }


def _loosened(loosening: Loosening) -> dict[str, Any]:
    finding = Finding(
        key=f"loosened-{loosening.key}", name=loosening.name, verdict=Verdict.NEEDS_REVIEW, reason=loosening.sentence
    )
    return {key: getattr(finding, key) for key in _CHECK_FIELDS}


def _change_record(run: LocalRun) -> dict[str, Any] | None:
    if (record := run.change_record()) is None:
        return None
    rows = {
        name: [{"item": row.item, "before": row.before, "after": row.after} for row in getattr(record, name)]
        for name in ("changed", "kept")
    }
    return {"reason": record.reason, "owner": record.owner, **rows, "broad": list(record.broad)}


def _digest(baseline: Mapping[str, Any]) -> str:
    """Of the values, so that a tool may indent, sort or write 1.0 as 1."""
    plain = json.loads(json.dumps(baseline), parse_int=float)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def _still_kept(attachments: Mapping[str, _Attachment], folder: Path) -> dict[str, Attachment]:
    paths = {name: folder / "attachments" / attachment.sha256 for name, attachment in attachments.items()}
    return {
        name: Attachment(name, attachments[name].size, path.name, partial(Path.read_bytes, path))
        for name, path in paths.items()
        if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == path.name
    }


def _whole_or_float(text: str) -> int | float:
    """A count that a tool wrote as 100.0 is still a count."""
    number = float(text)
    return int(number) if number.is_integer() and 0 < abs(number) < 2**53 else number
