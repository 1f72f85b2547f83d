"""Print a Typst template. What people and hosts wrote reaches it as JSON, so it is never read as markup."""

import json
import tempfile
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import typst
from django.core.serializers.json import DjangoJSONEncoder

from common.slots import Slots
from common.text import printable

STYLE = Path(__file__).with_name("style.typ")
_OWN_FILES = ("main.typ", "style.typ", "data.json")

Files = Mapping[str, Callable[[], bytes]]

# One at a time, and in one thread: the allocator keeps what a thread has freed for that thread.
_slot, _printer = Slots(1), ThreadPoolExecutor(1, "pdf")


def render_pdf(template: Path, data: dict[str, Any], files: Files | None = None, *, owner: Hashable = None) -> bytes:
    """The template finds `data.json`, the shared `style.typ` and `files` beside it, and can read nothing else.

    It waits for its owner's turn, so release the database connection first.
    """
    with _slot.taken(owner):
        return _printer.submit(_render, template, data, files or {}).result()


def _render(template: Path, data: dict[str, Any], files: Files) -> bytes:
    with tempfile.TemporaryDirectory(prefix="rackproof-pdf-") as name:
        folder = Path(name)
        for file_name, read in files.items():
            if Path(file_name).name != file_name or file_name in _OWN_FILES:
                raise ValueError(f"{file_name!r} cannot name a file of a PDF.")
            (folder / file_name).write_bytes(read())
        (folder / "main.typ").write_bytes(template.read_bytes())
        (folder / "style.typ").write_bytes(STYLE.read_bytes())
        (folder / "data.json").write_text(json.dumps(_printable(data), cls=DjangoJSONEncoder, allow_nan=False))
        return typst.compile(str(folder / "main.typ"), root=name, font_paths=_fonts())


@cache
def _fonts() -> typst.Fonts:
    """The style names only fonts that typst bundles. The system's stand in for scripts that those lack."""
    return typst.Fonts()


def _printable(value: Any) -> Any:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, Mapping):
        return {key: _printable(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(inner) for inner in value]
    return value
