"""What helps once a host has changed. Running the same version again does not always."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from acceptance.jobs.drift import Difference, label
from acceptance.manifest import Manifest
from acceptance.manifest.versions import package_name, satisfies
from acceptance.models import Check, ManifestVersion
from acceptance.steps.kinds.inventory import SYSTEM, fits_system
from common.text import listed


@dataclass(frozen=True)
class Remedy:
    way: str  # `run` the version again, `edit` it, or `ask` the provider
    advice: str


RUN_AGAIN = Remedy("run", "Start a new run.")
_STATED = {
    "inventory-lock": "its lock file’s packages",
    "inventory-application-version": "the application’s stated version",
    "inventory-application-files": "its application files",
    "inventory-environment": "an environment that can be entered",
}


def remedy_for(version: ManifestVersion, rows: Sequence[Difference], checks: Sequence[Check]) -> Remedy:
    """`checks` are those of the version's run, since which these `rows` have changed."""
    hardware = {label("gpu"), label("gpu uuids"), *(check.name for check in checks if check.step == "scope")}
    if any(_is_one_of(row, hardware) for row in rows):
        return Remedy("ask", "The hardware is not as it was, so ask the provider before you run again.")
    if unmet := list(dict.fromkeys(_unmet(version.manifest, rows, checks))):
        return Remedy(
            "edit",
            f"Version {version.number} asks for {listed(unmet, 3)}, and cannot pass without that. "
            "Put that back before you run it again, or write a version that states what is there.",
        )
    return RUN_AGAIN


def _is_one_of(row: Difference, items: Collection[str]) -> bool:
    """On one of the other servers, an item follows that server's name."""
    return row["item"] in items or row["item"].partition(": ")[2] in items


def _unmet(manifest: Manifest, rows: Sequence[Difference], checks: Sequence[Check]) -> Iterator[str]:
    for row in rows:
        found = row["after"]
        for key, name in SYSTEM.items():
            item = "image os" if key == "os" and manifest.container else key
            wanted, rebuilt = getattr(manifest.system, key), key == "python" and manifest.setup
            if wanted and not rebuilt and _is_one_of(row, [label(item)]) and not fits_system(key, found, wanted):
                yield f"{name} {wanted}"
        if manifest.setup:  # a new run builds its packages afresh
            continue
        for name, wanted in manifest.dependencies.items():
            if not _is_one_of(row, [package_name(name)]):
                continue
            if found == "absent" or (wanted and not satisfies(found, wanted)):
                yield f"{name} {wanted or ''}".strip()
        for check in checks:  # a row is named after a check that has since failed
            if check.key in _STATED and _is_one_of(row, [check.name]):
                yield _STATED[check.key]
