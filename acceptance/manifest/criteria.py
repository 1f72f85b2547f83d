"""The criteria under `result`: a name, an owner and one kind of rule."""

import hashlib
import re
import unicodedata
import warnings
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from acceptance.manifest import values
from acceptance.manifest.identifiers import spanned
from acceptance.manifest.measures import ArraysRule, DurationRule, NumberRule, ValueRule
from acceptance.manifest.values import (
    DEFAULT_TIMEOUT,
    MAX_FILES,
    FileCount,
    Flag,
    Label,
    Line,
    Mistake,
    OutputGlobs,
    Seconds,
    Section,
    Text,
    Tolerance,
    quoted,
)
from common.text import listed

KINDS = ("identifiers", "files", "number", "identical", "images", "command", "review", "arrays", "duration", "value")
DEFAULT_MAX_DIFF = 0.01
# Compiling a range costs a step for each character in it, so a pattern's syntax is checked without its wide ones.
_WIDE = re.compile(r"\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\N\{[^}]*\}|[^\x00-\xff]")


def _expect(value: Any) -> str | tuple[str, ...]:
    if value == "inputs":
        return "inputs"
    entries = tuple(values.label(entry) for entry in values.one_or_many(value))
    if isinstance(value, str) and ".." not in value:
        raise ValueError(f"must be a range such as 001..100, a list such as [a, b], or `inputs`, not {quoted(value)}")
    if not entries:
        raise ValueError("is an empty list, so it would check nothing")
    if (count := sum(len(spanned(entry)) for entry in entries)) > MAX_FILES:
        raise ValueError(f"names {count:,} identifiers; the limit is {MAX_FILES:,}")
    return entries


def _pattern(value: Any) -> str:
    pattern = values.line(value, 500)
    try:
        with warnings.catch_warnings(action="ignore"):
            groups = re.compile(_WIDE.sub("\xff", pattern)).groups
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None
    if not groups:
        raise ValueError(r"needs a group in brackets around the identifier, as in frame_(\d+)")
    return pattern


def _size(value: Any) -> tuple[int, int]:
    typed = values.line(value)
    if not (match := re.fullmatch(r"([1-9][0-9]{0,5}) ?[xX×] ?([1-9][0-9]{0,5})", typed)):
        raise ValueError(f"must be width by height, such as 1920x1080, not {quoted(typed)}")
    return int(match[1]), int(match[2])


class IdentifiersRule(Section):
    """Each expected identifier occurs exactly once among the files' names, or in a field of their rows."""

    files: OutputGlobs = Field(
        description="One glob or a list of them, inside the output folder. A glob with no match fails."
    )
    field: Line | None = Field(
        default=None, description="Take the identifiers from this field of the files' rows, not from their names."
    )
    expect: Annotated[
        Literal["inputs"] | tuple[str, ...],
        BeforeValidator(_expect),
        WithJsonSchema({"type": ["string", "array"], "items": {"type": ["string", "number"]}, "examples": ["inputs"]}),
    ] = Field(
        description="A range such as `001..100`, a list, or `inputs` for the names that `loading.inputs` matched."
    )
    pattern: Annotated[str, BeforeValidator(_pattern)] | None = Field(
        default=None,
        description="A regular expression whose first group is the identifier. Without it, that is the name less its"
        " extension.",
    )

    @property
    def count(self) -> int:
        """How many identifiers are written, without spelling them out."""
        return 0 if self.expect == "inputs" else sum(len(spanned(entry)) for entry in self.expect)

    def expected(self) -> tuple[str, ...] | None:
        """Every identifier, with ranges spelt out; None when they are the names of the inputs."""
        if self.expect == "inputs":
            return None
        return tuple(identifier for entry in self.expect for identifier in spanned(entry))


class FilesRule(Section):
    """The count is right and no file is too small."""

    files: OutputGlobs = Field(
        description="One glob or a list of them, inside the output folder. A glob with no match fails."
    )
    count: FileCount | None = Field(default=None, description="How many files must match.")
    min_bytes: Annotated[int, values.whole(0, 2**60)] = Field(
        default=0, description="The least size of each file. Empty files pass unless this is set."
    )


class IdenticalRule(Section):
    """The bytes equal the reference's."""

    files: OutputGlobs = Field(
        description="One glob or a list of them, inside the output folder. A glob with no match fails."
    )


