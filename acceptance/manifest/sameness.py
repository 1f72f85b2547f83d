"""Whether two versions do the same work, and ask the same of it, in whatever words."""

import re
from pathlib import PurePosixPath
from typing import Any

from acceptance.manifest.loosening import loosened
from acceptance.manifest.schema import Manifest

# Notes for people, and what happens to the output or after the run. Any other key can change what the workload does.
_BESIDE_THE_WORK = {"change", "launch", "missing", "result", "export", "rollback"}
# A line up to its comment, which starts at a # that begins a word outside quotes.
_BEFORE_COMMENT = re.compile(r"""((?:[^'"#\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(?<=\S)#)*+)#""")


def same_work(one: Manifest, other: Manifest) -> bool:
    return bool(_work(one) == _work(other))


def same_application(one: Manifest, other: Manifest) -> bool:
    """By its name or, since that is only a label, by running the same command in the same place."""
    return one.application.name.casefold() == other.application.name.casefold() or _command(one) == _command(other)


def asks_as_much(manifest: Manifest, other: Manifest, key: str) -> bool:
    """Whether an output that fails the other's check would fail one of this manifest's."""
    if criterion := next((one for one in other.result if one.key == key), None):
        same_rule = any(one.rule == criterion.rule for one in manifest.result)
        return same_rule or all(one.key != key for one in loosened(other, manifest))
    return not key.startswith("export-") or manifest.export == other.export


def _work(manifest: Manifest) -> Any:
    work = manifest.model_dump(exclude=_BESIDE_THE_WORK)
    del work["application"]["name"]
    return _without_comments(work)


def _command(manifest: Manifest) -> Any:
    words = " ".join(_without_comments(manifest.execution.run)).split()
    return words, PurePosixPath(manifest.workdir or "."), manifest.source and manifest.source.git


def _without_comments(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_comments(one) for key, one in value.items()}
    if isinstance(value, str):
        lines = (found[1] if (found := _BEFORE_COMMENT.match(line)) else line for line in value.splitlines())
        return [line for line in map(str.strip, lines) if line]
    return value
