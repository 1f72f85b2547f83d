"""All that there is to say about a kind of step. Each step's module ends with one, and `plan.KINDS` lists them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from acceptance.manifest import Manifest
from acceptance.steps.checks import Check
from acceptance.steps.context import Done, RunContext, StepResult
from common.verdicts import Finding
from remote.steps import Outcome, Step


@dataclass(frozen=True, kw_only=True)
class StepKind:
    """`request` and `judge` raise Unusable to leave the step not checked, with the reason."""

    name: str
    request: Callable[[RunContext, Done], Step | StepResult]  # a result, where the host need not be asked
    judge: Callable[[RunContext, Done, Outcome], StepResult]
    main: Check  # stands for the step when it is not done
    purpose: str = ""  # the question that it answers, for people who do not know its name
    decision: str = ""  # what to do when it fails; the API gives it, so a released one stays
    advice: str = ""  # plainer words for that, on pages
    needs: tuple[str, ...] = ()
    counts: bool = True  # towards the verdict and acceptance
    # Given the run's manifest, and that of the reference which it could roll back to.
    applies: Callable[[Manifest, Manifest | None], bool] = lambda manifest, way_back: True
    needs_reference: bool = False  # only a run that is compared with another has it
    blocking: tuple[str, ...] = ()  # only these checks' failure skips the steps that need it; by default, any
    not_done: Callable[[Manifest, str], Sequence[Finding]] | None = None  # given the reason, in place of `main`
