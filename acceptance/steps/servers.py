"""What the other servers of an order add to a run's steps, and how their output gets to the first."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from acceptance.steps import plan
from acceptance.steps.builds import SETUP
from acceptance.steps.checks import Check
from acceptance.steps.context import ROLLBACK_CHECK, ROLLBACK_STATE, Done, StepResult, on_host
from acceptance.steps.kinds.gpu_errors import FOR_THE_PROVIDER
from common.text import listed
from common.verdicts import Finding, Verdict
from remote.steps import Plan, PlannedStep

SEAL = "seal_output"
ROLLBACK = (ROLLBACK_STATE, ROLLBACK_CHECK)
_ON_EVERY_SERVER = ("scope", SETUP, "inventory")
_WITH_THE_WORKLOAD = ("access", "loading", "execution")
_OWN = ("gpu", "gpu uuids", "inputs")  # `scope` holds each server to its own GPUs, and inputs may be shards


def folder_of(rank: int) -> str:
    """In the first server's output. It also names the step that puts it there."""
    return f"host-{rank}"


def takes_output(name: str) -> bool:
    return bool(re.fullmatch(r"host-\d+", name))


def plan_of_leader(own: Plan, working: int) -> Plan:
    at = [step.name for step in own].index("execution") + 1
    return [*own[:at], *(PlannedStep(folder_of(rank), [], False) for rank in range(1, working)), *own[at:]]


def plan_of_follower(whole: Plan, *, works: bool, resumes: bool) -> Plan:
    """It `resumes` if the reference's workload ran on it."""
    names = _ON_EVERY_SERVER + _WITH_THE_WORKLOAD * works + ROLLBACK * resumes
    own = [step for step in whole if step.name in names]
    if works:
        own.insert([step.name for step in own].index("execution") + 1, PlannedStep(SEAL, [], False))
    return own


def own_steps(steps: Plan) -> Plan:
    """Those that a run on one host has too."""
    return [step for step in steps if step.name != SEAL and not takes_output(step.name)]


def findings_of(rank: int, server: str, result: StepResult) -> list[Finding]:
    """Each required check that did not pass there, or else one line that all did; and what could not be watched."""
    required = [one for one in result.findings if one.required]
    open_ = [one for one in required if one.verdict is not Verdict.PASSED]
    unwatched = [one for one in result.findings if one.key in FOR_THE_PROVIDER and not one.required]
    told = [
        replace(one, key=on_host(one.key, rank), name=f"{server}: {one.name}", files=()) for one in open_ + unwatched
    ]
    if open_ or not required:
        return told
    check = Check(on_host(result.name, rank), f"On {server}", "The same checks as on the first server")
    return [check.passed(f"{len(required)} of {len(required)} passed"), *told]


def judge_sameness(servers: Mapping[str, Done]) -> Finding:
    """Where as many have one value as another, the first server's counts as the usual one."""
    seen = {name: plan.observed(done) for name, done in servers.items()}
    odd: dict[str, list[str]] = {}
    for item in sorted({item for found in seen.values() for item in found} - set(_OWN)):
        usual = Counter(found.get(item, "absent") for found in seen.values()).most_common(1)[0][0]
        for name, found in seen.items():
            if (value := found.get(item, "absent")) != usual:
                odd.setdefault(name, []).append(f"{item.removeprefix('package:')} is {value}, not {usual}")
    check = Check("inventory-servers-alike", "The servers are alike", "The same system, driver, packages and files")
    if not odd:
        return check.passed(f"{len(seen)} servers")
    return check.needs_review(
        " ".join(f"{name} differs: {listed(items, 5)}." for name, items in list(odd.items())[:10])
    )


def judge_output(rank: int, server: str, done: Done) -> Finding:
    folder = folder_of(rank)
    check = Check(f"result-{folder}", f"The output of {server}", f"Whole, under {folder}/")
    problem = done[folder].facts["problem"] if folder in done else "it was not fetched"
    return check.not_checked(f"It is not under {folder}/: {problem}.") if problem else check.passed("Whole")
