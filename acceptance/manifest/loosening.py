"""Whether a new version asks less than an earlier one. What is not provably the same or stricter counts."""

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from acceptance.manifest.criteria import (
    DEFAULT_MAX_DIFF,
    CommandRule,
    Criterion,
    FilesRule,
    IdentifiersRule,
    ImagesRule,
    ReviewRule,
)
from acceptance.manifest.identifiers import only_in
from acceptance.manifest.measures import REFERENCE, ArraysRule, DurationRule, NumberRule, ValueRule
from acceptance.manifest.schema import Manifest
from acceptance.manifest.values import shown
from acceptance.manifest.versions import package_name
from common.text import listed

Sentences = Iterator[str]
_NAMED = 10


@dataclass(frozen=True)
class Loosening:
    key: str  # of the check in the earlier version; one Loosening for each
    name: str
    owner: str | None  # as the earlier version named them; None is the acceptance owner
    sentence: str


def loosened(before: Manifest, after: Manifest) -> list[Loosening]:
    now = {criterion.key: criterion for criterion in after.result}
    checks: list[tuple[str, str, str | None, Iterable[str]]] = [
        (old.key, old.name, old.owner, _criterion(old, now.get(old.key), before, after)) for old in before.result
    ]
    checks += [
        ("setup", "Set-up", None, _setup(before, after)),
        ("inventory", "Inventory", None, _inventory(before, after)),
        ("access", "Access", None, _access(before, after)),
        ("loading", "Inputs", None, _loading(before, after)),
        ("execution-finished", "Repeats", None, _repeats(before, after)),
        ("execution-hosts", "Servers", None, _hosts(before, after)),
        ("execution-service", "The service", None, _service(before, after)),
        ("execution-gpus", "GPU use", None, _floor("gpus", before.execution.gpus, after.execution.gpus)),
        ("export", "Export", None, _export(before, after)),
        ("rollback", "The way back", None, _rollback(before, after)),
    ]
    return [Loosening(key, name, owner, text) for key, name, owner, said in checks if (text := " ".join(said))]


def _criterion(old: Criterion, new: Criterion | None, before: Manifest, after: Manifest) -> Sentences:
    if new is None:
        yield "The criterion was removed or renamed."
        return
    if (old.owner or "").casefold() != (new.owner or "").casefold():
        default = "the acceptance owner"
        yield f"Its owner changed from {old.owner or default} to {new.owner or default}."
    if old.affects_service and not new.affects_service:
        yield "It is no longer marked as affecting the service."
    yield from _repeats(before, after)
    match old.rule, new.rule:
        case _ if old.kind != new.kind:
            yield f"Its kind changed from {old.kind} to {new.kind}."
        case NumberRule() as was, NumberRule() as now:
            yield from _number(was, now, repeated=after.execution.repeat > 1)
        case DurationRule() as was, DurationRule() as now:
            yield from _bound("max", was.max, now.max)
            if was.max == now.max == REFERENCE:
                yield from _tolerances(was, now)
        case ArraysRule() as was, ArraysRule() as now:
            yield from _arrays(was, now)
        case ValueRule() as was, ValueRule() as now:
            for key in ("file", "field", "equals"):
                yield from _same(key, getattr(was, key), getattr(now, key))
            if was.pick == "all":
                yield from _same("pick", was.pick, now.pick)
        case CommandRule() as was, CommandRule() as now:
            yield from _same("run", was.run, now.run)
            yield from _ceiling("timeout", was.timeout, now.timeout)
            if was.compares and not now.compares:
                yield "It now passes without the reference's output."
            yield from _variables(now.run, before, after)
        case ReviewRule() as was, ReviewRule() as now:
            yield from _dropped("files", was.files, now.files)
        case IdentifiersRule() as was, IdentifiersRule() as now:
            yield from _same("files", was.files, now.files)
            yield from _same("field", was.field, now.field)
            yield from _same("pattern", was.pattern, now.pattern)
            yield from _expect(was, now)
        case FilesRule() as was, FilesRule() as now:
            yield from _same("files", was.files, now.files)
            yield from _kept("count", was.count, now.count)
            yield from _floor("min_bytes", was.min_bytes, now.min_bytes)
        case ImagesRule() as was, ImagesRule() as now:
            yield from _images(was, now)
        case was, now:
            for key, value in was:
                yield from _same(key, value, getattr(now, key))


