"""Sends files of the output along: each once, and within the limits."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Any

from . import files, limits
from .context import HoldsSecret, StepContext

_PAST_LIMIT = f"is past the limit of {limits.ATTACHMENTS:,} files and {limits.ATTACHED // limits.MIB:,} MiB a run"


class Sender:
    def __init__(self, step: StepContext) -> None:
        self.step = step
        self.sent: dict[str, Path] = {}
        self.parts: set[str] = set()
        self.allowance = limits.Allowance()  # asked first, so that no file is read in vain

    def send(self, path: Path, name: str, size: int, largest: int) -> str:
        """Why the file was left behind; empty once it is sent."""
        if size > largest:
            return f"is larger than the limit of {largest // limits.MIB} MiB"
        if name in self.sent:
            return "" if self.sent[name] == path else "could not be sent: another repeat's file has that name"
        try:
            self.allowance.attach(size)
            self.step.attach(path, name)
        except limits.PastLimit:
            return _PAST_LIMIT
        except (OSError, ValueError) as error:
            return f"could not be sent: {files.shown(str(error))}"
        self.sent[name] = path
        return ""

    def send_in_parts(self, path: Path, size: int) -> dict[str, Any]:
        """The digests of its `parts`, or why it is `unsent`. A part that was sent before takes no more room."""
        if size > limits.ATTACHED:
            return {"unsent": _PAST_LIMIT}
        digests = []
        try:
            with open(files.open_file(path)[0], "rb") as file:
                for part in self.step.parts(file):
                    digests.append(hashlib.sha256(part).hexdigest())
                    if digests[-1] not in self.parts:
                        self.allowance.attach(len(part))
                        self.step.attach_part(part, digests[-1])
                        self.parts.add(digests[-1])
                    self.step.progress(file.tell(), size, "bytes sent")
        except limits.PastLimit:
            return {"unsent": _PAST_LIMIT}
        except HoldsSecret as secret:
            return {"unsent": str(secret)}
        except OSError as error:
            return {"unsent": f"could not be sent: {files.why(error)}"}
        return {"parts": digests}
