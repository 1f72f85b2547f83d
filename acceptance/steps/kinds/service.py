"""Did the service get ready, and stay up for as long as the workload ran? Judges what `remote.probe.services` saw."""

from typing import Any, Literal

from acceptance.manifest import Manifest
from acceptance.steps.checks import Check
from acceptance.steps.evidence import Command, Shape, duration, read
from common.text import printable
from common.verdicts import Finding
from remote.steps import Outcome

CHECK = Check("execution-service", "The service stays up", "Ready in time, and still ready after the workload")


class _Service(Shape):
    ready_before: bool
    reached: Literal["start", "ready", "worked", "end"]
    ready_after: float
    ended: Command | None
    last_try: Command | None
    log: str


def arguments_for(manifest: Manifest) -> dict[str, Any]:
    return {"service": manifest.service.model_dump()} if manifest.service else {}


def seconds_for(manifest: Manifest) -> float:
    return manifest.service.timeout if manifest.service else 0


def cut_the_workload_short(manifest: Manifest, outcome: Outcome) -> bool:
    return bool(manifest.service) and read(outcome, "service", _Service).reached in ("start", "ready")


def judge_service(manifest: Manifest, outcome: Outcome) -> list[Finding]:
    if manifest.service is None:
        return []
    seen = read(outcome, "service", _Service)
    observed = "Never ready" if seen.reached == "start" else f"Ready after {duration(seen.ready_after)}"
    if fault := _fault(seen, manifest.service.timeout):
        lines = [line.rstrip()[-300:] for line in printable(seen.log).splitlines() if line.strip()]
        log = "\n".join(["Its log ends:", *lines[-8:]]) if lines else "It printed nothing."
        return [CHECK.failed(f"{fault} {log}", observed)]
    if seen.ready_before:
        reason = (
            "`service.ready` exited 0 before the service was started, so another server may have taken the load. "
            "Stop that one, or make `ready` ask this one."
        )
        return [CHECK.needs_review(reason, observed)]
    return [CHECK.passed(f"{observed}, and up until it was stopped")]


def _fault(seen: _Service, timeout: float) -> str:
    if seen.ended:
        when = "before it was ready" if seen.reached == "start" else "while the workload needed it"
        advice = " `service.start` must keep running in the foreground." * seen.ended.succeeded
        return f"The service {seen.ended.ending}, {when}.{advice}"
    if seen.reached == "end":
        return ""
    asked = f" {seen.last_try.failure('`ready` last').rstrip('.')}." if seen.last_try else ""
    if seen.reached == "start":
        return f"The service was not ready within {duration(timeout)}.{asked}"
    return f"The service was no longer ready after the workload.{asked}"