def _hosts(before: Manifest, after: Manifest) -> Sentences:
    was, now = before.execution, after.execution
    if now.host_count(2**20) < was.host_count(2**20):
        yield f"`execution.hosts` is lowered from {was.hosts} to {now.hosts or 1}."


def _repeats(before: Manifest, after: Manifest) -> Sentences:
    return _floor("execution.repeat", before.execution.repeat, after.execution.repeat)


def _number(was: NumberRule, now: NumberRule, *, repeated: bool) -> Sentences:
    for key in ("file", "files", "field", "pick"):
        yield from _same(key, getattr(was, key), getattr(now, key))
    yield from _bound("min", was.min, now.min)
    yield from _bound("max", was.max, now.max)
    yield from _kept("equals", was.equals, now.equals)
    if was.tolerant and now.tolerant:
        yield from _tolerances(was, now)
    if repeated and now.by_median and not was.by_median:
        yield "Only the median of the repeats is now judged, not each."


def _arrays(was: ArraysRule, now: ArraysRule) -> Sentences:
    yield from _same("files", was.files, now.files)
    yield from _same("names", was.names, now.names)
    yield from _kept("shape", *(None if rule.shape is None else f"[{shown(rule.shape)}]" for rule in (was, now)))
    yield from _kept("dtype", was.dtype, now.dtype)
    yield from _floor("min_cosine", was.min_cosine, now.min_cosine)
    if was.by_element and not now.by_element:
        yield "Its values are no longer compared one by one with the reference's."
    elif was.compares and now.compares:  # a tolerance also frees the ids that `min_cosine` alone holds equal
        yield from _tolerances(was, now)


def _bound(key: str, was: Any, now: Any) -> Sentences:
    """Whether a number is stricter than `reference` depends on the run, so any change between them counts."""
    compare = _kept if REFERENCE in (was, now) else _floor if key == "min" else _ceiling
    return compare(key, was, now)


def _tolerances(was: Any, now: Any) -> Sentences:
    for key in ("abs_tol", "rel_tol"):
        yield from _ceiling(key, getattr(was, key) or 0, getattr(now, key) or 0)


def _images(was: ImagesRule, now: ImagesRule) -> Sentences:
    yield from _same("files", was.files, now.files)
    yield from _kept("size", *(rule.size and f"{rule.size[0]}x{rule.size[1]}" for rule in (was, now)))
    yield from _kept("equals", was.equals, now.equals)
    if was.not_blank and not now.not_blank:
        yield "Blank images now pass."
    if was.equals and now.equals:
        yield from _ceiling("max_diff", *(DEFAULT_MAX_DIFF if r.max_diff is None else r.max_diff for r in (was, now)))


def _expect(was: IdentifiersRule, now: IdentifiersRule) -> Sentences:
    if "inputs" in (was.expect, now.expect) or was.expect == now.expect:
        yield from _same("expect", was.expect, now.expect)
        return
    if gone := _only_in(was, now):
        yield f"It no longer expects {gone}."
    # Expecting more is not stricter: an extra result that failed before would now pass.
    if added := _only_in(now, was):
        yield f"It now also expects {added}."


def _only_in(rule: IdentifiersRule, other: IdentifiersRule) -> str:
    """Decisions ask this under their lock, so a million identifiers are never spelt out."""
    parts = only_in(rule.expect, other.expect)
    return listed(list(islice(heapq.merge(*parts), _NAMED)), _NAMED, total=sum(map(len, parts)))


def _variables(command: str, before: Manifest, after: Manifest) -> Sentences:
    """A threshold may live in `env`, and be lowered there while the command stays the same."""
    for name in sorted(set(re.findall(r"\w+", command))):
        yield from _same(f"env.{name}", before.env.get(name), after.env.get(name))


