"""`setup`: the image is there, the commit is checked out and the environment is built."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from acceptance.manifest.building import Container, Source
from acceptance.steps.builds import SETUP, container_of
from acceptance.steps.checks import Check
from acceptance.steps.context import Done, RunContext, StepResult
from acceptance.steps.evidence import Command, Shape, read, require_completed, shell_trouble
from acceptance.steps.kind import StepKind
from acceptance.steps.requests import before_building, step_for
from common.verdicts import Finding, Verdict
from remote.steps import DEFAULT_TIMEOUT, Outcome, Step

MAIN = Check("setup-built", "Set-up", "Exits 0 within its time limit")
SOURCE = Check("setup-source", "Source")
IMAGE = Check("setup-image", "Image")


class _Start(Shape):
    shell_problems: dict[str, str]


class _Problem(Shape):
    problem: str


class _Image(Shape):
    id: Annotated[str, Field(pattern="^sha256:[0-9a-f]{64}$")]
    pulled_as: list[str]
    engine: Literal["docker", "podman"]
    options: list[str]


class _Place(Shape):
    build: str
    source: str
    workdir: str


class _CheckedOut(Shape):
    commit: str
    reused: bool


class _Workdir(Shape):
    exists: bool


class _Reuse(Shape):
    reused: bool


def request(context: RunContext, done: Done) -> Step:
    manifest, rental = context.manifest, context.rental
    source, setup, container = manifest.source, manifest.setup, manifest.container
    timeout = setup.timeout if setup else DEFAULT_TIMEOUT
    damaged = context.reference.manifest if context.reference and context.reference.damaged else None
    # All that a set-up can depend on, but for the image's id, which the host adds. Two teams never share a build.
    recipe = [
        rental and rental.team,
        source and [source.git, source.commit],
        setup and [setup.run, manifest.workdir, sorted(manifest.env.items()), container and container.options],
    ]
    arguments = {
        "recipe": recipe,
        "source": source and {**source.model_dump(), "is_path": source.is_path},
        "workdir": manifest.workdir,
        "run": setup and setup.run,
        "again": bool(damaged and (damaged.source, damaged.setup) == (source, setup)),
        "reads": [*manifest.application.files, *filter(None, [manifest.lock])],
        "timeout": timeout,
        "container": container_of(manifest),
        "gpus": manifest.execution.gpus,
        "vendor": rental and rental.terms.vendor,
    }
    # A pull has a time limit of its own.
    return before_building(step_for(context, SETUP, arguments, timeout=2 * timeout + DEFAULT_TIMEOUT), manifest)


def judge(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
    require_completed(outcome)
    findings, facts = [], dict[str, Any]()
    for finding in _findings(context, outcome):
        findings.append(finding)
        if finding.verdict is Verdict.FAILED:
            break
    if outcome.all("place"):
        facts |= read(outcome, "place", _Place).model_dump()
    if outcome.all("image"):
        facts["image"] = read(outcome, "image", _Image).model_dump()
    return StepResult(name=SETUP, findings=tuple(findings), facts=facts)


def _findings(context: RunContext, outcome: Outcome) -> Iterator[Finding]:
    """In the order of the work, which ends at the first failure."""
    manifest = context.manifest
    if problems := read(outcome, "start", _Start).shell_problems:
        yield MAIN.failed(f"Nothing was built. {shell_trouble(problems)}")
    if manifest.container:
        yield _image(context, manifest.container, outcome)
    place = read(outcome, "place", _Place)
    if manifest.source:
        yield _source(manifest.source, place, outcome)
    if not read(outcome, "workdir", _Workdir).exists:
        yield MAIN.failed(f"The `workdir`, {manifest.workdir}, is not a folder at this commit.", place.workdir)
    if not manifest.setup:
        return
    if read(outcome, "reuse", _Reuse).reused:
        yield MAIN.passed(f"Reused: the same set-up was the last to complete in {place.workdir}")
    elif (command := read(outcome, "setup", Command)).succeeded:
        yield MAIN.passed(f"{command.ending.capitalize()}, in {place.workdir}")
    else:
        yield MAIN.failed(command.failure("The set-up"), command.ending.removeprefix("was ").capitalize())


def _source(source: Source, place: _Place, outcome: Outcome) -> Finding:
    check = replace(SOURCE, expected=f"Commit {source.commit} of {source.git}")
    if outcome.all("checkout") and not (command := read(outcome, "checkout", Command)).succeeded:
        cause = command.model_copy(update={"tail": cause_in(command.tail)})
        return check.failed(cause.failure(f"Checking out {source.git}"))
    seen = read(outcome, "checked-out", _CheckedOut)
    if seen.commit != source.commit:
        return check.failed(f"The checkout is at {seen.commit or 'no commit'}, not at {source.commit}.", seen.commit)
    return check.passed(f"{seen.commit}, {'already ' * seen.reused}in {place.source}")


def cause_in(git_output: str) -> str:
    """Its last line is seldom the one: git ends with advice, and its other processes may write later still."""
    found = re.search("The repository has no commit .*", git_output) or re.search("(?m)^fatal: .*", git_output)
    return found[0] if found else git_output


def _image(context: RunContext, container: Container, outcome: Outcome) -> Finding:
    check = replace(IMAGE, expected=container.image)
    if outcome.all("image-problem"):
        return check.failed(f"{container.image} cannot be run. {read(outcome, 'image-problem', _Problem).problem}")
    image = read(outcome, "image", _Image)
    observed = f"{image.id}{''.join(f' ({name})' for name in image.pulled_as[:1])}, run by {image.engine}"
    reference = context.reference
    if reference and reference.manifest.container and reference.manifest.container.image == container.image:
        before = reference.facts(SETUP).get("image", {})
        # Engines differ in what they call an image's id, but not in a registry's digest.
        if before and before["id"] != image.id and set(before["pulled_as"]).isdisjoint(image.pulled_as):
            was = next(iter(before["pulled_as"]), before["id"])
            reason = f"The tag has moved: in the reference's run it was {was}. Name that, to run the same image."
            return check.needs_review(reason, observed)
    return check.passed(observed)


KIND = StepKind(
    name=SETUP,
    request=request,
    judge=judge,
    main=MAIN,
    purpose="Does the environment build?",
    decision="Fix the build before anything runs on it.",
    applies=lambda manifest, way_back: manifest.builds,
)
