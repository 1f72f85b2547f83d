"""Fetch the image, check out the commit and run the set-up, unless the last one that completed there was the same."""

from __future__ import annotations

import fcntl
import os
import re
import shutil
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Mapping

from .. import builds, containers, files, snapshots
from ..commands import Finished
from ..context import StepContext
from ..manifest_commands import ending_of
from ..shell import command_shell

MARKER = ".rackproof-setup"  # in the workdir, so that it goes when the folder does

# A caller such as a git hook may have pointed git at another repository.
_GIT = """
set -e
command -v git >/dev/null || { echo "git is not installed on this host."; exit 127; }
unset $(git rev-parse --local-env-vars | grep -v '^GIT_CONFIG')
export GIT_TERMINAL_PROMPT=0 GIT_CEILING_DIRECTORIES="$PWD" GIT_PAGER=cat
"""
_CHECK_OUT = f"""
[ -d source ] || git clone --no-checkout -- "$repository" source
cd source
mkdir -p .git/info && echo {MARKER} >> .git/info/exclude
git cat-file -e "$commit" 2>/dev/null || git fetch origin "$commit" ||
  {{ echo "The repository has no commit $commit. Has it been pushed?"; exit 1; }}
[ ! -f ../completed ] || git -c user.name=Rackproof -c user.email=rackproof@localhost stash
git -c advice.detachedHead=false checkout --force --detach "$commit^{{commit}}"
[ ! -f .gitmodules ] || git submodule update --init --recursive
"""
_STATE = "cd source; git rev-parse HEAD; git diff --binary --no-ext-diff --ignore-submodules=untracked HEAD | cksum"


def run(step: StepContext) -> None:
    step.observe("start", {"shell_problems": dict(step.shell_problems)})
    if step.shell_problems:
        return
    image = _image(step) if step.arguments["container"] else {}
    if image.get("problem"):
        return
    recipe = builds.digest(step.arguments["recipe"], image.get("id"))
    with ExitStack() as held:
        build = None
        if step.arguments["source"]:
            build = builds.claim(step.home, recipe[:20], step.job_id)
            # Machines that share a home folder share its builds.
            fcntl.flock(held.enter_context(open(build / "lock", "w")), fcntl.LOCK_EX)
        _build(step, build, recipe, image)


def _build(step: StepContext, build: Path | None, recipe: str, image: Mapping[str, Any]) -> None:
    arguments, deadline = step.arguments, time.monotonic() + step.arguments["timeout"]
    workdir = build / "source" / os.path.expanduser(arguments["workdir"]) if build else step.workdir
    source = str(build / "source") if build else ""
    step.observe("place", {"build": build.name if build else "", "source": source, "workdir": str(workdir)})
    intact = build is None or _read(build / "completed") == _state(step, build)
    if build and not intact:
        if (build / "completed").exists():
            step.note("Tracked files have changed since this commit was checked out. `git stash` keeps the changes.")
        else:
            builds.remove(build / "source")  # what a failed or interrupted set-up left
        if not _check_out(step, build):
            return
    if build:
        step.observe("checked-out", {"commit": _state(step, build).partition("\n")[0], "reused": intact})
    step.observe("workdir", {"exists": workdir.is_dir()})
    if not workdir.is_dir():
        return
    step.workdir = workdir
    if image and not _enter(step, image, source):
        return
    if arguments["run"]:
        marker = workdir / MARKER
        reused = intact and not arguments["again"] and _read(marker) == _made_from(step, recipe, build)
        step.observe("reuse", {"reused": reused})
        if reused:
            step.note(f"Reusing the set-up in {workdir}. To run it again, delete {MARKER} there.")
            return
        builds.remove(marker)
        variables = {"RACKPROOF_SOURCE": source} if source else {}
        script = f"set -e; {arguments['run']}"  # or an install that failed before the last line would be reused
        finished = step.run(script, env=variables, timeout=deadline - time.monotonic(), stated=not image)
        step.observe("setup", ending_of(finished))
        if finished.exit_code != 0:
            return
        _say_what_is_lost(step)
        made_from = _made_from(step, recipe, build)
        with suppress(PermissionError):  # in a folder that is not the login's, it runs each time
            marker.write_text(made_from)
    if build and (arguments["run"] or not intact):
        (build / "completed").write_text(_state(step, build))  # a set-up may patch tracked files


