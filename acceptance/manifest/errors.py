"""What is wrong with a manifest, and where."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from common.errors import BadInput
from common.text import counted

MAX_ERRORS = 20


@dataclass(frozen=True)
class LineError:
    line: int
    message: str

    def __str__(self) -> str:
        return f"Line {self.line}: {self.message}"


class ManifestError(BadInput):
    def __init__(self, errors: Iterable[LineError], *, unexplained: int = 0) -> None:
        found = sorted(dict.fromkeys(errors), key=lambda error: error.line)
        self.errors = tuple(found[:MAX_ERRORS])
        lines = [str(error) for error in self.errors]
        if more := len(found) - len(self.errors) + unexplained:
            lines.append(f"And {counted(more, 'more mistake')}.")
        super().__init__("invalid_manifest", "\n".join(lines), errors=[asdict(error) for error in self.errors])


def error_at(line: int, message: str) -> ManifestError:
    return ManifestError([LineError(line, message)])


def line_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
