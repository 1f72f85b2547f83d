"""Replace the marked block of this login's authorized_keys, and say which of some keys stand outside it."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..context import StepContext

BEGIN, END = "# BEGIN Rackproof: the team's keys. Change them in the portal.", "# END Rackproof"
_MARKER = re.compile(rb"(?m)^# (BEGIN|END) Rackproof\b.*\n?")
_BLOCK = re.compile(rb"(?m)^# BEGIN Rackproof\b.*\n((?!# BEGIN Rackproof).*\n)*?# END Rackproof\b.*\n?")
_KEY = re.compile(rb"(?m)^(?!\s*#).*?(\S+[ \t]+AAAA[A-Za-z0-9+/]{40,}=*)")


def block(lines: str) -> str:
    return f"{BEGIN}\n{lines}{END}\n" if lines else ""


def run(step: StepContext) -> None:
    path = Path(os.path.realpath(os.path.expanduser("~/.ssh/authorized_keys")))
    before = path.read_bytes() if path.exists() else b""
    # A block that lost one of its markers has no known extent, so its lines count as the owner's.
    others = _MARKER.sub(b"", _BLOCK.sub(b"", before))
    ours = block(step.arguments["lines"]).encode()
    after = others + (b"\n" if ours and others and not others.endswith(b"\n") else b"") + ours
    if after != before:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        draft = path.with_name(f".{path.name}.rackproof")  # a full disk must not cut the file
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(after)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    step.observe("keys", {"others": [key.decode(errors="replace") for key in _KEY.findall(others)]})
