"""Show a run on this machine as the client shows one on a portal."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from acceptance.steps import saved_runs
from acceptance.steps.context import ROLLBACK_CHECK
from acceptance.steps.local_run import LocalRun
from common.text import counted, listed
from portal.client import display
from portal.client.output import one_line

_CHANGES_SHOWN = 20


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
        shown = [step.name for step in self.run.context.plan if step.counts or step.name == ROLLBACK_CHECK]
        self.steps = [self._step(name) for name in shown]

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


def report(progress: Progress, saved: Path | None, *, strict: bool) -> None:
    run, application = progress.run, progress.run.context.manifest.application
    title = f"{application.name} {application.version or ''}"
    footer = [*_changes(run), *([f"Kept as {saved}"] if saved else [])]
    display.report(saved_runs.as_json(run), progress, title, "\n".join(footer), strict=strict)


def _changes(run: LocalRun) -> Iterator[str]:
    if (record := run.change_record()) is None:
        return
    yield f"{counted(len(record.changed), 'change')} since the reference{':' if record.changed else '.'}"
    for row in record.changed[:_CHANGES_SHOWN]:
        yield f"  {_brief(row.item)}: {_brief(row.before)} -> {_brief(row.after)}"
    if (more := len(record.changed) - _CHANGES_SHOWN) > 0:
        yield f"  and {more:,} more, which --json lists"
    if record.broad:
        yield f"This is a broad change: the {listed(list(record.broad))} move together."


def _brief(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= 120 else line[:119] + "…"
