"""How a run looks in a terminal, here or on a portal. All that a host sent is shown as plain text, never as markup."""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from common.text import counted, printable
from common.verdicts import Verdict
from portal.client import gate
from portal.client.output import one_line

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

    def __init__(self, *, mark_done: bool = False) -> None:
        """`mark_done` is for steps that get no verdict of their own."""
        self._done: set[str] | None = set() if mark_done else None
        self.steps: list[Mapping[str, Any]] = []  # as in a run's JSON
        self.logs: dict[str, str] = {}
        self._current, self._started, self._progress = "", 0.0, ""
        self._spinner = Spinner("dots")

    def hear(self, step: str, kind: str, data: Mapping[str, Any]) -> None:
        if kind == "step_started":
            self._current, self._started, self._progress = step, time.monotonic(), ""
        elif kind == "step_ended" and self._done is not None:
            self._done.add(step)
        elif kind == "progress":
            self._progress = progress_text(data)
        elif kind == "log":
            self.logs[step] = (self.logs.get(step, "") + data["text"])[-_LOG_KEPT:]

    def log_end(self, step: str) -> list[str]:
        return [line for line in printable(self.logs.get(step, "")).splitlines() if line.strip()][-_LOG_LINES:]

    def __rich__(self) -> RenderableType:
        table = Table.grid(padding=(0, 2))
        for step in self.steps:
            state: RenderableType = Text("Waiting", "dim")
            if step["verdict"]:
                state = step_verdict(step)
            elif step["name"] in (self._done or ()):
                state = Text("Done")
            elif step["name"] == self._current:
                self._spinner.update(text=Text(f"Running, {time.monotonic() - self._started:.0f} s  {self._progress}"))
                state = self._spinner
            table.add_row(Text(label(step["name"])), state)
        log = [Text(f"| {line}", "dim", no_wrap=True, overflow="ellipsis") for line in self.log_end(self._current)]
        return Group(table, Text(), *log)


@contextmanager
def showing(progress: Progress) -> Iterator[bool]:
    """Draw it on standard error for as long as the block lasts, if that is a terminal. Gives whether it is."""
    console = Console(stderr=True)
    if not (console.is_terminal and sys.stderr.isatty()):  # a CI that forces colour still keeps a plain log
        yield False
        return
    with Live(progress, console=console, transient=True, refresh_per_second=8, redirect_stdout=False):
        yield True


def report(run: gate.Run, progress: Progress, title: str, footer: str = "", *, strict: bool = True) -> None:
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = 10_000  # in a file, a sentence stays on one line where a search can find it
    _print(console, [Text(one_line(title), "bold"), Text()])
    for step in gate.shown_steps(run):
        _print(console, [Text.assemble((f"{label(step['name']):<16}", "bold"), step_verdict(step))])
        for check in step["checks"]:
            _hanging(console, _check_verdict(check), _check(check))
        if step["verdict"] == Verdict.FAILED:
            _hanging(console, Text("Decision", "bold"), Text(printable(step["decision"])))
            for number, line in enumerate(progress.log_end(step["name"])):
                _hanging(console, Text("" if number else "Log", "dim"), Text(line[:300], "dim"))
    if run.get("loosened"):
        _print(console, [Text("loosened criteria", "bold")])
        for check in run["loosened"]:
            _hanging(console, Text("Signed off") if gate.is_settled(check) else _check_verdict(check), _check(check))
    _print(console, [Text(), *_summary(run, strict), *([Text(printable(footer), "dim")] if footer else [])])


def label(name: str) -> str:
    return one_line(name).replace("_", " ")


def progress_text(data: Mapping[str, Any]) -> str:
    return one_line(f"{data['done']:,.0f} of {data['total']:,.0f} {data['label']}")


def step_verdict(step: Mapping[str, Any]) -> Text:
    if not step["verdict"]:
        return Text("Not ended", "dim")
    if not any(check["required"] for check in step["checks"]):
        return Text("Not checked, and not required", "dim")
    return _verdict(step["verdict"])


def _print(console: Console, lines: list[Text]) -> None:
    for line in lines:
        line.plain = line.plain.encode(console.encoding, "replace").decode(console.encoding)
        console.print(line, soft_wrap=True)


def _hanging(console: Console, head: Text, body: Text) -> None:
    head.align("left", 14)
    for number, line in enumerate(body.wrap(console, max(20, console.width - 16))):
        line.rstrip()
        mark = "| " if line.plain.lstrip().startswith("::") else ""  # to GitHub Actions such a line is a command
        _print(console, [Text.assemble("  ", " " * 14 if number else head, mark, line)])


def _verdict(verdict: str) -> Text:
    return Text(Verdict(verdict).label, _STYLES[Verdict(verdict)])


def _check_verdict(check: Mapping[str, Any]) -> Text:
    return _verdict(check["verdict"]) if check["required"] else Text("Not required", "dim")


def _check(check: Mapping[str, Any]) -> Text:
    if check["verdict"] == Verdict.PASSED or not check["required"]:
        said = check["observed"] or check["reason"]
    else:
        said = check["reason"] + (f"\nExpected: {check['expected']}" if check["expected"] else "")
        if resolution := check.get("resolution"):  # only a portal has decisions
            standing = {"reviewed": "Its owner has reviewed it.", "gap": "It is accepted as a gap."}
            said += "\n" + standing.get(resolution, f"Key: {check['key']}")
    return Text(printable(f"{check['name']}: {said}"), "" if check["required"] else "dim")


def _summary(run: gate.Run, strict: bool) -> list[Text]:
    required = gate.required_checks(run)
    passed = sum(check["verdict"] == Verdict.PASSED for check in required)
    head = _verdict(run["verdict"]) if run["verdict"] else Text("No verdict yet")
    if run["verdict"] == Verdict.PASSED and gate.objections(run, strict=strict):
        head = Text("Not qualified", "yellow")
    head.stylize("bold")
    count = f": {passed} of {counted(len(required), 'required check')} passed."
    lines = [Text.assemble(head, " ".join([count, *map(one_line, gate.reservations(run, strict=strict))]))]
    if run.get("can_be_baseline"):
        command = f'rackproof accept {run["id"]} --baseline --reason "..."'
        lines.append(Text(f"Nothing is open but the first values. If they are right: {one_line(command)}"))
    if run.get("trial"):
        lines.append(Text("This was a trial: it cannot be accepted."))
    if (loosened := gate.unsigned(run)) and (run.get("trial") or not strict):
        then = "A run to be accepted will need a sign-off." if strict else "With --strict, that exits 1."
        lines.append(
            Text(f"It has {counted(len(loosened), 'loosened criterion', 'loosened criteria')}. {then}", "yellow")
        )
    if run["state"] in gate.ENDED and gate.way_back_unproven(run):
        lines.append(Text("The rollback check did not pass: the way back to the reference is not proven.", "yellow"))
    if run.get("simulated"):
        lines.append(Text("SIMULATED: this run used simulated GPUs and says nothing about real hardware.", "yellow"))
    return lines
