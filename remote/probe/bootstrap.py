"""Sent as text to a bare Python: find the probe's zip by its digest, ask for it if it is missing, and start it."""

from __future__ import annotations

import hashlib
import importlib
import os
import sys


def main(mark: str, package: str, digest: str, size: int, home: str) -> None:
    home = os.path.abspath(os.path.expanduser(home or os.environ.get("RACKPROOF_HOME") or "~/.rackproof"))
    path = os.path.join(home, f"probe-{digest[:32]}.zip")
    try:
        with open(path, "rb") as cached:
            present = hashlib.sha256(cached.read()).hexdigest() == digest
    except OSError:
        present = False
    if not present:
        os.write(1, f"{mark} missing 0\n".encode())
        content, draft = sys.stdin.buffer.read(size), f"{path}.{os.urandom(8).hex()}"
        if hashlib.sha256(content).hexdigest() != digest:
            sys.exit("The probe did not arrive whole.")
        try:
            os.makedirs(home, mode=0o700, exist_ok=True)
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(content)
            os.replace(draft, path)
        except OSError as error:
            if os.path.exists(draft):
                os.unlink(draft)
            said = os.fsencode(f"The probe cannot be stored in {home} on the host: {error.strerror}.")
            os.write(1, f"{mark} failed {len(said)}\n".encode() + said)
            return
    sys.path.insert(0, path)
    importlib.import_module(f"{package}.agent").serve(home, mark)
