"""A first manifest, drafted from the files of a project. Nothing of the project is run."""

import re
import shlex
import tomllib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from acceptance.manifest.dockerfiles import Stage, last_stage
from acceptance.manifest.loader import load_manifest
from acceptance.manifest.starters import for_repository, in_quotes
from acceptance.steps.locks import Unreadable, read_lock

_OUTPUT = '"$RACKPROOF_OUTPUT"'
_IN_VENV = ". .venv/bin/activate"
_LOCKS = ("uv.lock", "poetry.lock", "environment.yml", "environment.yaml", "requirements.lock", "requirements.txt")
_USUAL_STARTS = ("main.py", "run.py", "run.sh", "train.py", "infer.py", "predict.py")
_OUTPUT_OPTION = re.compile(r"[\"'](--(?:out(?:put)?(?:[-_]?(?:dir|folder))?|save[-_]dir))[\"']")
_GPU_WORDS = re.compile(r"torch|tensorflow|\bjax|cupy|cuda|nvidia|rocm|vllm|-gpu\b", re.IGNORECASE)
_MAX_SCRIPTS = 50


@dataclass(frozen=True, kw_only=True)
class Project:
    name: str
    files: Collection[str]  # the names in its folder; a folder's ends with a slash
    read: Callable[[str], str]  # empty for a file that is not there
    workdir: str  # within the repository, where there is one
    git: str = ""
    commit: str = ""


@dataclass
class Draft:
    source: str = ""
    notes: list[str] = field(default_factory=list)  # what was guessed, or could not be


def draft_from(project: Project, *, run: str = "", gpus: int | None = None) -> Draft:
    draft, declared = Draft(), _declared(project)
    dockerfile = next((name for name in ("Dockerfile", "Containerfile") if name in project.files), "")
    stage = last_stage(project.read(dockerfile)) if dockerfile else Stage()
    lock = next((name for name in _LOCKS if name in project.files), "")
    image = _image(dockerfile, stage, draft)
    lines = []
    if project.git:
        lines += ["source:", f"  git: {in_quotes(project.git)}", f"  commit: {in_quotes(project.commit)}"]
    if image:
        lines.append(f"container: {{image: {in_quotes(image)}}}")
    if project.workdir:
        lines.append(f"workdir: {in_quotes(project.workdir)}")
    lines += _building(project, lock, declared, bool(image), draft)
    if gpus is None:
        gpus = int(any(map(_GPU_WORDS.search, (image, project.read(lock) if lock else "", str(declared)))))
        why = "The project names a GPU library" if gpus else "The project names no GPU library"
        draft.notes.append(f"{why}, so `execution.gpus` is {gpus}.")
    inputs = next((name for name in ("inputs/", "data/") if name in project.files), "")
    draft.source = for_repository(
        name=in_quotes(str(declared.get("name") or project.name)[:200]),
        version=in_quotes(project.commit[:12] or "1"),
        environment="\n".join([*lines, "# secrets: [HF_TOKEN]       # names only; the values stay on the host"]),
        loading=f'loading: {{inputs: "{inputs}*"}}' if inputs else '# loading: {inputs: "data/*"}',
        run=_scalar(run or _workload(project, stage, declared, draft)),
        gpus=str(gpus),
    )
    load_manifest(draft.source)  # it also refuses a token that a Dockerfile's command holds
    return draft


def _scalar(command: str) -> str:
    """Without quotes where YAML reads it the same, since people will edit it."""
    plain = re.fullmatch(r"\w[\w \"'$=./&,+@-]*(?<! )|\.[/ ][\w \"$=./-]*(?<! )", command, re.ASCII)
    return command if plain and command.lower() != "null" else in_quotes(command)


def _declared(project: Project) -> dict[str, Any]:
    """The project's own table of pyproject.toml."""
    try:
        document = tomllib.loads(project.read("pyproject.toml"))
        return {**document.get("tool", {}).get("poetry", {}), **document.get("project", {})}
    except (ValueError, TypeError, AttributeError, RecursionError):
        return {}


