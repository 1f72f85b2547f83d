"""`scope`, then `inventory`."""

from __future__ import annotations

from ..context import StepContext
from . import inventory, scope


def run(step: StepContext) -> None:
    drivers = scope.look(step)
    step.observe("scoped", {})
    inventory.look(step, drivers)