def _setup(before: Manifest, after: Manifest) -> Sentences:
    """Another commit or image is a change. No longer naming exactly one is a loosening."""
    if before.source and not after.source:
        yield "`source` was removed, so nothing shows which commit runs."
    if before.container and before.container.is_pinned and not (after.container and after.container.is_pinned):
        yield "`container.image` is no longer pinned to a digest."


def _service(before: Manifest, after: Manifest) -> Sentences:
    was, now = before.service, after.service
    if was and not now:
        yield "The service is no longer checked."
    elif was and now:
        yield from _same("ready", was.ready, now.ready)
        yield from _variables(now.ready, before, after)


def _inventory(before: Manifest, after: Manifest) -> Sentences:
    """Asking for another version is a change. No longer asking is a loosening."""
    for key, wanted in before.system:
        yield from _removed(f"system.{key}", wanted, getattr(after.system, key))
    for key in ("version", "version_command", "files"):
        yield from _removed(f"application.{key}", getattr(before.application, key), getattr(after.application, key))
    yield from _removed("lock", before.lock, after.lock)
    now = {package_name(name): wanted for name, wanted in after.dependencies.items()}
    yield from _dropped("dependencies", map(package_name, before.dependencies), now)
    if freed := [name for name, was in before.dependencies.items() if was and now.get(package_name(name), was) is None]:
        yield f"Any version of {listed(freed)} now passes."


def _access(before: Manifest, after: Manifest) -> Sentences:
    yield from _removed("access.user", before.access.user, after.access.user)
    yield from _dropped("access.paths", before.access.paths, after.access.paths)
    for path, need in before.access.paths.items():
        if need == "write" and after.access.paths.get(path) == "read":
            yield f"{path} no longer has to be writable."
    yield from _dropped("secrets", before.secrets, after.secrets)


def _loading(before: Manifest, after: Manifest) -> Sentences:
    was, now = before.loading, after.loading
    if was and not now:
        yield "The inputs are no longer checked."
    elif was and now:
        yield from _same("inputs", was.inputs, now.inputs)
        yield from _kept("count", was.count, now.count)
        if hidden := [pattern for pattern in now.exclude if pattern not in was.exclude]:
            yield f"It now also excludes {listed(hidden)}."


def _export(before: Manifest, after: Manifest) -> Sentences:
    was, now = before.export, after.export
    if was and not now:
        yield "The export is no longer checked."
    elif was and now:
        # `retrieve` is the evidence: one that copies straight from the output would always match.
        yield from _same("retrieve", was.retrieve, now.retrieve)
        yield from _kept("verify", was.verify, now.verify)
        yield from _variables(f"{was.retrieve or ''} {was.verify or ''}", before, after)


def _rollback(before: Manifest, after: Manifest) -> Sentences:
    yield from _removed("rollback.resume", before.rollback.resume, after.rollback.resume)
    yield from _dropped("rollback.state", before.rollback.state, after.rollback.state)


def _same(key: str, was: Any, now: Any) -> Sentences:
    if was == now or (isinstance(was, tuple) and isinstance(now, tuple) and set(was) == set(now)):
        return
    if was is None or now is None:
        yield f"`{key}` is now {shown(now)}." if was is None else f"`{key}` ({shown(was)}) was removed."
    else:
        yield f"`{key}` changed from {shown(was)} to {shown(now)}."


def _kept(key: str, was: Any, now: Any) -> Sentences:
    """For a demand that may be added, but not changed or dropped."""
    if was is not None:
        yield from _same(key, was, now)


def _removed(key: str, was: Any, now: Any) -> Sentences:
    if was and not now:
        yield from _same(key, was, None)


def _dropped(key: str, was: Iterable[str], now: Iterable[str]) -> Sentences:
    if gone := sorted(set(was) - set(now)):
        yield f"`{key}` no longer lists {listed(gone)}."


def _floor(key: str, was: float | None, now: float | None) -> Sentences:
    if was is not None and (now is None or now < was):
        yield from _same(key, was, now)


def _ceiling(key: str, was: float | None, now: float | None) -> Sentences:
    if was is not None and (now is None or now > was):
        yield from _same(key, was, now)
