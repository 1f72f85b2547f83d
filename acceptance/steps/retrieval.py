"""A final retrieval: get a named folder off the host, by the manifest's export or as a download, and watch it after."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from acceptance.manifest import Manifest
from acceptance.steps.checks import Check
from acceptance.steps.context import StepResult
from acceptance.steps.evidence import Shape, Unusable, read, require_completed, whole_list
from acceptance.steps.file_sets import Count, FileSet, difference, read_files
from acceptance.steps.kinds import export
from acceptance.steps.requests import shell_of
from common.errors import BadInput, Refused
from common.verdicts import Finding, Verdict
from remote.steps import Outcome, Shell, Step

STEP = "retrieval"
READ_BACK = replace(export.MAIN, key="retrieval-read-back")
LISTED = Check("retrieval-listed", "Ready to download", "Every file can be read and hashed")
OFF_HOST = Check("retrieval-off-host", "Off the host", "The copy outlasts this machine")
UNCHANGED = Check("retrieval-unchanged", "Unchanged since it was retrieved", "No file is new or different")

_OTHER_WAYS = "Download the folder to your own machine instead, with `rackproof retrieve`."
_INTO_ITSELF = "is inside the folder that is to be exported."  # as the probe says it


class _Storage(Shape):
    kind: str
    server: str
    elsewhere: bool


class _Origin(Shape):
    source: str
    boot_id: str


class ListedFile(Shape):
    path: str
    size: Count
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


def request(job_id: str, manifest: Manifest, folder: str, seconds_left: float) -> Step:
    """`folder` starts at the manifest's workdir, and is what the export's commands see as RACKPROOF_OUTPUT."""
    if manifest.export is None:
        raise Refused("no_export", "This manifest has no `export`, so there is nowhere to send the folder.")
    if not folder.strip():
        raise BadInput("no_folder", "Name the folder to retrieve.")
    return Step(
        name=STEP,
        task="export",
        arguments={**export.arguments_for(manifest.export), "folder": folder.strip(), "id": str(job_id)},
        shell=shell_of(manifest),
        timeout=min(export.timeout_for(manifest.export), seconds_left),
    )


def request_hashes(task: str, manifest: Manifest | None, seconds_left: float, **arguments: str) -> Step:
    shell = shell_of(manifest) if manifest else Shell()
    return Step(name=STEP, task=task, arguments=arguments, shell=shell, timeout=seconds_left)


def judge(outcome: Outcome) -> StepResult:
    return _judged(_exported, outcome, READ_BACK)


def judge_download(outcome: Outcome) -> StepResult:
    return _judged(_listed, outcome, LISTED)


def judge_recheck(outcome: Outcome, retrieved: FileSet) -> StepResult:
    return _judged(lambda seen: StepResult(name=STEP, findings=(_unchanged(seen, retrieved),)), outcome, UNCHANGED)


def listed_files(outcome: Outcome) -> list[ListedFile]:
    return whole_list(outcome, "files", ListedFile)


def _judged(judging: Callable[[Outcome], StepResult], outcome: Outcome, main: Check) -> StepResult:
    try:
        require_completed(outcome)
        return judging(outcome)
    except Unusable as unusable:
        return StepResult(name=STEP, findings=(main.not_checked(str(unusable)),))


def _exported(outcome: Outcome) -> StepResult:
    transfer = export.judge_transfer(outcome, "The folder")
    findings = tuple(replace(one, key=one.key.replace("export", "retrieval", 1)) for one in transfer.findings)
    if findings[0].reason.endswith(_INTO_ITSELF):
        reason = "Nothing was copied: the manifest's `export.to` is in this folder, which cannot be copied into itself."
        return StepResult(name=STEP, findings=(READ_BACK.failed(f"{reason} {_OTHER_WAYS}"), *findings[1:]))
    if findings[0].verdict is not Verdict.PASSED:
        return StepResult(name=STEP, findings=findings)
    facts = {"sent": read_files(outcome, "sent").as_fact()}
    return StepResult(name=STEP, findings=(*findings, _off_host(outcome, transfer.facts["read_back_in"])), facts=facts)


def _off_host(outcome: Outcome, copy: str) -> Finding:
    if not outcome.all("copy"):
        return OFF_HOST.needs_review("The host cannot show where `export.run` sent it, so the acceptance owner says.")
    storage = read(outcome, "storage", _Storage)
    if storage.elsewhere:
        return OFF_HOST.passed(f"On the file server {storage.server} ({storage.kind})")
    if not storage.kind:
        return OFF_HOST.not_checked(f"The host could not tell whether {copy} is on another machine. {_OTHER_WAYS}")
    reason = (
        f"The copy may be lost with the rented host: {copy} is not on another machine's file server "
        f"(its file system is {storage.kind})."
    )
    return OFF_HOST.failed(f"{reason} {_OTHER_WAYS}")


def _listed(outcome: Outcome) -> StepResult:
    origin, sent = read(outcome, "origin", _Origin), read_files(outcome, "sent")
    if reason := export.why_not_sendable("The folder", origin.source, sent):
        return StepResult(name=STEP, findings=(LISTED.failed(reason),))
    lines = "".join(f"{file.sha256}  {file.path}\n" for file in listed_files(outcome))
    if hashlib.sha256(lines.encode()).hexdigest() != sent.sha256:
        raise Unusable("The list of files differs from what was hashed, as when a file's name holds a declared secret.")
    waits = OFF_HOST.needs_review("It counts once `rackproof retrieve` has verified every file on another machine.")
    facts = {"sent": sent.as_fact(), "boot_id": origin.boot_id}
    return StepResult(name=STEP, findings=(LISTED.passed(sent.summary), waits), facts=facts)


def _unchanged(outcome: Outcome, retrieved: FileSet) -> Finding:
    """A file that was deleted since is no loss: the copy has it."""
    now = read_files(outcome, "now")
    if now.trouble:
        return UNCHANGED.failed(now.trouble)
    if now.marks().items() <= retrieved.marks().items():
        return UNCHANGED.passed(now.summary)
    return UNCHANGED.failed(f"{difference(retrieved, now)}.")
