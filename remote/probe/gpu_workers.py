"""Run built-in tests with a process for each GPU, so that one that hangs is named and hides no other."""

from __future__ import annotations

import contextlib
import json
import os
import select
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Collection, Mapping, Sequence

from . import gpu_tools
from .context import StepContext
from .gpus import send

# Last on the path, so that the Python's own packages come first. No clean-up at exit, where a driver can hang.
_START = (
    "import importlib, os, sys; sys.path.append(sys.argv[1]); importlib.import_module(sys.argv[2]).main(); os._exit(0)"
)
_MASKS = ("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL")
_MAX_RATES = 300


class CannotTest(Exception):
    """No GPU could be listed. The text is the process's own error."""


class Worker:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str], folder: Path) -> None:
        self.process = subprocess.Popen(
            command,
            env=environment,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.heard = time.monotonic()
        self.listing: dict[str, Any] = {}
        self.tests: dict[str, dict[str, Any]] = {}
        self.current = "start"
        self.ended = False
        self._unread, self._last_words = b"", ""

    def fileno(self) -> int:
        assert self.process.stdout
        return self.process.stdout.fileno()

    def read(self) -> None:
        chunk = os.read(self.fileno(), 65536)
        *lines, self._unread = (self._unread[-65536:] + chunk).split(b"\n")
        for line in filter(bytes.strip, lines):
            try:
                self._take(dict(json.loads(line)))
            except (ValueError, TypeError, KeyError):
                self._last_words = line.decode(errors="replace").strip()[:300]
        if not chunk:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(5)
            self.end("error", f"Its process ended with status {self.process.returncode}. {self._last_words}".strip())

    def _take(self, message: dict[str, Any]) -> None:
        if "gpus" in message:
            self.listing = message
            return
        self.current, self.heard = message.pop("test"), time.monotonic()
        test = self.tests.setdefault(self.current, {})
        if "rate" in message:
            test.setdefault("rates", []).append(message.pop("rate"))
        if message.get("temperature_c"):
            test["max_temperature_c"] = max(test.get("max_temperature_c", 0), message["temperature_c"])
        test.update(message)

    def end(self, state: str, error: str = "") -> None:
        """`state` is for the test that it was in the middle of."""
        gpu_tools.end(self.process)
        self.ended = True
        test = self.tests.setdefault(self.current, {"state": "running"})
        if test["state"] == "running":
            test.update(state=state, error=error)

    @property
    def broke_off(self) -> bool:
        return self.ended and self.tests[self.current]["state"] != "done"


class Tests:
    """The GPUs that `python` finds, numbered in PCI order as the vendors' tools number them."""

    def __init__(self, step: StepContext, python: Sequence[str], kind: str, *, every_gpu: bool = True) -> None:
        self.step, self._python = step, python
        self._environment = {
            **{name: value for name, value in step.environment.items() if not (every_gpu and name in _MASKS)},
            **({"CUDA_DEVICE_ORDER": "PCI_BUS_ID"} if every_gpu else {}),
        }
        self.vendor = step.arguments["vendor"]
        try:
            lister = self._start({"tests": [kind]})
        except OSError as error:
            raise CannotTest(f"NoPython: {error.strerror}") from None
        self._follow([lister])
        if not lister.listing:
            raise CannotTest(lister.tests["start"]["error"] or "It did not answer in time.")
        self.vendor, self.software = lister.listing["vendor"], lister.listing["software"]
        addresses = [None] * step.arguments["count"] if self.vendor == "cpu" else lister.listing["gpus"]
        self._gpus = sorted(enumerate(addresses), key=lambda gpu: gpu[1] or "")
        self._found: list[dict[str, Any]] = [{} for _ in addresses]
        self.workers: dict[int, Worker] = {}

    @property
    def count(self) -> int:
        return len(self._gpus)

    def _start(self, request: dict[str, Any]) -> Worker:
        where = [str(Path(__file__).absolute().parents[1]), f"{__package__}.gpu_tests.worker"]
        command = [*self._python, "-c", _START, *where, json.dumps({"vendor": self.vendor, **request})]
        return Worker(command, self._environment, self.step.job_folder)

    def run(
        self,
        tests: Sequence[str],
        *,
        skip: Collection[int] = (),
        together: bool = False,
        on_tick: Callable[[], None] = lambda: None,
        **options: Any,
    ) -> None:
        """Tests that run `together` need each other, so the first to break off ends them all."""
        chosen = [index for index in range(self.count) if index not in skip]
        options = {"tests": tests, "ranks": len(chosen), "meeting": str(self.step.job_folder / "meeting"), **options}
        self.workers = {
            index: self._start({**options, "rank": rank, "ordinal": self._gpus[index][0]})
            for rank, index in enumerate(chosen, options.get("first_rank", 0))
        }
        self._follow(list(self.workers.values()), together, on_tick)
        for index, worker in self.workers.items():
            found = worker.tests
            if "start" in found:  # a start that failed says nothing of the GPU, unless its error does
                found = {tests[0]: {"state": "error", "error": found["start"]["error"] or "It did not start in time."}}
            self._found[index].update(found)

    def _follow(
        self, workers: list[Worker], together: bool = False, on_tick: Callable[[], None] = lambda: None
    ) -> None:
        patience = gpu_tools.patience(self.step.arguments)
        while active := [worker for worker in workers if not worker.ended]:
            ready = select.select(active, [], [], 0.2)[0]
            for worker in ready:
                worker.read()
            for worker in active:
                # Loading PyTorch from a network disk can take minutes.
                allowed = 2 * patience if worker.tests else max(5 * patience, 60)
                if not worker.ended and time.monotonic() - worker.heard > allowed:
                    worker.end("hung")
            if together and not ready and any(worker.broke_off for worker in workers):
                for worker in active:
                    worker.end("stopped")
            started = time.monotonic()
            on_tick()
            for worker in active:  # a slow reading of the GPUs is not the worker's silence
                worker.heard += time.monotonic() - started

    def send(self, name: str) -> None:
        for test in (test for found in self._found for test in found.values()):
            test.pop("temperature_c", None)
            if "rates" in test:
                test["rates"] = test["rates"][:: len(test["rates"]) // _MAX_RATES + 1]
        gpus = [{"pci": address, "tests": found} for (_, address), found in zip(self._gpus, self._found)]
        document = {"format": "rackproof-gpu-tests", "vendor": self.vendor, "software": self.software, "gpus": gpus}
        send(self.step, name, json.dumps(document, indent=1).encode(), command="Built-in tests", vendor=self.vendor)
