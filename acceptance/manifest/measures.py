"""The rules that hold a value to a bound or to the reference's: `number`, `duration`, `value` and `arrays`."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from acceptance.manifest import values
from acceptance.manifest.values import (
    Line,
    Mistake,
    Number,
    OutputGlobs,
    OutputPath,
    Scalar,
    Seconds,
    Section,
    SomeGlobs,
    Tolerance,
    quoted,
)

REFERENCE = "reference"
PICKS = ("last", "min", "max", "mean", "median", "sum")
DTYPES = (
    *("bool", "bfloat16", "float8_e4m3fn", "float8_e5m2", "float16", "float32", "float64", "complex64", "complex128"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
)
_PERCENTILE = r"p[1-9][0-9]?(\.[0-9]{0,3}[1-9])?"
_SPEED = re.compile(
    r" (latency|throughput|speed|duration|elapsed|runtime|ttft|[fqrt]ps|[gt]?flops) "
    r"| ([mnu]?s|secs?|(milli)?seconds?|time) $"
)
_CONTENT = re.compile(r" (err|fail|drop|loss|lost|audio|video|clip)")


def _number_or_reference(value: Any) -> float | str:
    try:
        return REFERENCE if value == REFERENCE else values.number(value)
    except ValueError:
        raise ValueError(f"must be a finite number or `reference`, not {quoted(values.text(value))}") from None


def _seconds_or_reference(value: Any) -> float | str:
    try:
        return REFERENCE if value == REFERENCE else values.seconds(value)
    except ValueError:
        raise ValueError(f"must be a duration such as 90s, or `reference`, not {quoted(values.text(value))}") from None


def _pick(value: Any) -> str:
    if (typed := values.text(value)) in PICKS or re.fullmatch(_PERCENTILE, typed):
        return typed
    raise ValueError(f"must be `{'`, `'.join(PICKS)}` or a percentile such as `p95`, not {quoted(typed)}")


def _shape(value: Any) -> tuple[int | str, ...]:
    sizes = [values.text(size).strip() for size in values.one_or_many(value)]
    if len(sizes) > 64 or not all(re.fullmatch(r"[0-9]{1,18}|any", size) for size in sizes):
        raise ValueError("must be a list of sizes, such as [1000, 384], with `any` for one that may vary")
    return tuple(size if size == "any" else int(size) for size in sizes)


_NUMBER_OR_TEXT = WithJsonSchema({"type": ["number", "string"], "examples": [REFERENCE]})
Target = Annotated[int | float | Literal["reference"], BeforeValidator(_number_or_reference), _NUMBER_OR_TEXT]
Pick = Annotated[
    str,
    BeforeValidator(_pick),
    WithJsonSchema({"anyOf": [{"enum": list(PICKS)}, {"type": "string", "pattern": f"^{_PERCENTILE}$"}]}),
]
Sizes = Annotated[
    tuple[int | str, ...],
    BeforeValidator(_shape),
    WithJsonSchema({"type": ["array", "integer"], "items": {"anyOf": [{"type": "integer"}, {"const": "any"}]}}),
]


class NumberRule(Section):
    """A value in JSON, JSON Lines or CSV is finite and within bounds."""

    file: OutputPath | None = Field(
        default=None, description="The one JSON, JSON Lines or CSV file to read, inside the output folder."
    )
    files: OutputGlobs | None = Field(
        default=None, description="Globs of several files, whose rows are read together. Give this or `file`."
    )
    field: Line = Field(description="The key or column to read. `val.acc` also finds `acc` inside `val`.")
    pick: Pick = Field(
        default="last",
        description="Which value of the rows counts: `last` unless stated, `min`, `max`, `mean`, `median`, `sum`, or"
        " a percentile such as `p95`.",
    )
    min: Target | None = Field(
        default=None, description="The lowest value that passes: a number, or `reference` for the adopted run's."
    )
    max: Target | None = Field(
        default=None, description="The highest value that passes: a number, or `reference` for the adopted run's."
    )
    equals: Target | None = Field(
        default=None, description="A number or `reference`. Exact, unless there is a tolerance."
    )
    abs_tol: Tolerance | None = Field(
        default=None, description="The distance allowed from `equals` or from the reference, as an amount."
    )
    rel_tol: Tolerance | None = Field(
        default=None, description="The distance allowed from `equals` or from the reference, as a fraction: 0.1 is 10%."
    )
    repeats: Literal["each", "median"] | None = Field(
        default=None,
        description="Whether `each` repeat must pass, or their `median`. Left out, speeds and times go by the median.",
    )

    @model_validator(mode="after")
    def _can_pass_and_fail(self) -> Self:
        if bool(self.file) == bool(self.files):
            raise Mistake("`number` needs either `file`, or `files` for the rows of several together.")
        if isinstance(self.min, int | float) and isinstance(self.max, int | float) and self.min > self.max:
            raise Mistake(f"`min` ({self.min}) is above `max` ({self.max}), so no value could pass.", "min")
        for key in ("abs_tol", "rel_tol"):
            if getattr(self, key) is not None and not self.tolerant:
                advice = "Add a number or `equals: reference`, or set `min` or `max` to `reference`."
                raise Mistake(f"`{key}` does nothing without `equals`. {advice}", key)
        if self.min == REFERENCE and (self.rel_tol or 0) >= 1:
            raise Mistake("`rel_tol` is a fraction, such as 0.1 for 10%. At 1 or more, 0 would pass.", "rel_tol")
        return self

    @property
    def patterns(self) -> tuple[str, ...]:
        return self.files or (self.file or "",)

    @property
    def tolerant(self) -> bool:
        """Whether it has a term to which a tolerance applies."""
        return self.equals is not None or REFERENCE in (self.min, self.max)

    @property
    def by_median(self) -> bool:
        """Speed varies from one repeat to the next, and content must not. Unless stated, the field's name tells."""
        if self.repeats:
            return self.repeats == "median"
        if self.equals is not None and not (self.abs_tol or self.rel_tol):  # no speed is ever exact
            return False
        words = f" {' '.join(re.findall('[a-z]+|[0-9]+', re.sub('(?<=[a-z])(?=[A-Z])', ' ', self.field).lower()))} "
        return bool(_SPEED.search(words) and not _CONTENT.search(words))


