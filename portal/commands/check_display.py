"""Show a run on this machine as the client shows one on a portal."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from acceptance.steps import plan, saved_runs
from acceptance.steps.context import DECISIONS
from acceptance.steps.local_run import LocalRun
from portal.client import display


class Progress(display.Progress):
    def __init__(self, run: LocalRun) -> None:
        super().__init__()
        self.run = run
        self._look()

    def hear(self, step: str, kind: str, data: Mapping[str, Any]) -> None:
        super().hear(step, kind, data)
        if kind == "step_judged":
            self._look()

    def _look(self) -> None:
        self.steps = [self._step(name) for name in plan.course(self.run.context) if name in DECISIONS]

    def _step(self, name: str) -> dict[str, Any]:
        result = self.run.done.get(name)
        checks = [vars(finding) for finding in result.findings] if result else []
        return {"name": name, "verdict": result and result.verdict, "checks": checks}


def follow(run: LocalRun) -> Progress:
    """Complete the run while showing how it goes, on standard error."""
    progress = Progress(run)
    with display.showing(progress):
        run.complete(progress.hear)
    return progress


def report(progress: Progress, saved: Path | None) -> None:
    run, application = progress.run, progress.run.context.manifest.application
    shown = saved_runs.as_json(run) | {"diagnostic": run.selection is not None}
    title = f"{application.name} {application.version or ''}"
    display.report(shown, progress, title, f"Kept as {saved}" if saved else "")
