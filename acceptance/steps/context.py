"""Everything that planning and judging a run may know, as plain data."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from acceptance.criteria.figures import Figure
from acceptance.manifest import Manifest
from acceptance.steps.builds import SETUP, as_built
from common.verdicts import Finding, Verdict, worst
from orders.terms import Terms
from remote.steps import Attachment, Plan

ROLLBACK_CHECK = "rollback_check"
ROLLBACK_STATE = "rollback_state"  # stored for the rollback check, and never shown

# Criteria that were loosened are stored as checks of this step. They hold acceptance back, not the verdict.
LOOSENED = "loosened"

# Passed only when the workload ran to its end. No gap can stand in for it.
WORKLOAD_FINISHED = "execution-finished"

BECOMES_BASELINE = "so this result becomes the baseline once the run is adopted."
# A criterion with exactly this reason has raised no doubt of its own. Stored checks are known by it, so it stays.
FIRST_BASELINE = f"There is no reference yet, {BECOMES_BASELINE}"


def on_host(key: str, rank: int) -> str:
    """A check's key on one of an order's other servers."""
    return f"{key}-on-host-{rank}"


def on_any_host(key: str) -> str:
    """The key that the same check has on the first server."""
    return re.sub(r"-on-host-\d+$", "", key)


@dataclass(frozen=True, kw_only=True)
class StepResult:
    name: str
    findings: tuple[Finding, ...]
    facts: Mapping[str, Any] = field(default_factory=dict)  # JSON that later steps and later runs compare with
    attachments: Mapping[str, Attachment] = field(default_factory=dict)
    # By the finding's key, for pages only. A Finding has no such field, since signed reports hold all of its fields.
    figures: Mapping[str, Figure] = field(default_factory=dict)

    @property
    def verdict(self) -> Verdict:
        return worst(finding.verdict for finding in self.findings if finding.required)


Done = Mapping[str, StepResult]  # the results so far, by name


@dataclass(frozen=True, kw_only=True)
class Rental:
    """What the order promises and what was delivered."""

    terms: Terms
    login: str
    allocated_uuids: tuple[str, ...]  # of the allocated GPUs whose UUID is known
    inspected_uuids: tuple[str, ...]  # from the pinned inspection report; empty when there is none
    seconds_left: float
    team: str = ""


@dataclass(frozen=True, kw_only=True)
class Reference:
    """The adopted run that a candidate is compared with."""

    run_id: str  # also names its folder on the host
    manifest: Manifest
    steps: Mapping[str, StepResult]
    on_this_host: bool  # False after a renewal or a replaced host: its output folder is not here
    live: bool = True  # False for a baseline carried over from an earlier order: nothing to roll back to
    damaged: bool = False  # its Python or packages have since been found changed
    kept: bool = False  # the portal has a copy of its output
    not_kept: str = ""  # a sentence on why it has none

    def facts(self, step: str) -> Mapping[str, Any]:
        return self.steps[step].facts if step in self.steps else {}

    @property
    def built(self) -> Manifest:
        return as_built(self.manifest, self.facts(SETUP))


@dataclass(frozen=True, kw_only=True)
class Selection:
    """The part of a manifest that a diagnostic run covers."""

    steps: tuple[str, ...] = ()  # none for all of them
    input: str = ""  # one match of `loading.inputs`, by name or stem


@dataclass(frozen=True)
class Place:
    """Of this host, among those that run the workload together."""

    rank: int = 0
    count: int = 1
    main_address: str = "127.0.0.1"


@dataclass(frozen=True, kw_only=True)
class RunContext:
    run_id: str  # also the job's id
    manifest: Manifest
    plan: Plan = ()
    rental: Rental | None = None  # None for `rackproof check`
    reference: Reference | None = None
    selection: Selection | None = None  # None for a full run
    place: Place = Place()
