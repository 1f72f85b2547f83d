"""The GPU driver's lines of the kernel log. The rest of the log is the provider's own business, and stays here."""

from __future__ import annotations

import re

from ..context import StepContext
from ..gpu_tools import MAX_BYTES, call, patience
from ..gpus import send

# dmesg has the newest lines for certain; the journal still holds those that have dropped out of the ring buffer.
_SOURCES = (("dmesg", "kernel-log.txt"), ("journalctl -k -b --no-pager -o short-monotonic", "kernel-log-journal.txt"))
ABOUT_GPUS = re.compile(rb"NVRM|Xid \(|nvidia-nvswitch|amdgpu")


def run(step: StepContext) -> None:
    amd = step.arguments["vendor"] == "amd"
    refusal, sent = "", False
    for command, name in _SOURCES:
        answer = call(command.split(), step.environment, patience(step.arguments))
        lines = [line for line in answer.output.splitlines() if ABOUT_GPUS.search(line)]
        # Even a sound driver says that it was loaded. Without permission journalctl shows nothing and exits 0.
        if lines:
            text = b"\n".join([f"$ {command}".encode(), *lines, b""])
            send(step, name, text[:MAX_BYTES], command=command)
            sent = True
            if answer.exit_code == 0 and (amd or b"NVRM: loading" in text):
                return
        elif command == "dmesg" and answer.state == "answered" and answer.output.strip():
            last_line = answer.text.strip().rpartition("\n")[2][:200].rstrip(".")
            refusal = f": {last_line}" if answer.exit_code else ": it holds no line of the GPU driver"
    if sent:
        reason = "The log does not reach from the loading of the driver to now, so Xids may be missing."
    else:
        reason = f"The kernel log could not be read{refusal}."
    step.observe("limit", {"reason": reason})
