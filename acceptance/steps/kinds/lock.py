"""Do the installed packages agree with the manifest's `lock`? A check of the `inventory` step."""

from collections import defaultdict
from typing import TYPE_CHECKING

from acceptance.manifest.versions import satisfies
from acceptance.steps.checks import Check
from acceptance.steps.evidence import Shape, Unusable, read
from common.text import counted, listed
from common.verdicts import Finding
from remote.steps import Outcome

if TYPE_CHECKING:
    from acceptance.steps.kinds.inventory import Installed
    from acceptance.steps.locks import Locked

_INSTALLERS = {"pip", "setuptools", "wheel"}


class _Lock(Shape):
    problem: str


def judge_lock(path: str, installed: "Installed", outcome: Outcome) -> tuple[Finding, str]:
    """With the file's digest, where it was read."""
    from acceptance.steps.locks import Unreadable, read_lock  # parsers that most runs never need

    check = Check("inventory-lock", "Lock file", f"The packages are as {path} has them")
    if problem := read(outcome, "lock", _Lock).problem:
        return check.failed(f"{path} {problem}."), ""
    if (file := outcome.attachments.get("lock")) is None:
        raise Unusable("The host did not send the lock file.")
    digest = f"SHA-256 {file.sha256}"
    if installed.doubt:
        return check.not_checked(f"The environment's packages could not be listed. {installed.doubt}"), digest
    try:
        locked = read_lock(file.read(), installed.versions.get("python", ""))
    except Unreadable as why:
        return check.not_checked(f"{path} {why}."), digest
    return _compare(check, path, locked, installed), digest


def _compare(check: Check, path: str, locked: "list[Locked]", installed: "Installed") -> Finding:
    by_name = defaultdict(list)
    for one in locked:
        by_name[one.name].append(one)
    faults, doubts = [], []
    for name, entries in sorted(by_name.items()):
        found, needed = installed.packages.get(name), [one for one in entries if one.required]
        if entries[0].by_conda and f"python-{name}" in installed.of_conda:  # conda's `tzdata` is not Python's
            found = installed.of_conda.get(name, found)
        if found is None:
            if needed:
                faults.append(f"{name} is not installed")
            elif any(one.required is None for one in entries):
                doubts.append(f"{name} is not installed, and the file does not say whether it is optional")
            continue
        # Each line that certainly applies must hold; of those that may apply, one.
        fits = [satisfies(found, one.wanted) for one in needed or entries]
        if not (all(fits) if needed else any(fits)):
            wanted = (" and " if needed else " or ").join(one.wanted.removeprefix("==") for one in needed or entries)
            faults.append(f"{name} is {found}, not {wanted}")
    present = by_name.keys() & installed.packages.keys()
    observed = f"{counted(len(present), 'locked package')} installed"
    if others := sorted(installed.packages.keys() - by_name.keys() - _INSTALLERS):
        observed += f"; not in the file: {listed(others)}"
    if faults:
        where = f" {installed.where}" * any(fault.endswith(" not installed") for fault in faults)
        return check.failed(f"Against {path}: {listed(faults)}.{where}", observed)
    if not present:
        return check.failed(f"None of the packages in {path} is installed. Is the environment activated?", observed)
    return check.needs_review(f"Against {path}: {listed(doubts)}.", observed) if doubts else check.passed(observed)
