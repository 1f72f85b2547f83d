"""List an environment's packages from their files. `place` tells a shadowed one from two versions in one folder."""

from __future__ import annotations

import os
import re
from typing import Iterator

from . import files

_HEADER = re.compile(r"^(Name|Version): *(.+?)\s*$", re.MULTILINE)

# For folders in a container, which the probe cannot open. It prints what `of_listing` reads.
LIST_IN_SHELL = r"""
for place; do
  for file in "$place"/*.dist-info/METADATA "$place"/*.egg-info/PKG-INFO "$place"/*.egg-info "$place"/EGG-INFO/PKG-INFO
  do
    [ -f "$file" ] || continue
    printf 'Place: %s\n' "$place"
    while IFS= read -r line && [ "${#line}" -gt 1 ]; do
      case $line in Name:* | Version:*) printf '%s\n' "$line"; esac
    done < "$file"
  done
done"""


def of_conda(prefix: str) -> list[dict[str, str]]:
    folder = os.path.join(prefix, "conda-meta")
    if not prefix or not os.path.isdir(folder):
        return []
    return of_conda_records(os.listdir(folder))


def of_conda_records(names: list[str]) -> list[dict[str, str]]:
    records = [files.shown(name).rsplit("-", 2) for name in sorted(names) if name.endswith(".json")]
    return [{"name": record[0], "version": record[1], "place": "conda"} for record in records if len(record) == 3]


def of_python(paths: list[str]) -> list[dict[str, str]]:
    """In the order of the import path."""
    found = []
    for path in dict.fromkeys(paths):
        for text in _in_archive(path) if os.path.isfile(path) else _in_folder(path):
            found += _named(text, path)
    return found


def of_listing(listing: str) -> list[dict[str, str]]:
    entries = (entry.partition("\n") for entry in f"\n{listing}".split("\nPlace: ")[1:])
    return [package for path, _, text in entries for package in _named(text, path)]


def _named(text: str, path: str) -> list[dict[str, str]]:
    headers = dict(reversed(_HEADER.findall(text.split("\n\n", 1)[0])))
    return (
        [{"name": headers["Name"], "version": headers["Version"], "place": files.shown(path)}]
        if len(headers) == 2
        else []
    )


def _in_folder(path: str) -> Iterator[str]:
    """What importlib.metadata would find, which takes longer to import than the whole step does to run."""
    endings = (".dist-info", ".egg-info", *(["egg-info"] if path.lower().endswith(".egg") else []))
    try:
        names = [name for name in os.listdir(path) if name.lower().endswith(endings)]
    except OSError:
        return
    for name in sorted(names):
        places = (f"{path}/{name}{file}" for file in ("/METADATA", "/PKG-INFO", ""))
        yield next(filter(None, map(_head, places)), "")


def _head(path: str) -> str:
    """Up to the name and the version. A whole README follows them."""
    lines = []
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            for line in iter(file.readline, ""):
                if line == "\n":
                    break
                if line.startswith(("Name:", "Version:")):
                    lines.append(line)
                    if len({each[0] for each in lines}) == 2:
                        break
    except OSError:
        return ""
    return "".join(lines)


def _in_archive(path: str) -> Iterator[str]:
    from importlib import metadata

    for distribution in metadata.distributions(path=[path]):
        try:
            yield next(filter(None, map(distribution.read_text, ("METADATA", "PKG-INFO"))), "")
        except (OSError, ValueError):
            continue
