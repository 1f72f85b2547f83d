"""How `rackproof check` looks in a terminal. All that the host sent is shown as plain text, never as markup."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from acceptance.steps import plan
from acceptance.steps.context import DECISIONS, ROLLBACK_CHECK, STEPS, StepResult
from acceptance.steps.local_run import LocalRun
from common.text import counted, printable
from common.verdicts import Finding, Verdict

_STYLES = {
    Verdict.PASSED: "green",
    Verdict.NEEDS_REVIEW: "yellow",
    Verdict.NOT_CHECKED: "yellow",
    Verdict.FAILED: "bold red",
}
_LOG_KEPT = 4000  # characters of each step's log
_LOG_LINES = 8


class Progress:
    """The steps so far, and the end of each one's log."""

    def __init__(self, run: LocalRun) -> None:
        self.run = run
        self.logs: dict[str, str] = {}
        self._current, self._started, self._progress = "", 0.0, ""
        self._spinner = Spinner("dots")

    def hear(self, step: str, kind: str, data: Mapping[str, Any]) -> None:
        if kind == "step_started":
            self._current, self._started, self._progress = step, time.monotonic(), ""
        elif kind == "progress":
            self._progress = printable(f"{data['done']:,.0f} of {data['total']:,.0f} {data['label']}")
        elif kind == "log":
            self.logs[step] = (self.logs.get(step, "") + data["text"])[-_LOG_KEPT:]

    def log_end(self, step: str) -> list[str]:
        return [line for line in printable(self.logs.get(step, "")).splitlines() if line.strip()][-_LOG_LINES:]

    def __rich__(self) -> RenderableType:
        table = Table.grid(padding=(0, 2))
        for name in _shown_steps(self.run):
            state: RenderableType = Text("Waiting", "dim")
            if name in self.run.done:
                state = _step_verdict(self.run.done[name])
            elif name == self._current:
                self._spinner.update(text=Text(f"Running, {time.monotonic() - self._started:.0f} s  {self._progress}"))
                state = self._spinner
            table.add_row(_label(name), state)
        log = [Text(line, "dim", no_wrap=True, overflow="ellipsis") for line in self.log_end(self._current)]
        return Group(table, Text(), *log)


def follow(run: LocalRun) -> Progress:
    """Complete the run while showing how it goes, on standard error."""
    console, progress = Console(stderr=True), Progress(run)
    if console.is_terminal:
        with Live(progress, console=console, transient=True, refresh_per_second=8):
            run.complete(progress.hear)
    else:
        run.complete(progress.hear)
    return progress


def report(progress: Progress, saved: Path | None) -> None:
    run, console = progress.run, Console(highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # in a file, a sentence stays on one line where a search can find it
    application = run.context.manifest.application
    lines = [Text(f"{application.name} {application.version or ''}".strip(), "bold"), Text()]
    _print(console, lines)
    for name in _shown_steps(run):
        result = run.done[name]
        _print(console, [Text.assemble((f"{_label(name):<16}", "bold"), _step_verdict(result))])
        for finding in result.findings:
            _hanging(console, _check_verdict(finding), _check(finding))
        if result.verdict is Verdict.FAILED:
            _hanging(console, Text("Decision", "bold"), Text(DECISIONS[name]))
            for number, line in enumerate(progress.log_end(name)):
                _hanging(console, Text("" if number else "Log", "dim"), Text(line[:300], "dim"))
    _print(console, [Text(), *_summary(run), *([Text(f"Kept as {printable(str(saved))}", "dim")] if saved else [])])


def _print(console: Console, lines: list[Text]) -> None:
    for line in lines:
        console.print(line, soft_wrap=True)


def _hanging(console: Console, head: Text, body: Text) -> None:
    head.align("left", 14)
    for number, line in enumerate(body.wrap(console, max(20, console.width - 16))):
        line.rstrip()
        _print(console, [Text.assemble("  ", " " * 14 if number else head, line)])


def _shown_steps(run: LocalRun) -> list[str]:
    return [name for name in plan.course(run.context) if name in DECISIONS]


def _label(name: str) -> str:
    return name.replace("_", " ")


def _step_verdict(result: StepResult) -> Text:
    if not any(finding.required for finding in result.findings):
        return Text("Not checked, and not required", "dim")
    return Text(result.verdict.label, _STYLES[result.verdict])


def _check_verdict(finding: Finding) -> Text:
    return Text(finding.verdict.label, _STYLES[finding.verdict]) if finding.required else Text("Not required", "dim")


def _check(finding: Finding) -> Text:
    if finding.verdict is Verdict.PASSED or not finding.required:
        said = finding.observed or finding.reason
    else:
        said = finding.reason + (f"\nExpected: {finding.expected}" if finding.expected else "")
    return Text(printable(f"{finding.name}: {said}"), "" if finding.required else "dim")


def _summary(run: LocalRun) -> list[Text]:
    verdict = plan.run_verdict(run.done)
    required = [finding for name in STEPS for finding in run.done[name].findings if finding.required]
    passed = sum(finding.verdict is Verdict.PASSED for finding in required)
    lines = [
        Text.assemble(
            (verdict.label, f"bold {_STYLES[verdict]}"),
            f": {passed} of {counted(len(required), 'required check')} passed.",
            "" if run.state == "finished" else f" The run was {run.state}.",
            " This was a diagnostic run: it qualifies nothing." if run.selection else "",
        )
    ]
    if ROLLBACK_CHECK in run.done and run.done[ROLLBACK_CHECK].verdict is not Verdict.PASSED:
        lines.append(Text("The rollback check did not pass: the way back to the reference is not proven.", "yellow"))
    return lines