class DurationRule(Section):
    """The workload's own wall time, or the median of its repeats, is within a bound."""

    max: Annotated[float | Literal["reference"], BeforeValidator(_seconds_or_reference), _NUMBER_OR_TEXT] = Field(
        description="The longest time that passes, such as `90s`, or `reference` for the adopted run's."
    )
    abs_tol: Seconds | None = Field(
        default=None, description="How much longer than the reference it may take, such as `30s`."
    )
    rel_tol: Tolerance | None = Field(
        default=None, description="How much longer than the reference it may take, as a fraction: 0.1 is 10%."
    )

    @model_validator(mode="after")
    def _tolerance_applies(self) -> Self:
        for key in ("abs_tol", "rel_tol"):
            if getattr(self, key) is not None and self.max != REFERENCE:
                raise Mistake(f"`{key}` does nothing without `max: reference`.", key)
        return self


class ValueRule(Section):
    """A field of JSON, JSON Lines or CSV holds this text, true or false, or what it held in the reference."""

    file: OutputPath = Field(description="The one JSON, JSON Lines or CSV file to read, inside the output folder.")
    field: Line = Field(description="The key or column to read. `val.acc` also finds `acc` inside `val`.")
    pick: Literal["all", "last"] = Field(
        default="all", description="Whether `all` rows must agree, or only the `last`. All unless stated."
    )
    equals: Scalar = Field(description="The text to expect, `true`, `false`, or `reference` for the adopted run's.")

    @model_validator(mode="after")
    def _can_pass(self) -> Self:
        if not self.equals:
            raise Mistake("`equals` has no value. Give the text to expect, true, false or `reference`.", "equals")
        return self


class ArraysRule(Section):
    """Each array of .npy, .npz, safetensors or Parquet files is finite and, if asked, close to the reference's."""

    files: OutputGlobs = Field(
        description="One glob or a list of them, inside the output folder. A glob with no match fails."
    )
    names: SomeGlobs | None = Field(
        default=None, description="Globs for the arrays, tensors or columns that count. All unless stated."
    )
    shape: Sizes | None = Field(
        default=None, description="The shape of each array, such as `[1000, 384]` or `[any, 384]`."
    )
    dtype: Literal[DTYPES] | None = Field(  # type: ignore[valid-type]
        default=None, description="The type of each array, such as `float32`."
    )
    equals: Literal["reference"] | None = Field(
        default=None, description="`reference` compares each value with the reference's in the same place."
    )
    abs_tol: Tolerance | None = Field(default=None, description="The distance allowed for each value, as an amount.")
    rel_tol: Tolerance | None = Field(
        default=None, description="The distance allowed for each value, as a fraction of the reference's."
    )
    min_cosine: Number | None = Field(
        default=None, description="The least cosine between each row and the reference's, such as 0.999."
    )

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        for key in ("abs_tol", "rel_tol"):
            if getattr(self, key) is not None and not self.compares:
                raise Mistake(f"`{key}` does nothing without `equals: reference`.", key)
        if (self.rel_tol or 0) >= 1:
            raise Mistake("`rel_tol` is a fraction, such as 0.1 for 10%. At 1 or more, zeros would pass.", "rel_tol")
        if self.min_cosine is not None and not -1 < self.min_cosine <= 1:
            raise Mistake("`min_cosine` is above -1 and at most 1, such as 0.999.", "min_cosine")
        return self

    @property
    def compares(self) -> bool:
        return bool(self.equals) or self.min_cosine is not None

    @property
    def by_element(self) -> bool:
        """`min_cosine` with no tolerance asks for the direction of each row alone."""
        return self.compares and (self.min_cosine is None or self.abs_tol is not None or self.rel_tol is not None)
