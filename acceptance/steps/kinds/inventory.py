"""`inventory`: the system, the application and the dependencies match the manifest."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from acceptance.manifest import Manifest, check_key
from acceptance.manifest.versions import names_version, package_name, satisfies
from acceptance.steps.checks import Check
from acceptance.steps.context import Done, Reference, RunContext, StepResult
from acceptance.steps.evidence import Command, Shape, Unusable, read, require_completed, shell_trouble, whole_list
from acceptance.steps.file_sets import FileSet, difference, read_files
from acceptance.steps.kind import StepKind
from acceptance.steps.kinds.lock import judge_lock
from acceptance.steps.requests import step_for
from common.text import counted, listed, strip_escapes
from common.verdicts import Finding
from remote.steps import Outcome, Step

SYSTEM = {"os": "Operating system", "python": "Python", "driver": "GPU driver", "cuda": "CUDA", "rocm": "ROCm"}
MAIN = Check("inventory-environment", "Environment", "The manifest's environment can be entered and listed")
_EITHER = " or "  # between two versions that are installed in one folder


class _System(Shape):
    versions: dict[str, str]
    python_problem: str
    shell_problems: dict[str, str]
    image: str = ""
    host_os: str = ""
    python_path: str = ""


class _Package(Shape):
    name: str
    version: str
    place: str


class _Text(Shape):
    text: str


@dataclass(frozen=True)
class Installed:
    versions: Mapping[str, str]  # by the keys of SYSTEM
    packages: Mapping[str, str]  # by normalised name
    shell_problems: Mapping[str, str]
    python_problem: str
    of_conda: Mapping[str, str]  # what conda believes it installed
    only_conda: list[str]  # no Python packages, so pip cannot install them
    image: str  # the id of the container's image, which all else here is of
    host_os: str
    python_path: str

    @property
    def where(self) -> str:
        """Which Python was asked, and how to have another asked."""
        if not self.python_path:
            return "Neither python3 nor python is on the PATH. `activate` can put one there."
        python = f"{self.python_path} ({self.versions.get('python', 'of no known version')})"
        inside = ", in the image" * bool(self.image)
        return f"The Python here is {python}{inside}. Install there with `setup`, or choose another with `activate`."

    @property
    def doubt(self) -> str:
        """Why Python and the packages may not be those that the workload would get."""
        return shell_trouble(self.shell_problems) or self.python_problem


def arguments_for(manifest: Manifest) -> dict[str, Any]:
    return {"files": list(manifest.application.files), "version_command": manifest.application.version_command}


def request(context: RunContext, done: Done) -> Step:
    # `scope` has just asked, in the same shell, and waking the GPUs again can take half a minute.
    seen = done["scope"].facts.get("observed", {}) if "scope" in done else {}
    drivers = {key: seen[key] for key in ("driver", "cuda", "rocm") if key in seen} if "driver" in seen else {}
    return step_for(
        context, "inventory", arguments_for(context.manifest) | {"drivers": drivers, "lock": context.manifest.lock}
    )


def judge(context: RunContext, done: Done, outcome: Outcome) -> StepResult:
    require_completed(outcome)
    manifest = context.manifest
    installed = read_installed(outcome)
    findings = [*judge_declared(manifest, installed, outcome), *_recorded(manifest, installed)]
    facts: dict[str, Any] = {"system": dict(installed.versions), "packages": dict(installed.packages)}
    if installed.doubt:
        facts["doubt"] = installed.doubt
    facts["where"] = installed.where
    if installed.only_conda:
        facts["only_conda"] = installed.only_conda
    if installed.image:
        inside = {"image": installed.image, "image os": installed.versions.get("os", "unknown")}
        facts["observed"] = {**inside, "os": installed.host_os}
    if manifest.lock:
        finding, digest = judge_lock(manifest.lock, installed, outcome)
        findings.append(finding)
        if digest:
            facts["observed"] = {**facts.get("observed", {}), "lock": digest}
    if manifest.application.files:
        finding, files = _application_files(manifest, context.reference, outcome)
        findings.append(finding)
        if files:
            facts["application_files"] = files.as_fact()
    return StepResult(name="inventory", findings=(*findings, *_missing_items(manifest)), facts=facts)


def read_installed(outcome: Outcome) -> Installed:
    system = read(outcome, "system", _System)
    places: dict[str, dict[str, set[str]]] = {}
    for package in whole_list(outcome, "packages", _Package):
        places.setdefault(package_name(package.name), {}).setdefault(package.place, set()).add(package.version)
    # Python imports from the first place that has a package, whatever conda believes it installed.
    packages = {
        name: _EITHER.join(sorted(found[min(found, key=lambda place: place == "conda")]))
        for name, found in sorted(places.items())
    }
    versions = {key: system.versions[key] for key in SYSTEM if system.versions.get(key)}
    return Installed(
        versions,
        packages,
        system.shell_problems,
        system.python_problem,
        of_conda={name: min(found["conda"]) for name, found in places.items() if "conda" in found},
        only_conda=sorted(name for name, found in places.items() if set(found) == {"conda"}),
        image=system.image,
        host_os=system.host_os,
        python_path=system.python_path,
    )


def judge_declared(manifest: Manifest, installed: Installed, outcome: Outcome) -> Iterator[Finding]:
    """What the manifest states about the system, the application's version and the dependencies."""
    # Without a workdir there is still a system to list, as in a survey; `access` reports the workdir.
    problems = {key: problem for key, problem in installed.shell_problems.items() if key != "workdir"}
    if problems:
        yield MAIN.failed(shell_trouble(problems))
    for key, label in SYSTEM.items():
        if wanted := getattr(manifest.system, key):
            yield _system(Check(f"inventory-{key}", label, wanted), key, installed)
    if manifest.application.version_command:
        yield _application_version(manifest, installed, outcome)
    for name, wanted in manifest.dependencies.items():
        check = Check(check_key("inventory-package", package_name(name)), f"Package {name}", wanted or "Any version")
        found = installed.packages.get(package_name(name))
        if installed.doubt:
            yield check.not_checked(f"The environment's packages could not be listed. {installed.doubt}")
        elif not found:
            yield check.failed(f"{name} is not installed. {installed.where}", "Not installed")
        elif wanted and _EITHER in found:
            yield check.failed(f"{name} is installed more than once in one folder: {found}. Reinstall it.", found)
        else:
            yield _version(check, name, found, satisfies(found, wanted) if wanted else True)


