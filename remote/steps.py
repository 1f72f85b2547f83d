"""What the portal asks of the probe, and what comes back. The same over SSH and for a local process."""

import marshal
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

DEFAULT_TIMEOUT = 3600.0


@dataclass(frozen=True)
class PlannedStep:
    """A line of a job's plan. The plan is fixed when the job starts, so a new kind of step changes no past job."""

    name: str
    needs: Sequence[str] = ()  # earlier steps, without which it is skipped
    counts: bool = True  # towards the verdict


Plan = Sequence[PlannedStep]


@dataclass(frozen=True, kw_only=True)
class Shell:
    """Where a step's commands run, on top of the user's interactive login environment."""

    workdir: str = "~"
    activate: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    secrets: Sequence[str] = ()
    secrets_file: str = ""
    container: Mapping[str, Any] = field(default_factory=dict)  # see `remote.probe.containers.Container`
    once: bool = False  # the job's steps with this same shell share one run of `activate`


@dataclass(frozen=True, kw_only=True)
class Step:
    name: str  # unique within its job; names the step's folder on the host
    task: str  # a module of remote.probe.tasks
    arguments: Mapping[str, Any] = field(default_factory=dict)
    shell: Shell = field(default_factory=Shell)
    timeout: float = DEFAULT_TIMEOUT
    upload: str = ""  # the id of a job whose kept output the portal sends to the host first
    long: bool = False  # its end is not worth waiting for while other jobs need the worker
    leaves_running: bool = False  # what it starts, such as a tenant's container, outlives it if it ends well


class Ending(StrEnum):
    COMPLETED = "completed"  # the task returned, which says nothing about what it saw
    CRASHED = "crashed"  # the task raised, or the host sent an entry that was refused
    TIMED_OUT = "timed_out"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"  # the probe is gone and left no end entry


@dataclass(frozen=True)
class Observation:
    """Finite, bounded JSON from the host. A judge still has to check its shape."""

    name: str
    data: Mapping[str, Any]


class PackedObservation:
    """One of a large step's. As objects they would take several times the room, so each is unpacked when it is read."""

    def __init__(self, name: str, data: Mapping[str, Any]) -> None:
        self.name, self._packed = name, zlib.compress(marshal.dumps(data), 1)  # type: ignore[arg-type]

    @property
    def data(self) -> Mapping[str, Any]:
        return dict(marshal.loads(zlib.decompress(self._packed)))


@dataclass(frozen=True)
class Attachment:
    """A file that a task sent along, whole and checked against its digest."""

    name: str
    size: int
    sha256: str
    read: Callable[[], bytes] = field(compare=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class Outcome:
    ending: Ending
    detail: str = ""  # why, for every ending but COMPLETED
    observations: Sequence[Observation | PackedObservation] = ()
    attachments: Mapping[str, Attachment] = field(default_factory=dict)

    def each(self, name: str) -> Iterator[Mapping[str, Any]]:
        return (observation.data for observation in self.observations if observation.name == name)

    def all(self, name: str) -> list[Mapping[str, Any]]:
        return list(self.each(name))

    def last(self, name: str) -> Mapping[str, Any] | None:
        return next(reversed(self.all(name)), None)
