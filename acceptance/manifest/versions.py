"""Whether the version found on a host is the one that a manifest asks for."""

import operator
import re

from packaging.specifiers import InvalidSpecifier, Specifier
from packaging.version import Version

_CLAUSE = re.compile(r"(===|==|!=|~=|<=|>=|<|>)\s*([^\s<>=!~,][^\s<>=,]*)")
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBERS = re.compile(r"[0-9]{1,18}(?:\.[0-9]{1,18})*")
_UNRELEASED = r"[-._~](?i:(?:rc|alpha|beta|dev|pre|preview|snapshot|nightly)(?![a-z])|[ab][0-9]{1,3}\b)"
_MAX_CHARACTERS = 200


def package_name(name: str) -> str:
    """`Pillow_HEIF` and `pillow-heif` are one package."""
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


def requirement_problem(wanted: str) -> str:
    """Why no version could ever be matched with `wanted`; empty when it is sound."""
    if wanted.startswith("^") or ((re.search(r"[<>=]", wanted) or wanted.startswith("~")) and not _clauses(wanted)):
        return 'must be a version such as "1.26", or a range such as ">=1.26,<2"'
    return ""


def satisfies(found: str, wanted: str) -> bool | None:
    """True or False, or None when the two cannot be compared.

    A bare version matches by whole parts: 3.11 fits 3.11.7 and 3.1 does not. A local label, as in 2.13.0+cpu,
    counts only where `wanted` has one. Anything that starts with an operator is a range, as pip reads it.
    """
    found, wanted = found.strip(), wanted.strip()
    if not found or not wanted or max(len(found), len(wanted)) > _MAX_CHARACTERS or requirement_problem(wanted):
        return None
    if wanted == "*":
        return True
    if not re.search(r"[0-9]", found) and re.search(r"[0-9]", wanted):
        return None  # "N/A" and "unknown" are not versions
    if not (clauses := _clauses(wanted)):
        return _starts_with(found, wanted)
    answers = [_meets(found, sign, bound) for sign, bound in clauses]
    return False if False in answers else None if None in answers else True


def names_version(line: str, version: str) -> bool:
    """`B` is not in `Build 7`, `1.2` in `11.2`, `1.20` or `1.2rc1`, nor `1` in `1d7cdb3`. A commit's id may go on."""
    before = after = ""
    if re.fullmatch(r"(?=.*[a-f])[0-9a-f]{7,}", version):
        before = "(?<![0-9a-f])"
    else:
        if version[0].isalpha():
            before = r"(?<![^\W\d_])"
        elif version[0].isdigit():  # `cuda12.4` names a version; `sha1`, `x86_64` and `2.4-1` end in none
            before = r"(?<![0-9])(?<![0-9]\.)" if "." in version else r"(?<![^\W_])(?<![0-9][-._:+/])"
        if version[-1].isalnum():
            after = rf"(?![^\W_]|{_UNRELEASED})"
    return re.search(f"{before}[vV]?{re.escape(version)}{after}", line) is not None


def _clauses(wanted: str) -> list[tuple[str, str]]:
    matches = [_CLAUSE.fullmatch(clause.strip()) for clause in wanted.split(",")]
    return [(match[1], match[2]) for match in matches if match] if all(matches) else []


def _parsed(version: str) -> Version | None:
    try:
        return Version(version)
    except ValueError:
        return None


def _starts_with(found: str, wanted: str) -> bool:
    wanted = wanted.removesuffix(".*")
    have, want = _parsed(found), _parsed(wanted)
    if have is None or want is None:
        have_parts, want_parts = _parts(found), _parts(wanted)
        if re.match(rf"v?{re.escape(wanted)}{_UNRELEASED}", found):
            return False
        return bool(want_parts) and have_parts[: len(want_parts)] == want_parts
    if want.local is not None or want.is_prerelease or want.is_postrelease:
        return Version(have.public) == Version(want.public) and want.local in (None, have.local)
    if have.is_prerelease and len(want.release) >= len(have.release):
        return False  # 2.0.0rc1 belongs to the 2.0 series, but it is not 2.0.0
    release = have.release + (0,) * len(want.release)
    return have.epoch == want.epoch and release[: len(want.release)] == want.release


def _parts(version: str) -> list[str]:
    parts = re.findall(r"[^\W_]+", re.sub(r"^v(?=[0-9])", "", version.casefold()))
    return [part.lstrip("0") or "0" if part.isdigit() else part for part in parts]


def _meets(found: str, sign: str, bound: str) -> bool | None:
    if sign == "===":
        return found.casefold() == bound.casefold()
    if have := _parsed(found):
        try:
            return Specifier(sign + bound).contains(have, prereleases=True)
        except InvalidSpecifier:
            pass
    if sign in ("==", "!="):
        same = _starts_with(found, bound) if bound.endswith(".*") else _parts(found) == _parts(bound)
        return same == (sign == "==")
    # Only the leading numbers of a version such as 535.104.05-0ubuntu1 have a known order.
    ours, theirs = _NUMBERS.match(found), _NUMBERS.match(bound)
    if sign not in _ORDER or not ours or not theirs:
        return None
    if Version(ours[0]) != Version(theirs[0]):
        return bool(_ORDER[sign](Version(ours[0]), Version(theirs[0])))
    return sign in ("<=", ">=") if found == bound else None