class ImagesRule(Section):
    """Each image decodes, is not blank and, if asked, is close to the reference's."""

    files: OutputGlobs = Field(
        description="One glob or a list of them, inside the output folder. A glob with no match fails."
    )
    size: Annotated[tuple[int, int], BeforeValidator(_size), WithJsonSchema({"type": "string"})] | None = Field(
        default=None, description="Width by height, such as `1920x1080`."
    )
    not_blank: Flag = Field(default=True, description="A blank image fails, unless this is `false`.")
    equals: Literal["reference"] | None = Field(
        default=None, description="`reference` compares each image with the reference's of the same path."
    )
    max_diff: Tolerance | None = Field(
        default=None, description="The mean difference allowed, as a fraction of full scale. 0.01 unless stated."
    )

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self.max_diff is not None and self.equals is None:
            raise Mistake("`max_diff` does nothing without `equals: reference`.", "max_diff")
        if self.max_diff is not None and self.max_diff >= 1:
            raise Mistake("`max_diff` is a fraction, such as 0.01. At 1 or more, any image would pass.", "max_diff")
        return self


class CommandRule(Section):
    """The command exits 0. It exits 77 when it could not check."""

    run: Text = Field(description="The command. It runs in `workdir`, and must not change the output.")
    timeout: Seconds = Field(
        default=DEFAULT_TIMEOUT,
        description="How long it may take, such as `90s`, `10m` or `1h30m`. One hour unless stated.",
    )
    # A script may read the reference's output without the manifest showing it.
    compares: Flag = Field(
        default=True, description="Set it to `false` if the command never reads `$RACKPROOF_REFERENCE_OUTPUT`."
    )

    @model_validator(mode="after")
    def _is_truthful(self) -> Self:
        if not self.compares and "RACKPROOF_REFERENCE_OUTPUT" in self.run:
            raise Mistake("`compares: false` is for a command that never reads RACKPROOF_REFERENCE_OUTPUT.", "compares")
        return self


class ReviewRule(Section):
    """The owner says so, having seen the files."""

    files: OutputGlobs = Field(
        default=(),
        description="Globs of the output files to show beside the reference's. Without any, it is the owner's word "
        "alone.",
    )


FileRule = IdentifiersRule | FilesRule | IdenticalRule | ImagesRule | ReviewRule | ArraysRule
Rule = FileRule | NumberRule | ValueRule | DurationRule | CommandRule


class Criterion(Section):
    """One thing that must be true of the output."""

    name: Label = Field(description="What the check is called. Renaming it loses its baseline.")
    owner: Label | None = Field(
        default=None,
        description="The e-mail address of whoever decides its reviews and gaps. The acceptance owner unless stated.",
    )
    affects_service: Flag = Field(
        default=False, description="With `true`, accepting a gap here also needs the switch owner."
    )
    identifiers: IdentifiersRule | None = None
    files: FilesRule | None = None
    number: NumberRule | None = None
    identical: IdenticalRule | None = None
    images: ImagesRule | None = None
    command: CommandRule | None = None
    review: ReviewRule | None = None
    arrays: ArraysRule | None = None
    duration: DurationRule | None = None
    value: ValueRule | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        kinds = [kind for kind in KINDS if getattr(self, kind) is not None]
        if not kinds:
            raise Mistake(f"The criterion {quoted(self.name)} needs one of: {', '.join(KINDS)}.")
        if len(kinds) > 1:
            both = listed([f"`{kind}`" for kind in kinds])
            raise Mistake(f"The criterion {quoted(self.name)} has {both}. Give each a criterion of its own.")
        return self

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind) is not None)

    @property
    def rule(self) -> Rule:
        rule: Rule = getattr(self, self.kind)
        return rule

    @property
    def key(self) -> str:
        return check_key("result", self.name)


def check_key(prefix: str, name: str) -> str:
    """A URL-safe key that depends on the name alone, so that it holds from version to version.

    Case and spacing do not count. Where the slug loses anything else, a digest keeps names that slug alike apart.
    """
    folded = " ".join(unicodedata.normalize("NFC", name).casefold().split())
    latin = unicodedata.normalize("NFKD", folded).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", latin))[:48].rstrip("-")
    if slug.replace("-", " ") == folded:
        return f"{prefix}-{slug}"
    digest = hashlib.sha256(folded.encode(errors="replace")).hexdigest()[:10]
    return f"{prefix}-{slug or 'named'}--{digest}"
