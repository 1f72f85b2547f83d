"""`execution`: the workload finishes, really used the GPUs, and left its inputs alone."""

import statistics
from contextlib import suppress
from dataclasses import replace
from typing import Any

from acceptance.criteria.repeats import spread
from acceptance.steps.checks import Check
from acceptance.steps.context import WORKLOAD_FINISHED, Done, RunContext, StepResult
from acceptance.steps.evidence import (
    Command,
    Shape,
    Unusable,
    duration,
    read,
    read_each,
    require_completed,
    shell_trouble,
)
from acceptance.steps.file_sets import FileSet, difference, read_files
from acceptance.steps.kind import StepKind
from acceptance.steps.kinds import loading, service
from acceptance.steps.kinds.gpu_load import with_gpu_record
from acceptance.steps.kinds.gpu_use import judge_gpu_use
from acceptance.steps.requests import step_for, within_rental
from common.text import counted
from common.verdicts import Finding
from remote.steps import DEFAULT_TIMEOUT, Outcome, Step

MAIN = Check(WORKLOAD_FINISHED, "The workload finishes", "Exits 0 within its time limit")
INPUTS_KEPT = Check("execution-inputs-kept", "The workload leaves its inputs alone", "The same as at loading")


class _Start(Shape):
    output: str
    shell_problems: dict[str, str]


class _Output(Shape):
    link: str


def request(context: RunContext, done: Done) -> Step:
    execution = context.manifest.execution
    if execution.host_count(context.place.count) > context.place.count:
        raise Unusable(f"`execution.hosts` asks for {execution.hosts} servers, and there is one here.")
    arguments = {
        "run": execution.run,
        "timeout": within_rental(context, execution.timeout),
        "repeat": execution.repeat,
        "gpus": execution.gpus,
        "state": list(context.manifest.rollback.state),
        **loading.arguments_for(context.manifest),
        **service.arguments_for(context.manifest),
    }
    if _loaded(done) is None:
        arguments["inputs"] = []
    # The manifest's limit is the workload's alone: the second look at the inputs has its own time.
    timeout = execution.timeout * execution.repeat + service.seconds_for(context.manifest) + DEFAULT_TIMEOUT
    return replace(step_for(context, "execution", arguments, timeout=timeout), long=True)


def judge(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
    require_completed(outcome)
    start = read(outcome, "start", _Start)
    if start.shell_problems:
        raise Unusable(f"The workload was not started. {shell_trouble(start.shell_problems)}")
    served = service.judge_service(context.manifest, outcome)
    if service.cut_the_workload_short(context.manifest, outcome):
        unfinished = MAIN.not_checked("It could not run to its end without the service.")
        return StepResult(name="execution", findings=(*served, unfinished))
    repeats, count = read_each(outcome, "workload", Command), context.manifest.execution.repeat
    workload, times = repeats[-1], [one.seconds for one in repeats]
    observed = workload.ending.removeprefix("was ").capitalize()
    subject = f"Repeat {len(repeats)} of {count} of the workload" if count > 1 else "The workload"
    if link := read(outcome, "output", _Output).link:
        reason = f"The workload replaced its output folder with a link to {link}, whose files need not be this run's."
        finished = MAIN.failed(reason, observed)
    elif workload.succeeded:
        if [one.succeeded for one in repeats] != [True] * count:
            raise Unusable(f"The host's records are not those of {counted(count, 'run')} of the workload.")
        finished = MAIN.passed(f"Exited 0 each time, after {spread(times, duration)}" if count > 1 else observed)
    elif workload.timed_out:
        limit = duration(context.manifest.execution.timeout)
        finished = MAIN.failed(workload.failure(f"{subject}, whose `timeout` is {limit},"), observed)
    else:
        finished = MAIN.failed(workload.failure(subject) + _which_python(workload, done), observed)
    findings = [*served, finished, judge_gpu_use(context, done, outcome)]
    if before := _loaded(done):
        findings.append(_inputs_kept(before, outcome))
    facts: dict[str, Any] = {"output": start.output, "seconds": statistics.median(times), "each_seconds": times}
    with suppress(Unusable):  # for later rollback checks, which are only the stricter without it
        facts["state"] = read_files(outcome, "left-state").as_fact()
    return StepResult(name="execution", findings=tuple(findings), facts=facts)


def _which_python(workload: Command, done: Done) -> str:
    where = done["inventory"].facts.get("where") if "inventory" in done else None
    return (
        f". {where}" if where and workload.tail.rstrip().rpartition("\n")[2].startswith("ModuleNotFoundError") else ""
    )


def _loaded(done: Done) -> FileSet | None:
    return FileSet.from_fact(done["loading"].facts, "inputs") if "loading" in done else None


def _inputs_kept(before: FileSet, outcome: Outcome) -> Finding:
    try:
        after = read_files(outcome, "inputs")
    except Unusable as unusable:
        return INPUTS_KEPT.not_checked(str(unusable))
    if after.trouble:
        return INPUTS_KEPT.failed(f"After the workload, {after.trouble}", after.summary)
    if differs := difference(before, after):
        reason = f"The inputs changed while the workload ran: {differs}. A cache belongs in `loading.exclude`."
        return INPUTS_KEPT.failed(reason, after.summary)
    return INPUTS_KEPT.passed(after.summary)


KIND = StepKind(
    name="execution",
    request=request,
    judge=with_gpu_record(judge),
    main=MAIN,
    purpose="Does the workload run to its end?",
    decision="Find the dependency or setting.",
    advice="The log shows what the workload printed. Fix the cause, then run again.",
    needs=("loading",),
    # Whatever is known of GPU use, the output is there to be judged.
    blocking=(MAIN.key, INPUTS_KEPT.key, service.CHECK.key),
)
