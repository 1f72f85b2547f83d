"""A run on this machine, with no portal."""

import os
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from acceptance.manifest import Manifest, changes, load_manifest
from acceptance.steps import plan
from acceptance.steps.context import Reference, RunContext, Selection, StepResult
from common.text import printable
from common.verdicts import Verdict
from remote.local import LocalProbe, default_home
from remote.probe.journal import job_folder
from remote.steps import Ending, Step

OnEvent = Callable[[str, str, Mapping[str, Any]], None]  # the step's name, the kind of event and its data


def folder_of(run_id: str) -> Path:
    return job_folder(default_home(), run_id)


def manifest_in(source: str, folder: Path) -> Manifest:
    """A relative `source.git` starts at the manifest's folder, and with no `source` a relative `workdir` does."""
    manifest = load_manifest(source)
    if origin := manifest.source:
        git = str(folder / os.path.expanduser(origin.git)) if origin.is_path else origin.git
        return manifest.model_copy(update={"source": origin.model_copy(update={"git": git})})
    return manifest.model_copy(update={"workdir": str(folder / os.path.expanduser(manifest.workdir))})


@dataclass
class LocalRun:
    source: str
    manifest_folder: Path
    reference: Reference | None = None
    selection: Selection | None = None
    state: str = "queued"
    done: dict[str, StepResult] = field(default_factory=dict)
    context: RunContext = field(init=False)

    def __post_init__(self) -> None:
        manifest, reference = manifest_in(self.source, self.manifest_folder), self.reference
        way_back = reference.manifest if reference and reference.live and not self.selection else None
        self.context = RunContext(
            run_id=str(uuid.uuid4()),
            manifest=manifest,
            plan=plan.plan_for(manifest, way_back, compared=reference is not None),
            reference=self.reference,
            selection=self.selection,
        )

    @property
    def folder(self) -> Path:
        return folder_of(self.context.run_id)

    @property
    def verdict(self) -> Verdict:
        return plan.run_verdict(self.context.plan, self.done)

    def change_record(self) -> changes.ChangeRecord | None:
        if self.reference is None:
            return None
        before, after = plan.observed(self.reference.steps), plan.observed(self.done)
        return changes.compare(
            self.reference.manifest, self.context.manifest, observed_before=before, observed_after=after
        )

    def loosened(self) -> list[changes.Loosening]:
        return changes.loosened(self.reference.manifest, self.context.manifest) if self.reference else []

    def complete(self, on_event: OnEvent = lambda step, kind, data: None) -> None:
        """Take every step. Ctrl-C ends the workload and leaves the run cancelled."""
        self.state = "running"
        try:
            with LocalProbe(default_home(), self.context.run_id) as probe:
                for planned in self.context.plan:
                    coming = plan.request(self.context, self.done, planned.name)
                    if isinstance(coming, Step):
                        outcome = probe.run(coming, partial(on_event, coming.name))
                        if outcome.ending in (Ending.INTERRUPTED, Ending.CANCELLED):
                            return self._stop(outcome.ending, f"The run was {outcome.ending}. {outcome.detail}")
                        coming = plan.judge(self.context, self.done, coming.name, outcome)
                    self.done[coming.name] = coming
                    on_event(coming.name, "step_judged", {})
        except KeyboardInterrupt:
            return self._stop(Ending.CANCELLED, "The run was cancelled.")
        self.state = "finished"

    def _stop(self, ending: Ending, reason: str) -> None:
        self.state = ending.value
        for result in plan.unfinished(self.context, self.done, printable(reason).strip()):
            self.done[result.name] = result
