"""The probe as one zip: its own files and pynvml."""

import hashlib
import io
import zipfile
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

PACKAGE = "rackproof_probe"
_PROBE = Path(__file__).with_name("probe")


@dataclass(frozen=True)
class Bundle:
    content: bytes
    digest: str
    bootstrap: str


def sources() -> dict[str, bytes]:
    paths = [path for path in _PROBE.rglob("[!.]*") if path.is_file() and "__pycache__" not in path.parts]
    files = {f"{PACKAGE}/{path.relative_to(_PROBE).as_posix()}": path.read_bytes() for path in paths}
    pynvml = find_spec("pynvml")
    assert pynvml and pynvml.origin, "nvidia-ml-py is not installed."
    return files | {"pynvml.py": Path(pynvml.origin).read_bytes()}


def pack(files: dict[str, bytes]) -> Bundle:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            # ZipInfo's fixed date keeps the digest the same for the same sources.
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    content = buffer.getvalue()
    return Bundle(content, hashlib.sha256(content).hexdigest(), files[f"{PACKAGE}/bootstrap.py"].decode())


@cache
def current() -> Bundle:
    return pack(sources())
