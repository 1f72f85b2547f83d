"""`rackproof init`: draft a manifest from the project in a folder."""

import os
import re
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

from acceptance.manifest import ManifestError
from acceptance.manifest.from_repository import Project, draft_from
from common.errors import BadInput
from common.text import decode, printable

_MAX_BYTES = 16 * 2**20  # as for a lock file


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "It reads the last commit, since that is what a host checks out, and runs nothing of the project."
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="FOLDER", help="default: this one")
    parser.add_argument("--output", metavar="FILE", help="default: rackproof.yaml in the folder; - prints it")
    parser.add_argument("--force", action="store_true", help="replace the file if it is there")
    parser.add_argument("--run", default="", metavar="COMMAND", help="the workload, in place of the one that is found")
    parser.add_argument("--gpus", type=int, metavar="N", help="how many GPUs it must use; 0 for a CPU job")
    options = parser.parse_args(argv)
    if not options.folder.is_dir():
        raise BadInput("no_folder", f"{options.folder} is not a folder.")
    target = Path(options.output or options.folder / "rackproof.yaml")
    notes: list[str] = []
    try:
        draft = draft_from(_project(options.folder.resolve(), notes), run=options.run.strip(), gpus=options.gpus)
    except ManifestError as error:
        raise BadInput(error.code, f"The draft would be refused: {error.errors[0].message}") from None
    if options.output == "-":
        print(draft.source, end="")
    else:
        _write(target, draft.source, replace=options.force)
        print(f"Wrote {target}. Read it, then try it with `rackproof check {target}`.")
    for note in (*notes, *draft.notes):
        print(f"- {printable(note)}", file=sys.stderr)
    return 0


def _write(target: Path, source: str, *, replace: bool) -> None:
    try:
        with target.open("w" if replace else "x", encoding="utf-8") as file:
            file.write(source)
    except FileExistsError:
        raise BadInput("exists", f"{target} is there already. Give another --output, or --force.") from None
    except OSError as error:
        raise BadInput("unwritable", f"{target} cannot be written: {error.strerror}.") from None


def _git(folder: Path, *arguments: str) -> str:
    """Empty where git fails, or is not installed."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return "" if done.returncode else decode(done.stdout[:_MAX_BYTES])


def _project(folder: Path, notes: list[str]) -> Project:
    name = folder.name or "project"
    # Each entry is "mode type hash<tab>name".
    entries = [entry.partition("\t") for entry in _git(folder, "ls-tree", "-z", "HEAD").split("\0") if entry]
    if not entries:
        notes.append(f"{folder} is in no git commit, so there is no `source`. Copy it to the same path on the host.")
        files = {entry.name + "/" * entry.is_dir() for entry in os.scandir(folder)}
        return Project(name=name, files=files, read=lambda file: _read(folder / file), workdir=str(folder))
    if _git(folder, "status", "--porcelain", "--", ".", ":!rackproof.yaml"):
        notes.append("The folder has changes that are not committed. A host gets only the commit.")
    return Project(
        name=name,
        files={file + "/" * (" tree " in about) for about, _, file in entries},
        read=lambda file: _git(folder, "cat-file", "blob", f"HEAD:./{file}"),
        workdir=_git(folder, "rev-parse", "--show-prefix").rstrip("/\n"),
        git=_address(folder, notes),
        commit=_git(folder, "rev-parse", "HEAD").strip(),
    )


def _read(path: Path) -> str:
    try:
        return decode(path.read_bytes()) if path.is_file() and path.stat().st_size <= _MAX_BYTES else ""
    except OSError:
        return ""


def _address(folder: Path, notes: list[str]) -> str:
    top, remotes = _git(folder, "rev-parse", "--show-toplevel").rstrip("\n"), _git(folder, "remote").split()
    if not remotes:
        notes.append("The repository has no remote, so `source.git` is its path, which only this machine has.")
        return top
    branches = _git(folder, "branch", "--remotes", "--contains", "HEAD", "--format=%(refname:lstrip=2)").split()
    holders = [remote for remote in remotes if any(branch.startswith(f"{remote}/") for branch in branches)]
    remote = min(holders or remotes, key=lambda remote: remote != "origin")
    if not holders:
        notes.append(f"This commit is not known to be on {remote}. Push it before a host needs it.")
    address = _git(folder, "remote", "get-url", remote).strip()
    # A token often stands alone before the @. Only over SSH is that a login.
    shown = re.sub(r"^(\w+://[^/:@]*):[^/]*@", r"\1@", re.sub(r"(?i)^(https?://)[^/]*@", r"\1", address))
    if shown != address:
        notes.append("The remote's login is left out of `source.git`. The host needs its own access.")
    return shown if ":" in shown.partition("/")[0] else os.path.normpath(os.path.join(top, os.path.expanduser(shown)))
