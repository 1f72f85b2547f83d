"""Follow a run on a portal. Events are numbered, so asking from the last one loses and repeats nothing."""

import time
from collections.abc import Mapping
from typing import Any

from common.text import counted, printable
from portal.client import display, gate
from portal.client.connection import Portal
from portal.client.output import one_line, say

_HEARD = ["step_started", "log", "progress", "step_ended"]
_SHORTEST_PAUSE, _MAX_PAUSE = 1.0, 5.0
_MAX_LINE = 10_000
_PROGRESS_EVERY = 10  # seconds between two lines of progress in a file


class Transcript:
    """For a CI log: whole lines, each behind its step's name, so that none can pose as ours or as the CI's."""

    def __init__(self) -> None:
        self._step, self._unended, self._progress_at = "", "", float("-inf")
        self._judged: set[str] = set()

    def hear(self, step: str, kind: str, data: Mapping[str, Any]) -> None:
        if step != self._step or kind == "step_ended":
            self.flush()
        self._step = step
        if kind == "log":
            *lines, self._unended = (self._unended + data["text"]).split("\n")
            self._log(lines)
            if len(self._unended) > _MAX_LINE:
                self.flush()
        elif kind == "step_started":
            self._line(step, " ", "Started")
        elif kind == "progress" and time.monotonic() - self._progress_at >= _PROGRESS_EVERY:
            self._progress_at = time.monotonic()
            self._line(step, " ", display.progress_text(data))

    def judged(self, step: Mapping[str, Any]) -> None:
        if step["verdict"] and step["name"] not in self._judged:
            self._judged.add(step["name"])
            self._line(step["name"], " ", display.step_verdict(step).plain)

    def flush(self) -> None:
        self._log([self._unended] if self._unended else [])
        self._unended = ""

    def _log(self, lines: list[str]) -> None:
        for line in lines:
            for part in printable(line).splitlines() or [""]:
                self._line(self._step, "|", part)

    def _line(self, step: str, mark: str, text: str) -> None:
        say(f"{display.label(step):<14} {mark} {text}".rstrip())


def watch(portal: Portal, run_id: str, progress: display.Progress, *, timeout: float | None, quiet: bool) -> gate.Run:
    """The run once it has ended, or as it stands when the time is up."""
    if quiet:
        return _follow(portal, run_id, progress, None, timeout)
    with display.showing(progress) as drawn:
        return _follow(portal, run_id, progress, None if drawn else Transcript(), timeout)


def _follow(
    portal: Portal, run_id: str, progress: display.Progress, transcript: Transcript | None, timeout: float | None
) -> gate.Run:
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    last, pause, trouble, ahead = 0, _SHORTEST_PAUSE, "", 0
    while True:
        # The run first: once it has ended, the events that are read next are all that there will be.
        run = portal.get(f"runs/{run_id}/")
        progress.steps, seen = gate.shown_steps(run), last
        names = [step["name"] for step in progress.steps]
        for event in portal.each(f"runs/{run_id}/events/", after=last, kind=_HEARD):
            last = event["number"]
            progress.hear(event["step"], event["kind"], event["data"])
            if transcript:
                if event["kind"] == "step_started" and event["step"] in names:
                    for step in progress.steps[: names.index(event["step"])]:
                        transcript.judged(step)
                transcript.hear(event["step"], event["kind"], event["data"])
        if run["trouble"] and run["trouble"] != trouble:
            say(f"The portal cannot reach the host, and keeps trying: {one_line(run['trouble'])}")
        if run.get("jobs_ahead") not in (None, 0, ahead):
            say(f"The run is queued behind {counted(run['jobs_ahead'], 'job')} on its host.")
        trouble, ahead = run["trouble"], run.get("jobs_ahead", 0)
        left = deadline - time.monotonic()
        over = run["state"] in gate.ENDED or left <= 0
        if transcript:
            if over:
                transcript.flush()
            for step in progress.steps:
                transcript.judged(step)
        if over:
            return dict(run)
        pause = _SHORTEST_PAUSE if last > seen else min(1.5 * pause, _MAX_PAUSE)
        time.sleep(min(pause, left))
