"""The GPU driver's lines of the kernel log. The rest of the log is the provider's own business, and stays here."""

from __future__ import annotations

import re

from ..context import StepContext
from ..gpu_tools import MOST_BYTES, call, patience
from ..gpus import send

# The journal goes first, since it still holds what has dropped out of the kernel's ring buffer.
_COMMANDS = ("journalctl -k -b --no-pager -o short-monotonic", "dmesg")
_KERNEL_LINE = re.compile(rb"^\[ *\d+\.\d+\]", re.MULTILINE)
_ABOUT_GPUS = re.compile(rb"NVRM|Xid|nvidia|nvswitch|amdgpu", re.IGNORECASE)


def run(step: StepContext) -> None:
    if step.arguments["vendor"] == "amd":
        step.observe("limit", {"reason": "Xid codes are NVIDIA's. amdgpu's messages are kept, and not judged."})
    refusal = ""
    for command in _COMMANDS:
        answer = call(command.split(), step.environment, patience(step.arguments))
        # Without permission journalctl still exits 0, having shown nothing: that is not a clean log.
        if answer.exit_code != 0 or not (_KERNEL_LINE.search(answer.output) or _ABOUT_GPUS.search(answer.output)):
            refusal = answer.text.strip().rpartition("\n")[2][:200] if answer.state == "answered" else refusal
            continue
        lines = [line for line in answer.output.splitlines() if _ABOUT_GPUS.search(line)]
        if not lines:  # even a sound driver says that it was loaded
            refusal = "it holds no line of the GPU driver, so it is another kernel's or has been overwritten"
            continue
        text = b"\n".join([f"$ {command}".encode(), *lines, b""])
        send(step, "kernel-log.txt", text[:MOST_BYTES], command=command)
        if step.arguments["vendor"] != "amd" and b"NVRM: loading" not in text:
            reason = "The log no longer reaches back to the loading of the driver, so earlier Xids may be missing."
            step.observe("limit", {"reason": reason})
        return
    why = f": {refusal.rstrip('.')}." if refusal else "."
    step.observe("limit", {"reason": f"The kernel log could not be read{why}"})
