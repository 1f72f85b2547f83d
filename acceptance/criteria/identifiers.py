"""`identifiers`: each expected identifier occurs exactly once among the files' names, or in a field of their rows."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence

from acceptance.criteria import confined, patterns
from acceptance.criteria.case import Case, Judgement, are, each_match, joined, texts_in
from acceptance.manifest import IdentifiersRule
from acceptance.steps.evidence import Unusable
from common.text import counted, listed
from common.verdicts import Verdict

Identify = Callable[[str], str | None]


def expected(rule: IdentifiersRule) -> str:
    each = "each input" if rule.expect == "inputs" else f"each of {listed(list(rule.expect))}"
    return (
        f"Exactly one {f'row, by its {rule.field},' if rule.field else 'file'} in {listed(list(rule.files))} for {each}"
    )


def judge(rule: IdentifiersRule, case: Case) -> Judgement:
    files, empty, faults = _found(rule, case)
    rows = texts_in(case, files) if rule.field and files else {}
    if isinstance(rows, Judgement):
        return rows
    # What holds an identifier, and the file that it is in.
    holders = [text or "" for texts in rows.values() for text in texts] if rule.field else files
    homes = [name for name, texts in rows.items() for _ in texts] if rule.field else files
    paths = [*holders, *(case.inputs or ()), case.one_input]
    identify = _by_pattern(rule, paths) if rule.pattern else str if rule.field else _stem
    names: dict[str, str] = {}  # the first file of each identifier
    repeated: dict[str, list[str]] = {}
    unfit: list[str] = []
    for holder, name in zip(holders, homes, strict=True):
        if (identifier := identify(holder)) and identifier in names:
            repeated.setdefault(identifier, [names[identifier]]).append(name)
        elif identifier:
            names[identifier] = name
        elif holder:
            unfit.append(holder)

    wanted = _wanted(rule, case, identify, names)
    missing = [identifier for identifier in wanted if identifier not in names]
    # A workload may ignore the choice of one input, and its other results are then beside the point.
    extra = [] if case.one_input else sorted(set(names).difference(wanted))
    duplicates = [
        f"{identifier} occurs {len(where)} times ({listed(list(dict.fromkeys(where)), 3)})"
        for identifier in wanted
        if (where := repeated.get(identifier))
    ]
    parts = [f"{len(wanted) - len(missing):,} of {counted(len(wanted), 'result')}"]
    if missing and files:
        parts.append(f"{are(missing)} missing")
    if duplicates:
        parts.append(joined(duplicates))
    if extra:
        parts.append(f"{are(extra)} extra")
    if unfit:
        parts.append(f"{listed(unfit)} {'does' if len(unfit) == 1 else 'do'} not fit the pattern")
    if blank := [name for holder, name in zip(holders, homes, strict=True) if not holder]:
        parts.append(
            f"{rule.field} is null or blank in {counted(len(blank), 'row')} of {listed(sorted(set(blank)), 3)}"
        )
    if faults:
        parts.append(joined(faults))
    sentence = "; ".join(parts)
    if parts[1:]:
        return Judgement(Verdict.FAILED, sentence, sentence)
    # Markers are meant to be empty, but one empty file among full ones is worth a reader's notice.
    return Judgement(Verdict.PASSED, sentence + (f"; {are(empty)} empty" if 0 < len(empty) < len(files) else ""))


def _found(rule: IdentifiersRule, case: Case) -> tuple[list[str], list[str], list[str]]:
    """The files' names, those of the empty ones, and the faults."""
    names, empty = [], []
    faults: list[str] = []
    for file in each_match(case, rule.files, faults):
        names.append(file.name)
        if not file.size:
            empty.append(file.name)
    return names, empty, faults


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _stem(path: str) -> str:
    """As `PurePosixPath.stem`, which is slow and interns each name."""
    name = _name(path)
    stem, _, suffix = name.rpartition(".")
    return stem if stem and suffix else name


def _by_pattern(rule: IdentifiersRule, paths: Sequence[str]) -> Identify:
    try:
        groups = patterns.first_groups(rule.pattern or "", paths if rule.field else [_name(path) for path in paths])
    except confined.Stopped as stopped:
        raise Unusable(f"The pattern {stopped}. Simplify it, and avoid repeats inside repeats.") from None
    return dict(zip(paths, groups, strict=True)).get


def _wanted(rule: IdentifiersRule, case: Case, identify: Identify, found: Collection[str]) -> Sequence[str]:
    written = rule.expected()
    if written is None:
        if not case.inputs:
            raise Unusable("`expect: inputs` needs the matches of `loading.inputs`, and this run has none.")
        return _of_inputs(case.inputs, identify, found)
    if not case.one_input:
        return list(dict.fromkeys(written))
    for path in (case.one_input, *(case.inputs or ())):
        for identifier in (_name(path), _stem(path), identify(path)):
            if identifier in written:
                return [str(identifier)]
    raise Unusable(f"The input {case.one_input} is none of the identifiers that this criterion expects.")


def _of_inputs(inputs: Sequence[str], identify: Identify, found: Collection[str]) -> list[str]:
    """The inputs' stems; or their whole names (a folder `scan.v2`) or pattern groups, where the results use those."""
    ways: tuple[Identify, ...] = (_stem, _name, identify)
    distinct = [way for way in dict.fromkeys(ways) if len(set(filter(None, map(way, inputs)))) == len(inputs)]
    if not distinct:
        repeated = Counter(map(_stem, inputs)).most_common(1)[0][0]
        alike = [path for path in inputs if _stem(path) == repeated]
        raise Unusable(f"The inputs {listed(alike, 3)} share the identifier {repeated}, so results cannot be matched.")
    best = max(distinct, key=lambda way: sum(way(path) in found for path in inputs))
    return [best(path) or "" for path in inputs]
