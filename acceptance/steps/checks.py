"""A check before it has a verdict, so that each way of ending it is one line."""

from dataclasses import dataclass

from common.text import printable
from common.verdicts import Finding, Verdict

_MAX_CHARACTERS = 4000


@dataclass(frozen=True)
class Check:
    key: str
    name: str
    expected: str = ""
    owner: str = ""
    affects_service: bool = False

    def passed(self, observed: str) -> Finding:
        return self._ends(Verdict.PASSED, observed, "")

    def failed(self, reason: str, observed: str = "") -> Finding:
        return self._ends(Verdict.FAILED, observed, reason)

    def needs_review(self, reason: str, observed: str = "") -> Finding:
        return self._ends(Verdict.NEEDS_REVIEW, observed, reason)

    def not_checked(self, reason: str, observed: str = "") -> Finding:
        return self._ends(Verdict.NOT_CHECKED, observed, reason)

    def recorded(
        self, observed: str, reason: str = "The manifest does not state this, so it is only recorded."
    ) -> Finding:
        """Shown, but neither judged nor required."""
        return self._ends(Verdict.NOT_CHECKED, observed, reason, required=False)

    def _ends(self, verdict: Verdict, observed: str, reason: str, *, required: bool = True) -> Finding:
        return Finding(
            key=self.key,
            name=self.name,
            verdict=verdict,
            expected=self.expected,
            observed=bounded(observed),
            reason=bounded(reason),
            required=required,
            owner=self.owner,
            affects_service=self.affects_service,
        )


def bounded(text: str) -> str:
    return printable(text if len(text) <= _MAX_CHARACTERS else text[: _MAX_CHARACTERS - 1] + "…")
