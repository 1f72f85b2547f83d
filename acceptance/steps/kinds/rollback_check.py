"""The rollback check: after a candidate has run, the reference is still what was accepted, and still resumes.

It is held to what the reference's run observed as well as to what its manifest states: an upgrade in place breaks a
package that nobody thought to list just as well.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from acceptance.steps.checks import Check
from acceptance.steps.context import ROLLBACK_CHECK, ROLLBACK_STATE, Done, Reference, RunContext, StepResult
from acceptance.steps.evidence import Command, Unusable, read, require_completed, shell_trouble, whole_list
from acceptance.steps.file_sets import FileSet, difference, read_files
from acceptance.steps.kind import StepKind
from acceptance.steps.kinds import inventory, loading
from acceptance.steps.requests import step_for
from common.text import counted, listed
from common.verdicts import Finding, Verdict
from remote.steps import DEFAULT_TIMEOUT, Outcome, Step

MAIN = Check("rollback-resume", "The reference resumes", "Its `rollback.resume` exits 0")


def request(context: RunContext, done: Done) -> Step:
    assert context.reference is not None
    manifest = context.reference.built
    arguments = {
        **inventory.arguments_for(manifest),
        **loading.arguments_for(manifest),
        "state": list(manifest.rollback.state),
        "resume": manifest.rollback.resume,
        "timeout": manifest.execution.timeout,
    }
    if context.reference.on_this_host:  # a copy that was put back would hide the harm done to the original
        arguments["reference_copy"] = ""
    timeout = manifest.execution.timeout + DEFAULT_TIMEOUT
    step = step_for(replace(context, manifest=manifest), ROLLBACK_CHECK, arguments, timeout=timeout)
    return replace(step, shell=replace(step.shell, once=False))  # the candidate may have broken `activate`


def judge(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
    require_completed(outcome)
    reference = context.reference
    assert reference is not None
    installed = inventory.read_installed(outcome)
    if installed.shell_problems:
        reason = f"The reference's environment cannot be entered. {shell_trouble(installed.shell_problems)}"
        return StepResult(name=ROLLBACK_CHECK, findings=(MAIN.failed(reason),))
    declared = [
        replace(finding, key=finding.key.replace("inventory", "rollback", 1))
        for finding in inventory.judge_declared(reference.manifest, installed, outcome)
    ]
    findings = (
        *_candidate_ran(context, done),
        *declared,
        *_image(reference, installed),
        _system(reference, installed),
        _packages(reference, installed),
        *_files(reference, done, outcome),
        _resume(reference, outcome),
    )
    return StepResult(name=ROLLBACK_CHECK, findings=findings)


def _candidate_ran(context: RunContext, done: Done) -> Iterator[Finding]:
    if context.place.rank >= context.place.count:  # only the reference works on this server
        return
    if "execution" not in done or "seconds" not in done["execution"].facts:
        check = Check("rollback-after-candidate", "After the candidate", "The candidate's workload has run")
        yield check.not_checked("The candidate's workload was not seen to run, so what it would harm is unknown.")


def _changes(before: Mapping[str, str], now: Mapping[str, str], labels: Mapping[str, str]) -> list[str]:
    return [
        f"{labels.get(name, name)} was {was} and is {f'now {now[name]}' if name in now else 'gone'}"
        for name, was in before.items()
        if now.get(name) != was
    ]


def _image(reference: Reference, installed: inventory.Installed) -> Iterator[Finding]:
    if container := reference.manifest.container:
        check = Check("rollback-image-kept", "The reference's image", "The one that its run used")
        before = reference.facts("setup").get("image", {}).get("id")
        if before == installed.image:
            yield check.passed(installed.image)
        else:
            yield check.failed(f"{container.image} was {before} and is now {installed.image}.", installed.image)


def _system(reference: Reference, installed: inventory.Installed) -> Finding:
    check = Check("rollback-system-kept", "The reference's system", "As its run observed")
    before = reference.facts("inventory").get("system")
    if not before:
        return check.not_checked("The reference's run has no inventory to compare with.")
    if not (changes := _changes(before, installed.versions, inventory.SYSTEM)):
        return check.passed("Unchanged")
    if before.get("python") != installed.versions.get("python"):
        return check.failed(f"{listed(changes)}.", "Changed")
    # The provider's updates and a replaced host change these too, and the reference may well run on them.
    return check.needs_review(f"{listed(changes)}.", "Changed")


def _packages(reference: Reference, installed: inventory.Installed) -> Finding:
    check = Check("rollback-packages-kept", "The reference's packages", "The versions that its run observed")
    before = reference.facts("inventory").get("packages")
    if before is None:
        return check.not_checked("The reference's run has no inventory to compare with.")
    if doubt := reference.facts("inventory").get("doubt"):
        return check.not_checked(f"The reference's run could not list its packages. {doubt}")
    if installed.python_problem:
        return check.failed(installed.python_problem)
    if changes := _changes(before, installed.packages, {}):
        reason = f"{listed(changes)}. The reference would not resume on what it was accepted with."
        return check.failed(reason, f"{counted(len(changes), 'package')} changed")
    if not before:
        return check.recorded("No packages", "The reference's run found no Python or conda package to compare with.")
    added = [name for name in installed.packages if name not in before]
    return check.passed(f"{counted(len(before), 'package')} unchanged" + (f"; {listed(added)} added" if added else ""))


def _files(reference: Reference, done: Done, outcome: Outcome) -> Iterator[Finding]:
    manifest, unhashed = reference.manifest, "The reference's run did not hash them."
    if manifest.application.files:
        check = Check("rollback-application-files", "The reference's application files", "As its run hashed them")
        before = FileSet.from_fact(reference.facts("inventory"), "application_files")
        yield _kept(check, before, outcome, "application-files") if before else check.not_checked(unhashed)
    if manifest.loading:
        check = Check("rollback-inputs", "The reference's inputs", "As its run hashed them")
        before = FileSet.from_fact(reference.facts("loading"), "inputs")
        yield _kept(check, before, outcome, "inputs") if before else check.not_checked(unhashed)
    if manifest.rollback.state:
        check = Check("rollback-state", "The reference's state", "As it was before the candidate ran")
        hashed = done.get(ROLLBACK_STATE)
        if hashed and (before := FileSet.from_fact(hashed.facts, "state")):
            yield _state(check, reference, before, outcome)
        else:
            why = hashed.findings[0].reason if hashed else ""
            yield check.not_checked(f"`rollback.state` was not hashed before the candidate ran. {why}".strip())


def _kept(check: Check, before: FileSet, outcome: Outcome, observation: str) -> Finding:
    try:
        now = read_files(outcome, observation)
    except Unusable as unusable:
        return check.not_checked(str(unusable))
    if now.trouble:
        return check.failed(now.trouble, now.summary)
    if differs := difference(before, now):
        return check.failed(f"{check.name} did not stay the same: {differs}.", now.summary)
    return check.passed(now.summary)


def _state(check: Check, reference: Reference, before: FileSet, outcome: Outcome) -> Finding:
    """A candidate that overwrote the state once would pass on its second try, having written the same bytes again."""
    kept = _kept(check, before, outcome, "state")
    if kept.verdict is not Verdict.PASSED:
        return kept
    left = FileSet.from_fact(reference.facts("execution"), "state")
    theirs, now = left.marks() if left else {}, before.marks()
    rewritten = whole_list(outcome, "state-rewritten", str)
    if names := [name for name in rewritten if name not in theirs or theirs[name] != now.get(name)]:
        reason = (
            f"This run wrote {listed(names)} again. The bytes are as before it, but not as the reference's run left "
            "them: an earlier run of this candidate may have overwritten the reference's state."
        )
        return check.needs_review(reason, kept.observed)
    return kept


def _resume(reference: Reference, outcome: Outcome) -> Finding:
    if not reference.manifest.rollback.resume:
        return MAIN.not_checked("The reference's manifest has no `rollback.resume`, so nothing shows that it resumes.")
    command = read(outcome, "resume", Command)
    if not command.succeeded:
        return MAIN.failed(command.failure("The reference's `resume`"))
    return MAIN.passed(command.ending.capitalize())


KIND = StepKind(
    name=ROLLBACK_CHECK,
    request=request,
    judge=judge,
    main=MAIN,
    purpose="Does the reference still work afterwards?",
    decision="Restore the reference before switching, or waive the way back in writing.",
    advice="Repair the reference before you adopt this version, or waive this check when you adopt it.",
    counts=False,
    applies=lambda manifest, way_back: way_back is not None,
)
