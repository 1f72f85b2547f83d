"""`export`: the results read back whole from their destination."""

from typing import Any

from acceptance.manifest import Export
from acceptance.steps.checks import Check
from acceptance.steps.context import Done, RunContext, StepResult
from acceptance.steps.evidence import Command, Shape, read, require_completed, shell_trouble
from acceptance.steps.file_sets import FileSet, difference, read_files
from acceptance.steps.kind import StepKind
from acceptance.steps.requests import step_for
from common.text import counted
from common.verdicts import Finding, Verdict
from remote.steps import DEFAULT_TIMEOUT, Outcome, Step

MAIN = Check("export-read-back", "Read back from the destination", "Every file comes back with the same SHA-256")
VERIFY = Check("export-verify", "What came back opens", "The `verify` command exits 0")


class _Places(Shape):
    source: str
    back: str
    verify: bool
    shell_problems: dict[str, str]


class _Copy(Shape):
    problem: str


def arguments_for(export: Export) -> dict[str, Any]:
    return export.model_dump(include={"to", "run", "retrieve", "verify", "timeout"})


def timeout_for(export: Export) -> float:
    """`timeout` bounds each command and the copy; hashing has its own time."""
    return export.timeout * sum(map(bool, (export.to, export.run, export.retrieve, export.verify))) + DEFAULT_TIMEOUT


def request(context: RunContext, done: Done) -> Step | StepResult:
    export = context.manifest.export
    if export is None:
        reason = "The manifest has no `export`, so nothing shows that the results can leave this host."
        return StepResult(name="export", findings=(MAIN.not_checked(reason),))
    return step_for(context, "export", {**arguments_for(export), "id": context.run_id}, timeout=timeout_for(export))


def judge(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
    export = context.manifest.export
    return judge_transfer(outcome, "The output", verify=bool(export and export.verify))


def judge_transfer(outcome: Outcome, subject: str, *, verify: bool = False) -> StepResult:
    """Judge the `export` task, whichever folder it sent. Raises Unusable."""
    require_completed(outcome)
    places = read(outcome, "places", _Places)
    facts: dict[str, Any] = {}
    if places.shell_problems:
        read_back = MAIN.not_checked(f"Nothing was exported. {shell_trouble(places.shell_problems)}")
    else:
        sent = read_files(outcome, "sent")
        read_back = _read_back(outcome, subject, places, sent)
        facts = {"sha256": sent.sha256, "count": sent.count, "size": sent.size, "read_back_in": places.back}
    findings = [read_back]
    if verify or places.verify:
        if read_back.verdict is not Verdict.PASSED and not outcome.all("verify"):
            findings.append(VERIFY.not_checked("Nothing came back to open."))
        elif (command := read(outcome, "verify", Command)).succeeded:
            findings.append(VERIFY.passed(command.ending.capitalize()))
        else:
            findings.append(VERIFY.failed(command.failure("The `verify` command")))
    return StepResult(name="export", findings=tuple(findings), facts=facts)


def why_not_sendable(subject: str, source: str, sent: FileSet) -> str:
    if sent.trouble:
        return f"{subject} cannot be exported whole: {sent.trouble}"
    return "" if sent.count else f"{subject} is empty: there is no file in {source}."


def _read_back(outcome: Outcome, subject: str, places: _Places, sent: FileSet) -> Finding:
    if reason := why_not_sendable(subject, places.source, sent):
        return MAIN.failed(reason, "" if sent.trouble else "0 files")

    copied = bool(outcome.all("copy"))
    if copied:
        if problem := read(outcome, "copy", _Copy).problem:
            return MAIN.failed(f"The copy failed: {problem}.")
    else:
        for name, key in (("send", "run"), ("retrieve", "retrieve")):
            if not (command := read(outcome, name, Command)).succeeded:
                return MAIN.failed(command.failure(f"The `export.{key}` command"))

    returned = read_files(outcome, "returned")
    if returned.trouble:
        return MAIN.failed(f"In what came back, {returned.trouble}")
    if not (differs := difference(sent, returned, changed="different", added="extra")):
        return MAIN.passed(f"{returned.summary}, read back from {places.back if copied else 'the destination'}")
    intact = f"{len(sent.marks().items() & returned.marks().items()):,} of {counted(sent.count, 'file')}"
    reason = f"{intact} came back whole; {differs}."
    if not returned.count and not copied:
        reason += " `retrieve` must fetch them from the destination into $RACKPROOF_RETRIEVE."
    return MAIN.failed(reason, intact)


KIND = StepKind(
    name="export",
    request=request,
    judge=judge,
    main=MAIN,
    purpose="Does the output arrive whole where it is sent?",
    decision="Fix the output before switching.",
    advice="Fix the export before you adopt this version.",
    needs=("execution",),
)
