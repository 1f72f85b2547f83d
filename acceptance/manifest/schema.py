"""The manifest, format 1. Attribute names are the keys that people type."""

import re
from collections import Counter
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from acceptance.manifest import values
from acceptance.manifest.building import Container, Service, Setup, Source
from acceptance.manifest.criteria import Criterion, check_key
from acceptance.manifest.identifiers import only_in
from acceptance.manifest.values import (
    DEFAULT_TIMEOUT,
    FileCount,
    Globs,
    Label,
    Line,
    Mistake,
    Scalar,
    Seconds,
    Section,
    SomeGlobs,
    Text,
    Variable,
    Variables,
    quoted,
)
from acceptance.manifest.versions import package_name, requirement_problem

FORMAT = 1
MAX_CRITERIA = 200
MAX_IDENTIFIERS = 1_000_000
_OUR_VARIABLES = [f"RACKPROOF_{name}" for name in ("RUN_ID", "OUTPUT", "REFERENCE_OUTPUT", "RETRIEVE", "INPUT")]


def _version(value: Any) -> str:
    wanted = values.label(value)
    if wanted == "*":
        raise ValueError("fits every version. Leave it out to record the version without judging it")
    if problem := requirement_problem(wanted):
        raise ValueError(f"{problem}, not {quoted(wanted)}")
    return wanted


def version_or_any(value: Any) -> str | None:
    return None if value in (None, "", "*") else _version(value)


def package(value: Any) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9._+-]*", name := values.label(value)):
        raise ValueError('must be a package\'s name alone, followed by its version, as in numpy: "1.26"')
    return name


WantedVersion = Annotated[str, BeforeValidator(_version), WithJsonSchema({"type": ["string", "number"]})]
PackageVersion = Annotated[
    str | None, BeforeValidator(version_or_any), WithJsonSchema({"type": ["string", "number", "null"]})
]


class Application(Section):
    """What is being qualified."""

    name: Label
    version: Label | None = None
    version_command: Text | None = None
    files: Globs = ()


class System(Section):
    """What the host must have. Anything left out is recorded and not judged."""

    os: Label | None = None
    python: WantedVersion | None = None
    driver: WantedVersion | None = None
    cuda: WantedVersion | None = None
    rocm: WantedVersion | None = None


class Missing(Section):
    """Something that is known to be missing, and who will supply it."""

    item: Label
    owner: Label | None = None

    @property
    def key(self) -> str:
        return check_key("inventory-missing", self.item)


class Change(Section):
    """Why this version differs from the reference."""

    reason: Text | None = None
    owner: Label | None = None
    inputs: Text | None = None


class Access(Section):
    """Who must be able to reach what."""

    user: Label | None = None
    paths: dict[Line, Literal["read", "write"]] = {}


class Loading(Section):
    """The frozen set of inputs."""

    inputs: SomeGlobs
    exclude: Globs = ()
    count: FileCount | None = None


class Execution(Section):
    """The workload."""

    run: Text
    timeout: Seconds = Field(default=DEFAULT_TIMEOUT)
    gpus: Annotated[int, values.whole(0, 1024)] = 1
    repeat: Annotated[int, values.whole(1, values.MAX_REPEATS)] = 1
    hosts: Annotated[int | Literal["all"] | None, values.whole_or_all(1, 144)] = None

    @model_validator(mode="after")
    def _once_on_several(self) -> Self:
        if self.repeat > 1 and self.hosts not in (None, 1):
            raise Mistake(
                "`repeat` does not go with `hosts`, since the servers' repeats would not keep in step.", "repeat"
            )
        return self

    def host_count(self, rented: int) -> int:
        return rented if self.hosts == "all" else self.hosts or 1


class Export(Section):
    """Where the results go: `to` a folder, or by `run` and back by `retrieve`."""

    to: Line | None = None
    run: Text | None = None
    retrieve: Text | None = None
    verify: Text | None = None
    timeout: Seconds = Field(default=DEFAULT_TIMEOUT)

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.to and (self.run or self.retrieve):
            raise Mistake("`export` takes either `to`, or `run` with `retrieve`, not both.", "to")
        # Each of these would make an oddly named folder in the workdir, and read back from it perfectly.
        if self.to and re.match(r"[\w.@+-]+:|\\\\", self.to):
            raise Mistake("`to` is a folder on the host. For another machine or S3, use `run` with `retrieve`.", "to")
        if self.to and (variable := re.search(r"(?:^|/)(\$[A-Za-z_]\w*|\$\{\w+\})(?:/|$)", self.to)):
            advice = "Write the path out, with `~` for the home folder, or use `run` with `retrieve`."
            raise Mistake(f"`to` is a plain path, so {quoted(variable[1])} is not filled in. {advice}", "to")
        if self.run and not self.retrieve:
            raise Mistake("`export.run` needs `retrieve`: an export counts only once it has been read back.", "run")
        if not self.to and not self.run:
            raise Mistake("`export` needs either `to`, or `run` with `retrieve`.")
        return self


class Rollback(Section):
    """How to show that this version still works after a later candidate has run."""

    resume: Text | None = None
    state: Globs = ()