def _read(path: Path) -> str | None:
    try:
        return path.read_text(errors="replace")
    except OSError:
        return None


def _git(step: StepContext, build: Path, script: str, **options: Any) -> Finished:
    source = step.arguments["source"]
    repository = str(step.start_folder / os.path.expanduser(source["git"])) if source["is_path"] else source["git"]
    script = f"repository=$1 commit=$2\n{_GIT}{script}"
    return step.run(
        [*command_shell(step.environment), script, "sh", repository, source["commit"]], cwd=build, **options
    )


def _check_out(step: StepContext, build: Path) -> bool:
    finished = _git(step, build, _CHECK_OUT, timeout=step.arguments["timeout"])
    step.observe("checkout", ending_of(finished))
    return finished.exit_code == 0


def _state(step: StepContext, build: Path) -> str:
    """The commit that is checked out, and a sum of the changes to its files."""
    finished = _git(step, build, f"exec 2>/dev/null; {_STATE}", log=False)
    return finished.output if finished.exit_code == 0 else ""


def _made_from(step: StepContext, recipe: str, build: Path | None) -> str:
    """With no commit to stand for them, the files that a set-up is known to read count too."""
    if build and files.is_within(step.workdir, build):
        return recipe
    words = re.findall(r"[^\s'\"=;&|<>()]+", step.arguments["run"])
    named = [word for word in words if not word.startswith("/") and os.path.isfile(step.workdir / word)]
    snapshot = snapshots.of_patterns(step, [*named, *step.arguments["reads"]], exclude=["__pycache__", MARKER])[0]
    hashes = sorted((files.shown(name), entry[:32].hex()) for name, entry in snapshot.files.items())
    return builds.digest(recipe, files.shown(str(step.workdir)), hashes)


def _image(step: StepContext) -> dict[str, Any]:
    wanted, environment = step.arguments["container"], step.environment
    try:
        engine, rootless = containers.find_engine(wanted["engine"], environment)
        try:
            image = containers.inspect(engine, wanted["image"], environment)
        except containers.Unavailable:
            pull = step.run([engine, "pull", wanted["image"]], timeout=step.arguments["timeout"])
            if pull.exit_code != 0:
                why = "The time limit was reached." if pull.timed_out else pull.output.strip().rpartition("\n")[2]
                raise containers.Unavailable(f"It is not on this host, and {engine} could not pull it. {why}") from None
            image = containers.inspect(engine, wanted["image"], environment)
        devices = containers.device_options(engine, _vendor(step), wanted["options"])
        image.update(engine=engine, options=[*containers.user_options(rootless), *devices, *wanted["options"]])
    except containers.Unavailable as why:
        image = {"problem": str(why)}
    step.observe("image-problem" if "problem" in image else "image", image)
    return image


def _vendor(step: StepContext) -> str:
    if not step.arguments["gpus"]:
        return ""
    tools = {"nvidia": "nvidia-smi", "amd": "amd-smi"}
    found = (vendor for vendor, tool in tools.items() if shutil.which(tool, path=step.environment.get("PATH")))
    return str(step.arguments["vendor"] or next(found, "amd" if os.path.exists("/dev/kfd") else ""))


def _enter(step: StepContext, image: Mapping[str, Any], source: str) -> bool:
    """Also with no set-up to run, so that options which the engine refuses are reported here."""
    mounts = [*step.arguments["container"]["mounts"], *[[source, "write"]] * bool(source)]
    try:
        step.enter({**image, "image": image["id"], "mounts": mounts}).start()
    except containers.Unavailable as why:
        step.observe("image-problem", {"problem": str(why)})
        return False
    return True


def _say_what_is_lost(step: StepContext) -> None:
    if step.container:
        with suppress(containers.Unavailable):
            changes = containers.ask([step.container.engine, "diff", step.container.name], step.environment)
            if re.search(r"-packages/[^/\n]+-info$|/conda-meta/|/var/lib/dpkg/status$", changes, re.MULTILINE):
                step.note(
                    "The set-up installed packages into the container itself. Later steps will not have them: "
                    "only the workdir is kept. Install into a virtual environment there, or into the image."
                )
