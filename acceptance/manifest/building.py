"""The sections with which a manifest builds its own environment, and the server that its workload talks to."""

import re
import shlex
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from acceptance.manifest import values
from acceptance.manifest.values import DEFAULT_TIMEOUT, Seconds, Section, Text, quoted

DEFAULT_SERVICE_TIMEOUT = 600
_SET_BY_US = re.compile(
    r"(--name|--entrypoint|--detach|--tty|--restart|--rm|--pull|--workdir)(=.*)?|-[dit]*[dt][dit]*|-w"
)


def _repository(value: Any) -> str:
    if (address := values.line(value)).startswith("-"):
        raise ValueError(f"must be a URL or a path on the host, not {quoted(address)}")
    return address


def _commit(value: Any) -> str:
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", (typed := values.line(value)).lower()):
        advice = "A branch or a tag can move; `git rev-parse HEAD` prints the hash"
        raise ValueError(f"must be a full commit hash, not {quoted(typed)}. {advice}")
    return typed.lower()


def _image(value: Any) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w.:/@+-]*", name := values.line(value, 500), re.ASCII):
        raise ValueError(f"must be an image's name alone, such as docker.io/library/python:3.12, not {quoted(name)}")
    return name


def _options(value: Any) -> tuple[str, ...]:
    """Text is split as a shell would. So is a list's `--shm-size 8g`; its other entries are one argument each."""
    if isinstance(value, list | tuple):
        entries = [values.line(entry) for entry in value]
        pairs = [entry.split(maxsplit=1) if re.match(r"-[\w-]+ ", entry) else [entry] for entry in entries]
        words = [word for pair in pairs for word in pair]
    else:
        typed = values.text(value)
        try:
            words = shlex.split(typed)
        except ValueError:
            raise ValueError("has a quote that is never closed") from None
    if words and not words[0].startswith("-"):
        raise ValueError(f"must be options, such as --shm-size=8g, not {quoted(words[0])}")
    if taken := next(filter(_SET_BY_US.fullmatch, words), None):
        raise ValueError(f"cannot have {quoted(taken)}, since Rackproof starts and removes the container itself")
    return tuple(words)


class Source(Section):
    """The commit to check out, into a folder of its own."""

    git: Annotated[str, BeforeValidator(_repository)] = Field(
        description="The repository's URL, or its path on the host."
    )
    commit: Annotated[str, BeforeValidator(_commit)] = Field(
        description="A full commit hash, as `git rev-parse HEAD` prints it."
    )

    @property
    def is_path(self) -> bool:
        """As git tells a path from a URL and from `host:path`."""
        return ":" not in self.git.partition("/")[0]


class Setup(Section):
    """Builds the environment, in `workdir` and before `activate`."""

    run: Text = Field(description="The commands that build the environment. They stop at the first line that fails.")
    timeout: Seconds = Field(
        default=DEFAULT_TIMEOUT,
        description="How long they may take, such as `90s`, `10m` or `1h30m`. One hour unless stated.",
    )


class Container(Section):
    """The image in which the set-up, the inventory and all commands run."""

    image: Annotated[str, BeforeValidator(_image)] = Field(
        description="The image's name. A digest, as in `name@sha256:…`, keeps it from changing."
    )
    options: Annotated[
        tuple[str, ...],
        BeforeValidator(_options),
        WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": ["string", "number"]}}]}),
    ] = Field(default=(), description="More arguments for the engine, such as `--shm-size=8g`.")
    engine: Literal["docker", "podman"] | None = Field(
        default=None, description="`docker` or `podman`. Left out, it is the first that answers."
    )

    @property
    def is_pinned(self) -> bool:
        return "sha256:" in self.image


class Service(Section):
    """A server that is started before the workload and stopped after it."""

    start: Text = Field(description="The command that starts the server. It must stay in the foreground.")
    ready: Text = Field(description="A command that exits 0 once the server is ready.")
    timeout: Seconds = Field(
        default=DEFAULT_SERVICE_TIMEOUT, description="How long it may take to be ready. 10 minutes unless stated."
    )
