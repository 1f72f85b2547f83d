"""Remove the builds that only the named jobs used."""

from __future__ import annotations

from .. import builds
from ..context import StepContext


def run(step: StepContext) -> None:
    removed = builds.release(step.home, set(step.arguments["jobs"]), step.arguments["keep"])
    step.observe("removed", {"count": len(removed)})
