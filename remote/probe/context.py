"""What a task can do. A task is a module of `tasks/` with `def run(step: StepContext) -> None`."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable, Mapping, NamedTuple, Protocol


class Finished(NamedTuple):
    exit_code: int | None  # negative for a signal; None when it timed out
    timed_out: bool
    output: str  # stdout and stderr together, secrets masked; head and tail when longer than `keep`
    cut: bool  # whether `output` lost its middle
    seconds: float


class StepContext(Protocol):
    arguments: Mapping[str, Any]
    job_id: str
    job_folder: Path  # mode 0700, shared by the job's steps
    workdir: Path  # `~` expanded; it may not exist

    # Login shell + secrets_file + env + activate + RACKPROOF_RUN_ID. It never leaves the host.
    environment: Mapping[str, str]
    # Why `workdir`, `secrets_file` or `activate` failed, by that key. `environment` then holds what did work.
    shell_problems: Mapping[str, str]

    def folder_of(self, job_id: str) -> Path:
        """Another job's folder on this host. It may not exist."""

    def observe(self, name: str, data: Mapping[str, Any]) -> None:
        """Line finite JSON of at most 512 KiB, with secrets masked. Send long lists in several parts."""

    def note(self, text: str) -> None:
        """Add a line to the live log."""

    def progress(self, done: float, total: float, label: str = "") -> None:
        """Report progress; calls that come too fast are dropped."""

    def attach(self, source: Path | bytes, name: str) -> None:
        """Send a file or bytes of at most 32 MiB along as evidence."""

    def run(
        self,
        command: str | list[str],
        *,
        timeout: float | None = None,
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
        log: bool = True,
        keep: int = 65536,
        on_output: Callable[[str], None] | None = None,
        on_tick: Callable[[], None] | None = None,
    ) -> Finished:
        """Run a string under `bash -o pipefail`, or a list directly (exit code 127 when there is no such program).

        It starts in `cwd`, else `workdir`, and `env` adds to `environment`. `log` streams its output to the live
        log. `on_tick` is called about ten times a second while it runs. When it exits, whatever it left is ended.
        """

    def descendants(self) -> set[int]:
        """The ids of all live processes that this step started, daemonised ones included."""
