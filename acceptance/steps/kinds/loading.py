"""`loading`: every input is readable, and they are the same frozen set as the reference's."""

from collections.abc import Mapping
from typing import Any

from acceptance.manifest import Loading, Manifest
from acceptance.steps.checks import Check
from acceptance.steps.context import Done, RunContext, StepResult
from acceptance.steps.evidence import Unusable, require_completed, whole_list
from acceptance.steps.file_sets import FileSet, difference, read_files
from acceptance.steps.kind import StepKind
from acceptance.steps.requests import step_for
from common.text import counted, listed
from common.verdicts import Finding
from remote.steps import Outcome, Step

FROZEN_SET = "loading-frozen-set"
MAIN = Check("loading-readable", "Inputs are readable", "Every input can be read to its end")


def arguments_for(manifest: Manifest) -> dict[str, Any]:
    loading = manifest.loading
    return {"inputs": list(loading.inputs) if loading else [], "exclude": list(loading.exclude) if loading else []}


def request(context: RunContext, done: Done) -> Step | StepResult:
    if context.manifest.loading:
        return step_for(context, "loading", arguments_for(context.manifest))
    reason = "The manifest names no inputs."
    if context.reference and context.reference.manifest.loading:
        reason += " The reference's does, so nothing shows that both ran on the same data."
    return StepResult(name="loading", findings=(MAIN.recorded("", reason),))


def judge(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
    require_completed(outcome)
    loading = context.manifest.loading
    assert loading is not None
    only = context.selection.input if context.selection else ""
    try:
        inputs = read_files(outcome, "inputs")
    except Unusable as unusable:  # too many files to hash is no reason to keep the workload from running
        return StepResult(name="loading", findings=(MAIN.not_checked(str(unusable)),))
    matches = whole_list(outcome, "matches", str)

    findings = [_readable(loading, inputs, matches, only)]
    facts: dict[str, Any] = {"matches": matches}
    if inputs.count and not inputs.trouble:
        facts["inputs"] = inputs.as_fact()
    if only:
        whole = Check(FROZEN_SET, "Same inputs as the reference")
        findings.append(whole.recorded("", f"This diagnostic run covers only {only}."))
    else:
        if loading.count is not None:
            findings.append(_count(loading, matches))
        findings.append(_frozen_set(context, inputs))
    return StepResult(name="loading", findings=tuple(findings), facts=facts)


def _readable(loading: Loading, inputs: FileSet, matches: list[str], only: str) -> Finding:
    if inputs.trouble:
        return MAIN.failed(inputs.trouble, f"{inputs.count:,} of {inputs.count + inputs.problem_count:,} read")
    if inputs.unmatched:
        return MAIN.failed(f"Nothing matches {listed(list(inputs.unmatched))}.", counted(inputs.count, "file"))
    if only and len(matches) != 1:
        found = f"{listed(matches)} all fit" if matches else f"No match of {listed(list(loading.inputs))} is named"
        return MAIN.failed(f"{found} “{only}”. Name exactly one input.")
    if not inputs.count:
        return MAIN.failed(f"There is no file in {listed(matches or list(loading.inputs))}.", "0 files")
    return MAIN.passed(inputs.summary)


def _count(loading: Loading, matches: list[str]) -> Finding:
    check = Check("loading-count", "Number of inputs", f"{loading.count:,}")
    if len(matches) == loading.count:
        return check.passed(f"{len(matches):,}")
    found = counted(len(matches), "match", "matches")
    return check.failed(f"{listed(list(loading.inputs))}: {found}, not {loading.count:,}.", f"{len(matches):,}")


def _frozen_set(context: RunContext, inputs: FileSet) -> Finding:
    reference, declared = context.reference, context.manifest.change.inputs
    before = FileSet.from_fact(reference.facts("loading"), "inputs") if reference else None
    check = Check(FROZEN_SET, "Same inputs as the reference", before.summary if before else "")
    if reference is None:
        return check.recorded(inputs.summary, "There is no reference yet. Adopting this run freezes these inputs.")
    if before is None:
        if declared:
            return check.needs_review(f"A new input set is declared: {declared}", inputs.summary)
        if reference.manifest.loading:
            return check.not_checked("The reference's run could not hash its inputs.", inputs.summary)
        return check.recorded(inputs.summary, "The reference names no inputs to compare with.")
    if inputs.trouble:
        return check.not_checked("Not every input could be read.", inputs.summary)
    if not (differs := difference(before, inputs)):
        return check.passed(inputs.summary)
    if declared:
        return check.needs_review(f"A new input set is declared ({declared.strip()}): {differs}.", inputs.summary)
    reason = f"The inputs are not the reference's: {differs}. Restore them, or say why in `change.inputs`."
    return check.failed(reason, inputs.summary)


def lost_inputs(earlier: Manifest, before: Mapping[str, Any], manifest: Manifest, after: Mapping[str, Any]) -> str:
    """Which inputs of an earlier run are missing or changed, by the two steps' facts. New ones are no loss."""
    if manifest.loading and "matches" not in after:
        return ""  # this run could not look, and a check of its own says so
    old, new = (FileSet.from_fact(facts, "inputs") for facts in (before, after))
    if old and new and (lost := difference(old, new, added="")):
        return lost
    # Files that moved to another folder are the same; but a match can also be an empty folder, or unreadable.
    moved = old and new and earlier.loading and manifest.loading and earlier.loading.inputs != manifest.loading.inputs
    gone = [] if moved else sorted(set(before.get("matches", ())) - set(after.get("matches", ())))
    return f"{listed(gone)} {'is' if len(gone) == 1 else 'are'} missing" if gone else ""


KIND = StepKind(
    name="loading",
    request=request,
    judge=judge,
    main=MAIN,
    purpose="Can every input be read?",
    decision="Fix the package or its permissions.",
    advice="Fix the inputs or their permissions, then run again.",
    needs=("access",),
)
