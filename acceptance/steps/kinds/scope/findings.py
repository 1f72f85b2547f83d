"""How the scope step writes down what it found."""

from dataclasses import replace

from common.text import printable
from common.verdicts import Finding, Verdict


def scope_finding(key: str, name: str, expected: str, observed: str, verdict: Verdict, reason: str = "") -> Finding:
    return Finding(key=f"scope-{key}", name=name, expected=expected, observed=observed, verdict=verdict, reason=reason)


def only_recorded(key: str, name: str, observed: str, reason: str = "There is no order to compare with.") -> Finding:
    return replace(scope_finding(key, name, "", observed, Verdict.NOT_CHECKED, reason), required=False)


def shown(value: object) -> str:
    return printable(str(value))[:120]
