"""`images`: each decodes, shows something and, if asked, is close to the reference's image of the same path."""

from dataclasses import dataclass

from acceptance.criteria import budget, pixels
from acceptance.criteria.case import Case, File, Judgement, attachment_of, baseline_files, joined, matches, unpaired
from acceptance.criteria.figures import Bounds, Figure, exact
from acceptance.manifest import ImagesRule
from acceptance.manifest.criteria import DEFAULT_MAX_DIFF
from acceptance.steps.evidence import Unusable
from common.text import counted, listed
from common.verdicts import Verdict, worst

MAX_SHOWN = 200
# A mean hides a fault that covers little of the frame. Noise is uneven too, so a region gets far more room.
REGION_FACTOR = 10
REGION_FLOOR = 0.1


@dataclass(frozen=True)
class _Frame:
    verdict: Verdict
    why: str = ""
    sha256: str = ""  # only of an image that decoded
    difference: float | None = None

    @property
    def sound(self) -> bool:
        """It passed, or only lacks a reference to be compared with."""
        return self.verdict is Verdict.PASSED or (self.verdict is Verdict.NEEDS_REVIEW and self.difference is None)


def expected(rule: ImagesRule) -> str:
    terms = ["decodes"]
    terms += [f"is {_size(rule.size)}"] if rule.size else []
    terms += ["is not blank"] if rule.not_blank else []
    terms += [f"differs from the reference's by at most {_allowed(rule):g}"] if rule.equals else []
    return f"Each of {listed(list(rule.files))} {listed(terms)}"


def judge(rule: ImagesRule, case: Case) -> Judgement:
    found = matches(case, rule.files)
    frames = {file.name: _frame(rule, case, file) for file in found.files}
    faults = found.faults + (unpaired(case, list(frames)) if rule.equals else [])
    verdict = Verdict.FAILED if faults else worst(frame.verdict for frame in frames.values())
    faults += dict.fromkeys(frame.why for frame in frames.values() if frame.verdict is verdict and frame.why)
    reason = f"{joined(faults)}." if faults else ""
    if verdict is Verdict.NEEDS_REVIEW and not faults:
        reason = case.no_baseline()

    sound = sum(frame.sound for frame in frames.values())
    observed = f"{sound:,} of {counted(len(frames), 'image')} without a fault"
    figure = Figure(measure="difference", subject=rule.files, bounds=Bounds(high=exact(_allowed(rule))))
    if differences := [(frame.difference, name) for name, frame in frames.items() if frame.difference is not None]:
        most, name = max(differences)
        observed += f"; the largest mean difference is {most:.3g}, in {name}" if most else "; the same pixels as before"
        if verdict is Verdict.PASSED or most > _allowed(rule):
            figure = figure.but(value=exact(most))
    digests = {name: frame.sha256 for name, frame in frames.items()}
    shown = sorted(
        (name for name in frames if case.prefix + name in case.outcome.attachments),
        key=lambda name: -list(Verdict).index(frames[name].verdict),
    )
    baseline = {"files": digests} if any(digests.values()) else {}
    files = tuple(case.prefix + name for name in shown[:MAX_SHOWN])
    return Judgement(verdict, observed, reason, baseline, files, figure if rule.equals else None)


def _frame(rule: ImagesRule, case: Case, file: File) -> _Frame:
    attachment = attachment_of(case, file)
    if isinstance(attachment, str):
        return _Frame(Verdict.NOT_CHECKED, attachment)
    try:
        budget.current().check()
        picture = pixels.measure(attachment.read(), _reference_copy(case, file.name) if rule.equals else None)
    except Unusable as stop:  # the faults that were found before it stand
        return _Frame(Verdict.NOT_CHECKED, str(stop).removesuffix("."))
    except pixels.Unsupported as problem:
        return _Frame(Verdict.NOT_CHECKED, f"{file.name} {problem}")
    except pixels.Unreadable as problem:
        return _Frame(Verdict.FAILED, f"{file.name} {problem}")
    except OSError:
        return _Frame(Verdict.NOT_CHECKED, f"the stored copy of {file.name} cannot be read")
    difference = None
    if rule.size and picture.size != rule.size:
        verdict, why = Verdict.FAILED, f"{file.name} is {_size(picture.size)}, not {_size(rule.size)}"
    elif rule.not_blank and picture.flat_colour:
        verdict, why = Verdict.FAILED, f"{file.name} is blank: one near-flat colour, {picture.flat_colour}"
    elif rule.equals:
        verdict, why, difference = _compare(rule, case, file.name, picture)
    else:
        verdict, why = Verdict.PASSED, ""
    return _Frame(verdict, why, attachment.sha256, difference)


def _reference_copy(case: Case, name: str) -> bytes | None:
    stored = case.reference_files.get(name)
    try:
        return stored.read() if stored and stored.sha256 == baseline_files(case).get(name) else None
    except OSError:
        return None


def _compare(rule: ImagesRule, case: Case, name: str, picture: pixels.Measures) -> tuple[Verdict, str, float | None]:
    reference = baseline_files(case)
    if not reference.get(name):
        return Verdict.NEEDS_REVIEW, f"the reference has no usable {name} to compare with" if reference else "", None
    theirs, difference = picture.reference_size, picture.difference
    if theirs is None:
        return Verdict.NOT_CHECKED, f"the reference's copy of {name} is no longer available", None
    if difference is None:
        return Verdict.FAILED, f"{name} is {_size(picture.size)}, but the reference's is {_size(theirs)}", None
    if difference > _allowed(rule):
        why = f"{name} differs from the reference's by {difference:.3g}, where {_allowed(rule):g} is allowed"
        return Verdict.FAILED, why, difference
    if region := _damaged_region(rule, picture):
        return Verdict.NEEDS_REVIEW, f"{name} is close to the reference's overall, but differs by {region}", difference
    # Only a person knows whether it is a dark picture, which is close, or depth, which is not.
    if data := picture.as_data:
        amount = f"{data.difference:.3g}" if data.difference > _allowed(rule) else _damaged_region(rule, data)
        if amount:
            why = (
                f"{name} looks like the reference's, but if it holds depth or labels it differs by {amount}, "
                f"as a fraction of the reference's range of {data.low:g} to {data.high:g}"
            )
            return Verdict.NEEDS_REVIEW, why, max(difference, data.difference)
    return Verdict.PASSED, "", difference


def _damaged_region(rule: ImagesRule, found: pixels.Measures | pixels.AsData) -> str:
    if found.region_difference <= max(REGION_FLOOR, REGION_FACTOR * _allowed(rule)):
        return ""
    left, top, width, height = found.region
    return f"{found.region_difference:.3g} in the {width}x{height} pixels at x={left}, y={top}"


def _allowed(rule: ImagesRule) -> float:
    return DEFAULT_MAX_DIFF if rule.max_diff is None else rule.max_diff


def _size(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}"
