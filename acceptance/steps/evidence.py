"""Read what a host sent. Whatever is absent or of the wrong shape raises Unusable, and so can never pass."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from common.text import printable
from remote.steps import Ending, Outcome

T = TypeVar("T")


class Unusable(Exception):
    """The evidence proves nothing. The message is the reason of a `not_checked` check."""


class Shape(BaseModel):
    """The base of what a task observes. Nothing is coerced: "0" is not an exit code."""

    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)


class Command(Shape):
    """How one of the manifest's commands ended; see `remote.probe.manifest_commands`."""

    exit_code: int | None
    timed_out: bool
    seconds: float
    tail: str

    @property
    def succeeded(self) -> bool:
        return self.exit_code == 0 and not self.timed_out

    @property
    def ending(self) -> str:
        """The rest of a sentence that starts with the command."""
        if self.timed_out or self.exit_code is None:
            return f"was stopped at its time limit, after {duration(self.seconds)}"
        if self.exit_code < 0:
            return f"was ended by signal {-self.exit_code} after {duration(self.seconds)}"
        return f"exited {self.exit_code} after {duration(self.seconds)}"

    def failure(self, subject: str) -> str:
        lines = [line.strip() for line in printable(self.tail).splitlines() if line.strip()]
        return f"{subject} {self.ending}." + (f" Its last line: {lines[-1][-300:]}" if lines else "")


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def require_completed(outcome: Outcome) -> None:
    if outcome.ending is not Ending.COMPLETED:
        how = {Ending.TIMED_OUT: "ran out of time", Ending.CRASHED: "crashed"}.get(outcome.ending)
        raise Unusable(f"The step {how or f'was {outcome.ending}'}. {printable(outcome.detail)[-500:]}".strip())


def read(outcome: Outcome, name: str, shape: type[T]) -> T:
    """The one observation of that name."""
    found = outcome.all(name)
    if len(found) != 1:
        raise Unusable(f"The host sent {'more than one' if found else 'no'} record of “{name}”.")
    return _checked(name, dict(found[0]), shape)


def read_each(outcome: Outcome, name: str, shape: type[T]) -> list[T]:
    """Every observation of that name, of which there is at least one."""
    return [_checked(name, dict(one), shape) for one in outcome.all(name)] or [read(outcome, name, shape)]


def whole_list(outcome: Outcome, name: str, item: type[T]) -> list[T]:
    """What `files.observe_list` sent, with no part lost."""
    return list(each_of_list(outcome, name, item))


def each_of_list(outcome: Outcome, name: str, item: type[T]) -> Iterator[T]:
    """The same, a part at a time. Only its end shows that it is whole."""
    count, total = 0, None
    for part in outcome.each(name):
        items: list[T] = _checked(name, part.get("items"), list[item])  # type: ignore[valid-type]
        count, total = count + len(items), part.get("total")
        yield from items
    if total != count:
        raise Unusable(f"The host's list of “{name}” is incomplete.")


def _checked(name: str, data: Mapping[str, Any] | list[Any] | None, shape: type[T]) -> T:
    try:
        checked: T = _adapter(shape).validate_python(data, strict=True)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        place = printable(".".join(map(str, first["loc"])))[:100] or "the record"
        raise Unusable(f"The host's record of “{name}” is malformed at {place}: {first['msg'].lower()}.") from None
    return checked


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def shell_trouble(problems: Mapping[str, str]) -> str:
    """Why commands cannot run as the manifest says; empty when they can."""
    return " ".join(f"`{key}`: {problem.strip().rstrip('.')}." for key, problem in problems.items())
