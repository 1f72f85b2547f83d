"""Run a provider's provisioning script, and send back how it ended and what it answered."""

from __future__ import annotations

from ..context import StepContext

MAX_ANSWER = 8192


def run(step: StepContext) -> None:
    script, answer = step.job_folder / "script", step.job_folder / "answer.json"
    script.write_bytes(step.arguments["text"].encode())
    script.chmod(0o700)
    answer.write_bytes(b"")  # made here, so that it stays readable when the script has become root
    variables = {**step.arguments["variables"], "RACKPROOF_ANSWER": str(answer)}
    finished = step.run([str(script)], env=variables, leaves_running=True)
    with open(answer, "rb") as file:
        answered = file.read(MAX_ANSWER).decode(errors="replace")
    last_line = finished.output.strip().rpartition("\n")[2][-300:]
    step.observe("script", {"exit_code": finished.exit_code, "last_line": last_line, "answer": answered})
