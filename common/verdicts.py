"""The four ways a check can end, and what a check records."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    """Listed from best to worst."""

    PASSED = "passed"
    NEEDS_REVIEW = "needs_review"
    NOT_CHECKED = "not_checked"
    FAILED = "failed"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


VERDICT_CHOICES = [(verdict.value, verdict.label) for verdict in Verdict]


def worst(verdicts: Iterable[Verdict | str]) -> Verdict:
    """The worst of some verdicts. Nothing at all is not a pass."""
    return max(map(Verdict, verdicts), key=list(Verdict).index, default=Verdict.NOT_CHECKED)


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One judged check. `expected`, `observed` and `reason` are plain sentences or values, never markup."""

    key: str  # [a-z0-9-], at most 120 long, unique within its run and the same from run to run
    name: str
    verdict: Verdict
    expected: str = ""
    observed: str = ""
    reason: str = ""
    required: bool = True
    owner: str = ""  # an e-mail address; empty means the acceptance owner
    affects_service: bool = False
    files: tuple[str, ...] = ()  # names of the step's attachments that a reviewer should see

    def __post_init__(self) -> None:
        if self.verdict is not Verdict.PASSED and not self.reason:
            raise ValueError(f"Check {self.key} did not pass, so it needs a reason.")
