"""`images`: each decodes, shows something and, if asked, is close to the reference's image of the same path."""

from dataclasses import dataclass

from acceptance.criteria import pixels
from acceptance.criteria.case import Case, File, Judgement, attachment_of, baseline_files, joined, matches, unpaired
from acceptance.manifest import ImagesRule
from acceptance.manifest.criteria import DEFAULT_MAX_DIFF
from common.text import counted, listed
from common.verdicts import Verdict, worst

MOST_SHOWN = 200


@dataclass(frozen=True)
class _Frame:
    verdict: Verdict
    why: str = ""
    sha256: str = ""  # only of an image that decoded
    difference: float | None = None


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
    faults += [frame.why for frame in frames.values() if frame.verdict is verdict and frame.why]
    reason = f"{joined(faults)}." if faults else ""
    if verdict is Verdict.NEEDS_REVIEW and not faults:
        reason = case.no_baseline()

    sound = sum(frame.verdict in (Verdict.PASSED, Verdict.NEEDS_REVIEW) for frame in frames.values())
    observed = f"{sound:,} of {counted(len(frames), 'image')} sound"
    if differences := [(frame.difference, name) for name, frame in frames.items() if frame.difference is not None]:
        most, name = max(differences)
        observed += f"; the largest difference is {most:.3g}, in {name}" if most else "; the same pixels as before"
    digests = {name: frame.sha256 for name, frame in frames.items()}
    shown = sorted(
        (name for name in frames if name in case.outcome.attachments),
        key=lambda name: -list(Verdict).index(frames[name].verdict),
    )
    return Judgement(
        verdict, observed, reason, {"files": digests} if any(digests.values()) else {}, tuple(shown[:MOST_SHOWN])
    )


def _frame(rule: ImagesRule, case: Case, file: File) -> _Frame:
    attachment = attachment_of(case, file)
    if isinstance(attachment, str):
        return _Frame(Verdict.NOT_CHECKED, attachment)
    try:
        picture = pixels.decode(attachment.read())
    except pixels.Unsupported as problem:
        return _Frame(Verdict.NOT_CHECKED, f"{file.name} {problem}")
    except pixels.Unreadable as problem:
        return _Frame(Verdict.FAILED, f"{file.name} {problem}")
    except OSError:
        return _Frame(Verdict.NOT_CHECKED, f"the stored copy of {file.name} cannot be read")
    difference = None
    if rule.size and picture.size != rule.size:
        verdict, why = Verdict.FAILED, f"{file.name} is {_size(picture.size)}, not {_size(rule.size)}"
    elif rule.not_blank and (colour := pixels.flat_colour(picture)):
        verdict, why = Verdict.FAILED, f"{file.name} is blank: one near-flat colour, {colour}"
    elif rule.equals:
        verdict, why, difference = _compare(rule, case, file.name, picture)
    else:
        verdict, why = Verdict.PASSED, ""
    return _Frame(verdict, why, attachment.sha256, difference)


def _compare(rule: ImagesRule, case: Case, name: str, picture: pixels.Picture) -> tuple[Verdict, str, float | None]:
    reference = baseline_files(case)
    if not reference.get(name):
        return Verdict.NEEDS_REVIEW, f"the reference has no usable {name} to compare with" if reference else "", None
    gone = Verdict.NOT_CHECKED, f"the reference's copy of {name} is no longer available", None
    stored = case.reference_files.get(name)
    if stored is None or stored.sha256 != reference[name]:
        return gone
    try:
        theirs = pixels.decode(stored.read())
    except (pixels.Unreadable, OSError):
        return gone
    if theirs.size != picture.size:
        return Verdict.FAILED, f"{name} is {_size(picture.size)}, but the reference's is {_size(theirs.size)}", None
    difference = pixels.difference(picture, theirs)
    if difference > _allowed(rule):
        why = f"{name} differs from the reference's by {difference:.3g}, where {_allowed(rule):g} is allowed"
        return Verdict.FAILED, why, difference
    return Verdict.PASSED, "", difference


def _allowed(rule: ImagesRule) -> float:
    return DEFAULT_MAX_DIFF if rule.max_diff is None else rule.max_diff


def _size(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}"