def _missing_items(manifest: Manifest) -> list[Finding]:
    return [
        Check(missing.key, f"Missing: {missing.item}", "Supplied", missing.owner or "").needs_review(
            f"The manifest lists “{missing.item}” as missing.", "Missing"
        )
        for missing in manifest.missing
    ]


def _system(check: Check, key: str, installed: Installed) -> Finding:
    found = installed.versions.get(key)
    if key == "python" and installed.doubt:
        return check.not_checked(f"The environment's Python could not be asked. {installed.doubt}")
    if not found:
        if key == "python":
            return check.failed("Neither python3 nor python is on the PATH.", "Not found")
        return check.not_checked(f"The host reports no {check.name} version.", "Not found")
    return _version(check, check.name, found, fits_system(key, found, check.expected))


def fits_system(key: str, found: str, wanted: str) -> bool | None:
    """`key` is one of SYSTEM."""
    return _is_os(found, wanted) if key == "os" else satisfies(found, wanted)


def _version(check: Check, name: str, found: str, fits: bool | None) -> Finding:
    if fits is None:
        return check.not_checked(f"{name} is {found}, which cannot be compared with {check.expected}.", found)
    return check.passed(found) if fits else check.failed(f"{name} is {found}, not {check.expected}.", found)


def _is_os(found: str, wanted: str) -> bool:
    """`Debian 12` fits `Debian GNU/Linux 12 (bookworm)`: each word is there, and numbers fit by whole parts."""
    words, asked = (re.findall(r"[<>=!]*\w+(?:\.\w+)*", text.casefold()) for text in (found, wanted))
    numbers = [word for word in words if word[0].isdigit()]
    return bool(asked) and all(word in words or any(satisfies(number, word) for number in numbers) for word in asked)


def _application_version(manifest: Manifest, installed: Installed, outcome: Outcome) -> Finding:
    version = manifest.application.version
    check = Check("inventory-application-version", "Application version", version or "The command succeeds")
    if installed.shell_problems:
        return check.not_checked(f"The version command was not run. {shell_trouble(installed.shell_problems)}")
    command = read(outcome, "version-command", Command)
    text = strip_escapes(read(outcome, "version-output", _Text).text).strip()
    if not command.succeeded:
        return check.failed(command.failure("The version command"), text[:300])
    if not version:
        return check.recorded(text[:300])
    if line := next((line for line in text.splitlines() if names_version(line, version)), None):
        return check.passed(line.strip()[:300])
    printed = f"printed “{text[:300]}”" if text else "printed nothing"
    return check.failed(f"The version command {printed}, which does not name version {version}.", text[:300])


def _recorded(manifest: Manifest, installed: Installed) -> Iterator[Finding]:
    unstated = [
        version if key == "os" else f"{SYSTEM[key]} {version}"
        for key, version in installed.versions.items()
        if not getattr(manifest.system, key)
    ]
    yield Check("inventory-installed", "Also installed").recorded(
        ", ".join([*unstated, counted(len(installed.packages), "package")])
    )


def _application_files(
    manifest: Manifest, reference: Reference | None, outcome: Outcome
) -> tuple[Finding, FileSet | None]:
    application = manifest.application
    check = Check("inventory-application-files", "Application files", f"Hashed: {listed(list(application.files))}")
    try:
        files = read_files(outcome, "application-files")
    except Unusable as unusable:
        return check.not_checked(str(unusable)), None
    if files.trouble:
        return check.failed(files.trouble, files.summary), None
    if files.unmatched or not files.count:
        return check.failed(f"No file matches {listed(list(files.unmatched or application.files))}."), None
    if reference and (edits := _edits(manifest, reference, files)):
        version = f"version {application.version}" if application.version else "no version"
        reason = f"The reference also states {version}, but {edits}. Give the edit a version of its own."
        return check.needs_review(reason, files.summary), files
    return check.passed(files.summary), files


def _edits(manifest: Manifest, reference: Reference, files: FileSet) -> str:
    ours, theirs = manifest.application, reference.manifest.application
    before = FileSet.from_fact(reference.facts("inventory"), "application_files")
    if not before or (ours.name, ours.version) != (theirs.name, theirs.version):
        return ""
    if set(ours.files) == set(theirs.files):
        return difference(before, files)
    # With other globs, a file that comes or goes need not be an edit.
    old = before.marks()
    changed = [name for name, mark in files.marks().items() if old.get(name, mark) != mark]
    return f"{listed(changed)} {'is' if len(changed) == 1 else 'are'} changed" if changed else ""


KIND = StepKind(
    name="inventory",
    request=request,
    judge=judge,
    main=MAIN,
    purpose="Is the software what the manifest states?",
    decision="Correct the host or the manifest.",
    needs=("setup",),
    not_done=lambda manifest, reason: [MAIN.not_checked(reason), *_missing_items(manifest)],
)