def _image(dockerfile: str, stage: Stage, draft: Draft) -> str:
    if not dockerfile:
        return ""
    if stage.image == "scratch" or not re.fullmatch(r"[A-Za-z0-9][\w.:/@+-]*", stage.image, re.ASCII):
        draft.notes.append(f"{dockerfile} names no image to run. Build and publish it, and add `container.image`.")
        return ""
    draft.notes.append(
        f"`container.image` is what {dockerfile} starts from, without what it then installs. "
        "If you publish the built image, name that instead and delete `setup` and `activate`."
    )
    return stage.image


def _building(project: Project, lock: str, declared: dict[str, Any], contained: bool, draft: Draft) -> list[str]:
    # An image often brings PyTorch, and rarely uv or Poetry. Only the workdir outlasts its container.
    venv = f"python3 -m venv{' --system-site-packages' * contained} .venv && .venv/bin/pip install"
    activate, package = _IN_VENV, bool(declared) or "setup.py" in project.files

    def tool(name: str) -> tuple[str, str]:
        fetched = f"python3 -m venv .{name} && .{name}/bin/pip install {name} && "
        return (fetched, f".{name}/bin/{name}") if contained else ("", name)

    if lock == "uv.lock":
        setup = "{}{} sync --frozen".format(*tool("uv"))
    elif lock == "poetry.lock":
        setup = "{}POETRY_VIRTUALENVS_IN_PROJECT=true {} install".format(*tool("poetry"))
    elif lock.startswith("environment."):
        setup = f"conda env update --prefix ./.conda --file {lock}"
        activate = 'eval "$(conda shell.posix hook)" && conda activate ./.conda'
    elif lock:
        setup = f"{venv} -r {lock}{' .' * bool(declared.get('scripts'))}"
    elif package:
        setup = f"{venv} ."
    else:
        draft.notes.append("No lock file or list of requirements was found, so nothing is installed. See `setup`.")
        return [f"# setup: {{run: {venv} numpy}}", f"# activate: {activate}"]
    lines = ["setup:", f"  run: {_scalar(setup)}", f"activate: {_scalar(activate)}"]
    try:
        if lock and read_lock(project.read(lock).encode(), ""):
            lines.append(f"lock: {lock}")
    except Unreadable as why:
        draft.notes.append(f"There is no `lock`, because {lock} {why}.")
    return lines


def _workload(project: Project, stage: Stage, declared: dict[str, Any], draft: Draft) -> str:
    command, text = _entry_point(project, stage, declared)
    if not command:
        draft.notes.append("No entry point was found. Write yours under `execution.run`, or give --run.")
        return f"./run.sh {_OUTPUT}"
    if "RACKPROOF_OUTPUT" in text:
        return command
    if option := _OUTPUT_OPTION.search(text):
        given = re.compile(rf"{option[1]}[ =]\S+")
        chosen = f"{option[1]} {_OUTPUT}"
        return given.sub(chosen, command) if given.search(command) else f"{command} {chosen}"
    draft.notes.append(f"`execution.run` gives {_OUTPUT} as the last argument. The results must go into that folder.")
    return f"{command} {_OUTPUT}"


def _entry_point(project: Project, stage: Stage, declared: dict[str, Any]) -> tuple[str, str]:
    """The command, and the text of the program that it starts."""
    if stage.command and stage.command.rpartition("/")[2] not in ("bash", "sh", "python", "python3"):
        script = re.search(r"[\w./-]+\.(?:py|sh)\b", stage.command)
        return stage.command, project.read(script[0].removeprefix("./")) if script else ""
    if isinstance(scripts := declared.get("scripts"), dict) and scripts:
        name, target = next(iter(scripts.items()))
        module = str(target).partition(":")[0].replace(".", "/")
        places = [f"{root}{module}{end}" for root in ("", "src/") for end in (".py", "/__init__.py")]
        return shlex.quote(name), next(filter(None, map(project.read, places)), "")
    own = sorted(name for name in project.files if name.endswith(".py") and not re.match("setup|test|conftest", name))
    runnable = [name for name in own[:_MAX_SCRIPTS] if len(own) == 1 or "__main__" in project.read(name)]
    name = next((name for name in (*_USUAL_STARTS, *runnable) if name in project.files), "")
    if not name:
        return "", ""
    return f"{'python3' if name.endswith('.py') else 'bash'} {shlex.quote(name)}", project.read(name)
