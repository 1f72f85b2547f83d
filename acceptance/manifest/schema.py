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

    name: Label = Field(description="The name of the program or workload.")
    version: Label | None = Field(default=None, description="Its version, in your own numbering.")
    version_command: Text | None = Field(default=None, description="A command that must exit 0 and print that version.")
    files: Globs = Field(
        default=(),
        description="Globs of its files to hash. If they differ from the reference's under the same version, the "
        "check needs review.",
    )


class System(Section):
    """What the host must have. Anything left out is recorded and not judged."""

    os: Label | None = Field(
        default=None, description="Words that the system's name must contain, such as `Ubuntu 24.04`."
    )
    python: WantedVersion | None = Field(
        default=None, description='The Python version. `3.11` fits 3.11.7, and `">=3.9"` is a range.'
    )
    driver: WantedVersion | None = Field(
        default=None, description='The GPU driver\'s version, or a range such as `">=550"`.'
    )
    cuda: WantedVersion | None = Field(default=None, description='The CUDA version, or a range such as `">=12.4"`.')
    rocm: WantedVersion | None = Field(default=None, description='The ROCm version, or a range such as `">=6.2"`.')


class Missing(Section):
    """Something that is known to be missing, and who will supply it."""

    item: Label = Field(description="What is missing.")
    owner: Label | None = Field(default=None, description="Who will supply it.")

    @property
    def key(self) -> str:
        return check_key("inventory-missing", self.item)


class Change(Section):
    """Why this version differs from the reference."""

    reason: Text | None = Field(default=None, description="Why this version exists. Whoever decides on it reads this.")
    owner: Label | None = Field(default=None, description="Who answers for the change.")
    inputs: Text | None = Field(
        default=None,
        description="Why the inputs differ from the reference's. With it a new set needs review; without it, it fails.",
    )


class Access(Section):
    """Who must be able to reach what."""

    user: Label | None = Field(default=None, description="The user that commands must run as.")
    paths: dict[Line, Literal["read", "write"]] = Field(
        default={}, description="Paths on the host, each followed by `read` or `write`."
    )


class Loading(Section):
    """The frozen set of inputs."""

    inputs: SomeGlobs = Field(
        description="Globs for the test inputs. A matched folder is hashed with all that it holds."
    )
    exclude: Globs = Field(default=(), description="Globs to leave out of the inputs, such as a cache.")
    count: FileCount | None = Field(default=None, description="How many matches there must be. A folder counts as one.")


class Execution(Section):
    """The workload."""

    run: Text = Field(description="The command to run. It writes its results into `$RACKPROOF_OUTPUT`.")
    timeout: Seconds = Field(
        default=DEFAULT_TIMEOUT,
        description="How long it may take, such as `90s`, `10m` or `1h30m`. One hour unless stated.",
    )
    gpus: Annotated[int, values.whole(0, 1024)] = Field(
        default=1, description="How many GPUs must be seen working: 1 unless stated, 0 for a CPU job."
    )
    repeat: Annotated[int, values.whole(1, values.MAX_REPEATS)] = Field(
        default=1, description="How many times to run it, up to 100. Speed is then judged by the median."
    )
    hosts: Annotated[int | Literal["all"] | None, values.whole_or_all(1, 144)] = Field(
        default=None, description="How many of the order's servers run it together, or `all`. One unless stated."
    )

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

    to: Line | None = Field(default=None, description="A folder on the host to copy the output to.")
    run: Text | None = Field(
        default=None, description="A command that sends `$RACKPROOF_OUTPUT` anywhere else. It needs `retrieve`."
    )
    retrieve: Text | None = Field(
        default=None, description="A command that fetches the export back into `$RACKPROOF_RETRIEVE`."
    )
    verify: Text | None = Field(default=None, description="A command that opens what came back, and must exit 0.")
    timeout: Seconds = Field(
        default=DEFAULT_TIMEOUT,
        description="How long each command or the copy may take, such as `90s`, `10m` or `1h30m`. One hour unless "
        "stated.",
    )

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

    resume: Text | None = Field(
        default=None,
        description="A command that exits 0 if this version still works. It runs after each later candidate.",
    )
    state: Globs = Field(
        default=(), description="Globs of what a later candidate must leave unchanged, such as checkpoints."
    )


class Manifest(Section):
    """A Rackproof manifest: an environment, its workload, and the criteria that a run must meet."""

    format: Annotated[Literal[1], BeforeValidator(lambda value: FORMAT if value == str(FORMAT) else value)] = Field(
        description="Always `1`."
    )
    application: Application
    system: System = System()
    dependencies: dict[Annotated[str, BeforeValidator(package)], PackageVersion] = Field(
        default={},
        description='Python or conda packages that must be installed, each as `name: version`. `"*"` accepts any '
        "version.",
    )
    data_format: Label | None = Field(
        default=None, description="Your own name for the data's layout. It appears in the change record."
    )
    source: Source | None = None
    container: Container | None = None
    workdir: Line = Field(
        description="The folder where commands and relative paths start. `~` is the login's home. Required unless "
        "there is a `source`."
    )
    setup: Setup | None = None
    lock: Line | None = Field(default=None, description="A lock file that the installed packages must agree with.")
    activate: Text | None = Field(
        default=None, description="Shell code whose environment every step gets, such as `source .venv/bin/activate`."
    )
    env: dict[Variable, Scalar] = Field(
        default={}, description="Variables for every command, each as `NAME: value`. Never a password or a token."
    )
    secrets: Variables = Field(
        default=(),
        description="Names of variables that must be set on the host. Their values stay there, and are masked in logs.",
    )
    secrets_file: Line | None = Field(default=None, description="A file on the host with `NAME=value` lines.")
    launch: Text | None = Field(
        default=None, description="How to start the real job, in words, for a colleague to review."
    )
    missing: tuple[Missing, ...] = Field(
        default=(),
        max_length=MAX_CRITERIA,
        description="A list of what is known to be missing. Each entry needs review.",
    )
    change: Change = Change()
    access: Access = Access()
    loading: Loading | None = None
    service: Service | None = None
    execution: Execution
    result: tuple[Criterion, ...] = Field(
        default=(),
        max_length=MAX_CRITERIA,
        description="The criteria: a list of what must be true of the output, each with a `name` and one kind of "
        "rule. Without any, a run cannot pass.",
    )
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
    for section in (schema, *schema["$defs"].values()):
        for stated in section["properties"].values():
            if inner := stated.get("anyOf", [stated])[0].get("$ref"):  # a section's key says what the section does
                stated.setdefault("description", schema["$defs"][inner.rpartition("/")[2]]["description"])
    for key, stated in schema["properties"].items():
        if key not in schema["required"]:  # a heading may stand alone, above lines that are commented out
            schema["properties"][key] = {"anyOf": [stated, {"type": "null"}], "description": stated["description"]}
    schema["required"].remove("workdir")
    schema["anyOf"] = [{"required": ["workdir"]}, {"required": ["source"]}]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
