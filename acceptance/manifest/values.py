"""The kinds of value in a manifest. Each arrives as the text that was typed, and is converted only here."""

import math
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, WithJsonSchema, model_validator
from pydantic_core import PydanticCustomError

from common.text import printable

MAX_FILES = 250_000
DEFAULT_TIMEOUT = 3600
MAX_TIMEOUT = 366 * 86400
MAX_REPEATS = 100

_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_DURATION_PART = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([a-z]+) ?")
_UNITS = {
    **dict.fromkeys(("s", "sec", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
}


class Mistake(ValueError):
    """A whole sentence about one key of the section being validated."""

    def __init__(self, message: str, *where: str | int) -> None:
        super().__init__(message)
        self.where = where


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_omitted(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value is not None or key not in cls.model_fields}


def quoted(text: str, most: int = 60) -> str:
    """A user's text, short and safe enough to stand in a message."""
    text = " ".join(printable(text[: most * 4]).split())
    return f"`{text if len(text) <= most else text[: most - 1] + '…'}`"


def shown(value: Any) -> str:
    """A converted value, much as it would be typed."""
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def scalar(value: Any) -> str:
    if isinstance(value, dict):
        raise ValueError("must be a single value. Put it in quotes if it holds `: ` or starts with `{`")
    if isinstance(value, list | tuple):
        raise ValueError("must be a single value, not a list. Put it in quotes if it starts with `[`")
    if value is None:
        raise ValueError("has no value")
    return str(value)


def text(value: Any) -> str:
    if not (typed := scalar(value)).strip():
        raise ValueError("has no value")
    return typed


def line(value: Any, most: int = 4096) -> str:
    typed = text(value).strip()
    if "\n" in typed or printable(typed) != typed:
        raise ValueError("must be one line of ordinary text")
    if len(typed) > most:
        raise ValueError(f"is longer than {most:,} characters")
    return typed


def label(value: Any) -> str:
    return line(value, 200)


def number(value: Any) -> float:
    typed = text(value).strip()
    if not _NUMBER.fullmatch(typed) or not math.isfinite(float(typed)):
        raise ValueError(f"must be a finite number, such as 0.5 or 1e-3, not {quoted(typed)}")
    # A whole number stays exact; as a float it would lose its last digits past 2**53.
    return int(typed) if len(typed) < 400 and typed.lstrip("+-").isdigit() else float(typed)


def _tolerance(value: Any) -> float:
    if (typed := text(value).strip()).endswith("%"):
        raise ValueError(f"cannot be {quoted(typed)}: write a share as a fraction, such as `rel_tol: 0.1` for 10%")
    if (amount := number(value)) < 0:
        raise ValueError("cannot be negative")
    return amount


def whole(least: int, most: int) -> BeforeValidator:
    def convert(value: Any) -> int:
        typed = text(value).strip()
        if not re.fullmatch(r"[0-9]{1,20}", typed) or not least <= int(typed) <= most:
            raise ValueError(f"must be a whole number from {least} to {most:,}, not {quoted(typed)}")
        return int(typed)

    return BeforeValidator(convert)


def whole_or_all(least: int, most: int) -> BeforeValidator:
    def convert(value: Any) -> int | str:
        try:
            return "all" if text(value).strip().lower() == "all" else int(whole(least, most).func(value))  # type: ignore[call-arg]
        except ValueError as error:
            raise ValueError(str(error).replace("must be", "must be `all` or", 1)) from None

    return BeforeValidator(convert)


def _flag(value: Any) -> bool:
    typed = text(value).strip()
    if typed.lower() not in ("true", "yes", "on", "false", "no", "off"):
        raise ValueError(f"must be true or false, not {quoted(typed)}")
    return typed.lower() in ("true", "yes", "on")


def seconds(value: Any) -> float:
    typed = text(value).strip()
    spelt = typed.lower() + ("s" if _NUMBER.fullmatch(typed) else "")
    parts = _DURATION_PART.findall(spelt) if len(spelt) < 100 else []
    if not parts or _DURATION_PART.sub("", spelt) or any(unit not in _UNITS for _, unit in parts):
        raise ValueError(f"must be a duration such as 90s, 10m or 1h30m, not {quoted(typed)}")
    total = sum(float(amount) * _UNITS[unit] for amount, unit in parts)
    if not 0 < total <= MAX_TIMEOUT:
        raise ValueError("must be longer than nothing and at most 366 days")
    return total


_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,199}")


def _variable(value: Any) -> str:
    if not _VARIABLE.fullmatch(typed := text(value)):
        # The text is not repeated: it may be a secret's value, typed where its name belongs.
        why = "must be a variable's name alone: letters, digits and underscores, such as HF_TOKEN"
        # Pydantic would keep a ValueError with its traceback, and a list can hold 100,000 of these.
        raise PydanticCustomError("value_error", "{error}", {"error": why})
    return typed


def one_or_many(value: Any) -> Any:
    if isinstance(value, dict):
        raise ValueError("must be one value or a list of values")
    return value if isinstance(value, list | tuple) else [text(value)]


def _some(items: tuple[str, ...]) -> tuple[str, ...]:
    if not items:
        raise ValueError("is an empty list, so it would check nothing")
    return tuple(dict.fromkeys(items))


def _inside_output(value: Any) -> str:
    path = line(value)
    if re.match(r"\$\{?RACKPROOF_OUTPUT\b", path):
        raise ValueError("already starts at RACKPROOF_OUTPUT; leave that part out")
    if path.startswith(("/", "~/")) or path == "~" or ".." in path.split("/"):
        raise ValueError(f"must stay inside the output folder, and {quoted(path)} leaves it")
    return re.sub(r"^(?:\./+)+(?=.)", "", path)


_SCALAR = {"type": ["string", "number", "boolean"]}
_STRINGS = WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]})

Scalar = Annotated[str, BeforeValidator(scalar), WithJsonSchema(_SCALAR)]
Text = Annotated[str, BeforeValidator(text), WithJsonSchema(_SCALAR)]
Line = Annotated[str, BeforeValidator(line), WithJsonSchema(_SCALAR)]
Label = Annotated[str, BeforeValidator(label), WithJsonSchema(_SCALAR)]
Variable = Annotated[str, BeforeValidator(_variable)]
Variables = Annotated[tuple[Variable, ...], BeforeValidator(one_or_many), _STRINGS]
Flag = Annotated[bool, BeforeValidator(_flag)]
Number = Annotated[int | float, BeforeValidator(number), WithJsonSchema({"type": ["number", "string"]})]
Tolerance = Annotated[float, BeforeValidator(_tolerance), WithJsonSchema({"type": ["number", "string"]})]
Seconds = Annotated[float, BeforeValidator(seconds), WithJsonSchema({"type": ["string", "number"]})]
FileCount = Annotated[int, whole(1, MAX_FILES)]
Globs = Annotated[tuple[Line, ...], BeforeValidator(one_or_many), _STRINGS]
SomeGlobs = Annotated[Globs, AfterValidator(_some)]
OutputPath = Annotated[str, BeforeValidator(_inside_output)]
OutputGlobs = Annotated[tuple[OutputPath, ...], BeforeValidator(one_or_many), AfterValidator(_some), _STRINGS]
