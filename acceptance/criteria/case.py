"""What the judge of one criterion is given, and what it gives back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from acceptance.criteria.figures import Figure
from acceptance.manifest.values import MAX_FILES
from acceptance.steps.context import BECOMES_BASELINE, FIRST_BASELINE
from acceptance.steps.evidence import Shape, Unusable, each_of_list, read, whole_list
from common.text import listed
from common.verdicts import Verdict
from remote.steps import Attachment, Outcome

MAX_FAULTS_NAMED = 5


@dataclass(frozen=True, kw_only=True)
class Case:
    key: str
    outcome: Outcome
    inputs: Sequence[str] | None  # the matches of `loading.inputs`; None when they are not known
    one_input: str  # set in a diagnostic run of one input
    has_reference: bool
    baseline: Mapping[str, Any]  # what the reference's criterion of this name and kind left; may be empty
    reference_files: Mapping[str, Attachment]
    prefix: str = ""  # of the names of the files that an earlier repeat sent
    seconds: float | None = None  # the workload's wall time
    reference_seconds: float | None = None
    no_reference_output: str = ""  # why a command that may compare with it had nothing sound to compare with

    def no_baseline(self) -> str:
        if self.has_reference:
            return f"The reference has no value for this criterion, {BECOMES_BASELINE}"
        return FIRST_BASELINE


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    observed: str
    reason: str = ""
    baseline: Mapping[str, Any] = field(default_factory=dict)  # for later runs; only what was really obtained
    files: tuple[str, ...] = ()
    figure: Figure | None = None


class _File(Shape):
    name: str
    size: int
    sha256: str = ""
    unsent: str = ""
    parts: list[str] = []  # the digests of the parts in which a large file was sent


class File(NamedTuple):
    """A `_File` in an eighth of the room."""

    name: str
    size: int
    sha256: str
    unsent: str
    parts: tuple[str, ...]


class _Matching(Shape):
    cut: bool
    unmatched: list[str]
    folders: list[str]
    problems: list[str]


@dataclass(frozen=True)
class Matches:
    files: list[File]
    faults: list[str]  # each fails the criterion; never empty when `files` is


def matches(case: Case, patterns: Sequence[str]) -> Matches:
    faults: list[str] = []
    return Matches(list(each_match(case, patterns, faults)), faults)


def each_match(case: Case, patterns: Sequence[str], faults: list[str]) -> Iterator[File]:
    """For criteria that may meet 250,000 files. It adds to `faults` at its end, so read it to there."""
    matching = read(case.outcome, case.key, _Matching)
    if matching.cut:
        raise Unusable(f"{listed(list(patterns))} matches more than the limit of {MAX_FILES:,} files.")
    files: set[str] = set()
    for one in each_of_list(case.outcome, f"{case.key}:files", _File):
        if one.name in files or one.size < 0:
            raise Unusable("The host's list of files is malformed.")
        files.add(one.name)
        yield File(one.name, one.size, one.sha256, one.unsent, tuple(one.parts))
    faults += matching.problems
    if unmatched := matching.unmatched or ([] if files or faults else list(patterns)):
        folders = matching.folders
        only = f", only the folder{'s' * (len(folders) > 1)} {listed(folders, 3)}" if folders and not files else ""
        empty = ": the workload wrote no file into $RACKPROOF_OUTPUT" if not only and _wrote_nothing(case) else ""
        faults.append(f"no file matches {listed(unmatched)}{only}{empty}")


def _wrote_nothing(case: Case) -> bool:
    """Only the last repeat's output is sealed, and so counted."""
    sealed = case.outcome.all("output")
    return not case.prefix and any(one.get("count") == 0 and not one.get("unkept") for one in sealed)


def one_file(case: Case, pattern: str) -> str | Judgement:
    """Its name, or the failure."""
    found = matches(case, [pattern])
    if found.faults:
        return Judgement(Verdict.FAILED, "No value", f"{joined(found.faults)}.")
    if len(found.files) > 1:
        several = listed([file.name for file in found.files], 3)
        return Judgement(Verdict.FAILED, "No value", f"{pattern} must match one file, but matches {several}.")
    return found.files[0].name


class Reading(Shape):
    """What kept the host from reading a field."""

    problem: str
    file: str = ""
    undecided: bool = False

    def failure(self) -> Judgement:
        verdict = Verdict.NOT_CHECKED if self.undecided else Verdict.FAILED
        return Judgement(verdict, "No value", f"{self.file} {self.problem}.")


def texts_in(case: Case, names: Sequence[str]) -> dict[str, list[str | None]] | Judgement:
    """By file, the field's value in each row that has it; or the failure."""
    reading = read(case.outcome, f"{case.key}:reading", Reading)
    if reading.problem:
        return reading.failure()
    counts = whole_list(case.outcome, f"{case.key}:counts", int)
    texts: list[str | None] = whole_list(case.outcome, f"{case.key}:texts", str | None)  # type: ignore[arg-type]
    if len(counts) != len(names) or sum(counts) != len(texts) or min(counts, default=1) < 1:
        raise Unusable("The host's list of values does not add up.")
    rest = iter(texts)
    return {name: list(islice(rest, count)) for name, count in zip(names, counts, strict=True)}


def attachment_of(case: Case, file: File) -> Attachment | str:
    """The file as it arrived, or why it did not."""
    attachment = case.outcome.attachments.get(case.prefix + file.name)
    if file.unsent or attachment is None:
        return f"{file.name} {file.unsent or 'did not arrive from the host'}"
    return attachment


def baseline_files(case: Case) -> Mapping[str, str]:
    """The reference's digests by path. One is empty where the reference had the file but could not use it."""
    files: Mapping[str, str] = case.baseline.get("files", {})
    return files


def unpaired(case: Case, names: Sequence[str]) -> list[str]:
    """Faults for the files that only one of the candidate and the reference has."""
    reference = baseline_files(case)
    if not reference:
        return []
    own = set(names)
    missing = [] if case.one_input else sorted(name for name in reference if name not in own)
    extra = [name for name in names if name not in reference]
    return [
        *([f"{are(missing)} in the reference but missing here"] if missing else []),
        *([f"{are(extra)} not in the reference"] if extra else []),
    ]


def tolerance(amount: float | str | None, fraction: float | None) -> str:
    """`0.5 or 10%`; empty when nothing is allowed."""
    return " or ".join([*([str(amount)] if amount else []), *([f"{fraction * 100:.10g}%"] if fraction else [])])


def are(names: Sequence[str]) -> str:
    return f"{listed(list(names))} {'is' if len(names) == 1 else 'are'}"


def joined(faults: Sequence[str]) -> str:
    more = len(faults) - MAX_FAULTS_NAMED
    return "; ".join(faults[:MAX_FAULTS_NAMED]) + (f"; and {more:,} more" if more > 0 else "")
