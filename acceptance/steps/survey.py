"""A survey: `scope` and `inventory` as one step on the host, since neither waits for the other's verdict."""

from dataclasses import replace

from acceptance.steps import plan
from acceptance.steps.context import RunContext, StepResult
from acceptance.steps.kinds import inventory, scope
from acceptance.steps.requests import within_rental
from remote.steps import Ending, Outcome, Step


def request(context: RunContext) -> Step:
    first, second = scope.request(context, {}), inventory.request(context, {})
    timeout = within_rental(context, first.timeout + second.timeout)
    return replace(second, name="survey", task="survey", timeout=timeout)


def has_scope(outcome: Outcome) -> bool:
    """Whether the first half came in whole, however the step ended."""
    return outcome.last("scoped") is not None


def judge(context: RunContext, outcome: Outcome) -> list[StepResult]:
    """A changed GPU counts even when the listing of packages then fails."""
    scoped = replace(outcome, ending=Ending.COMPLETED) if has_scope(outcome) else outcome
    return [plan.judge(context, {}, "scope", scoped), plan.judge(context, {}, "inventory", outcome)]