class Manifest(Section):
    """A Rackproof manifest: an environment, its workload, and the criteria that a run must meet."""

    format: Annotated[Literal[1], BeforeValidator(lambda value: FORMAT if value == str(FORMAT) else value)]
    application: Application
    system: System = System()
    dependencies: dict[Annotated[str, BeforeValidator(package)], PackageVersion] = {}
    data_format: Label | None = None
    source: Source | None = None
    container: Container | None = None
    workdir: Line
    setup: Setup | None = None
    lock: Line | None = None
    activate: Text | None = None
    env: dict[Variable, Scalar] = {}
    secrets: Variables = ()
    secrets_file: Line | None = None
    launch: Text | None = None
    missing: tuple[Missing, ...] = Field(default=(), max_length=MAX_CRITERIA)
    change: Change = Change()
    access: Access = Access()
    loading: Loading | None = None
    service: Service | None = None
    execution: Execution
    result: tuple[Criterion, ...] = Field(default=(), max_length=MAX_CRITERIA)
    export: Export | None = None
    rollback: Rollback = Rollback()

    @property
    def builds(self) -> bool:
        """Whether its runs have a `setup` step."""
        return bool(self.source or self.setup or self.container)

    @model_validator(mode="before")
    @classmethod
    def _workdir_is_the_checkout(cls, given: Any) -> Any:
        unstated = isinstance(given, dict) and given.get("source") and given.get("workdir") is None
        return {**given, "workdir": "."} if unstated else given

    @model_validator(mode="after")
    def _fits_a_checkout(self) -> Self:
        if self.source and not self.workdir.startswith(("/", "~")):
            if ".." in self.workdir.split("/"):
                raise Mistake("With `source`, a relative `workdir` must stay inside the checkout.", "workdir")
            if self.secrets_file and not self.secrets_file.startswith(("/", "~")):
                raise Mistake("A checkout holds no secrets. Start `secrets_file` with `/` or `~/`.", "secrets_file")
        return self

    @model_validator(mode="before")
    @classmethod
    def _lists_are_bounded(cls, given: Any) -> Any:
        """Before their entries, each of which could be a mistake to explain."""
        for key in ("result", "missing") if isinstance(given, dict) else ():
            if isinstance(given.get(key), list) and len(given[key]) > MAX_CRITERIA:
                raise Mistake(f"`{key}` can hold at most {MAX_CRITERIA} entries.", key)
        return given

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        if (at := _repeat([criterion.key for criterion in self.result])) is not None:
            raise Mistake(f"Two criteria are named {quoted(self.result[at].name)}. Rename one.", "result", at, "name")
        if (at := _repeat([missing.key for missing in self.missing])) is not None:
            raise Mistake(f"{quoted(self.missing[at].item)} is listed twice under `missing`.", "missing", at)
        if (at := _repeat(list(self.secrets))) is not None:
            raise Mistake(f"{quoted(self.secrets[at])} is listed twice under `secrets`.", "secrets", at)
        if (at := _repeat([package_name(name) for name in self.dependencies])) is not None:
            name = list(self.dependencies)[at]
            raise Mistake(f"The package {quoted(name)} is listed twice, under two spellings.", "dependencies", name)
        return self

    @model_validator(mode="after")
    def _variables_are_free(self) -> Self:
        for name in self.env:
            if name in _OUR_VARIABLES or (self.source and name == "RACKPROOF_SOURCE"):
                raise Mistake(f"`{name}` is set by Rackproof for each run and cannot be set in `env`.", "env", name)
        return self

    @model_validator(mode="after")
    def _identifiers_are_known(self) -> Self:
        rules = {
            ("result", at, "identifiers", "expect"): criterion.identifiers
            for at, criterion in enumerate(self.result)
            if criterion.identifiers
        }
        total = 0
        for where, rule in rules.items():
            if rule.expect == "inputs" and self.loading is None:
                raise Mistake("`expect: inputs` needs `loading.inputs` to say what the inputs are.", *where)
            if (total := total + rule.count) > MAX_IDENTIFIERS:
                raise Mistake(f"The criteria name more than {MAX_IDENTIFIERS:,} identifiers in all.", *where)
        for where, rule in rules.items():
            # Stored versions are read under locks, so only a mistake is spelt out.
            if rule.expect != "inputs" and sum(map(len, only_in(rule.expect, ()))) < rule.count:
                twice = next(identifier for identifier, count in Counter(rule.expected()).items() if count > 1)
                raise Mistake(f"`expect` names {quoted(twice)} twice.", *where)
        return self


def _repeat(names: list[str]) -> int | None:
    """The position of the first name that came before."""
    first: dict[str, int] = {}
    return next((at for at, name in enumerate(names) if first.setdefault(name, at) != at), None)


def json_schema() -> dict[str, Any]:
    """For completion and hints in editors. The loader checks more than a schema can say."""
    schema = Manifest.model_json_schema()
    for key, stated in schema["properties"].items():
        if key not in schema["required"]:  # a heading may stand alone, above lines that are commented out
            schema["properties"][key] = {"anyOf": [stated, {"type": "null"}]}
    schema["required"].remove("workdir")
    schema["anyOf"] = [{"required": ["workdir"]}, {"required": ["source"]}]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
