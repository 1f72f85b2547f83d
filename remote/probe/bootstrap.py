"""Sent as text to a bare Python: find the probe by its digest, ask for it if it is missing, and start it.

The host keeps it compiled for its own Python, since compiling takes longer than most steps. The file is a zip behind
the SHA-256 of that zip.
"""

from __future__ import annotations

import gc
import hashlib
import importlib
import os
import sys


def main(mark: str, package: str, digest: str, size: int, home: str) -> None:
    home = os.path.abspath(os.path.expanduser(home or os.environ.get("RACKPROOF_HOME") or "~/.rackproof"))
    path = os.path.join(home, f"probe-{digest[:32]}-{sys.implementation.name}-{sys.hexversion:x}.zip")
    if not _is_whole(path):
        os.write(1, f"{mark} missing 0\n".encode())
        sources, draft = sys.stdin.buffer.read(size), f"{path}.{os.urandom(8).hex()}"
        if hashlib.sha256(sources).hexdigest() != digest:
            sys.exit("The probe did not arrive whole.")
        content = _compiled(sources)
        try:
            os.makedirs(home, mode=0o700, exist_ok=True)
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(hashlib.sha256(content).digest() + content)
            _publish(draft, path)
        except OSError as error:
            if os.path.exists(draft):
                os.unlink(draft)
            said = os.fsencode(f"The probe cannot be stored in {home} on the host: {error.strerror}.")
            os.write(1, f"{mark} failed {len(said)}\n".encode() + said)
            return
    sys.path.insert(0, path)
    gc.disable()  # imports leave no garbage
    agent = importlib.import_module(f"{package}.agent")
    gc.freeze()  # or each forked process would copy every page that a collection touches
    gc.enable()
    agent.serve(home, mark)
    os._exit(0)  # nothing is buffered, and Python's own tidying takes as long as a step


def _is_whole(path: str) -> bool:
    try:
        with open(path, "rb") as kept:
            return kept.read(32) == hashlib.sha256(kept.read()).digest()
    except OSError:
        return False


def _publish(draft: str, path: str) -> None:
    """The first whole copy stays: another agent may be reading it, and two compilations can differ in their bytes."""
    from contextlib import suppress

    with suppress(OSError):  # it is there already, or this file system has no links
        os.link(draft, path)
    if _is_whole(path):
        os.unlink(draft)
    else:
        os.replace(draft, path)


def _compiled(sources: bytes) -> bytes:
    import io
    import marshal
    import zipfile
    from importlib.util import MAGIC_NUMBER

    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(sources)) as given, zipfile.ZipFile(buffer, "w") as archive:
        for name in given.namelist():
            code = compile(given.read(name), name, "exec", dont_inherit=True)
            archive.writestr(zipfile.ZipInfo(f"{name}c"), MAGIC_NUMBER + bytes(12) + marshal.dumps(code))
    return buffer.getvalue()
