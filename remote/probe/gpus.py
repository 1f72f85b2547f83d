"""Reading the GPUs: NVIDIA through NVML or else nvidia-smi, AMD through amd-smi. The portal reads what they said.

Each call of a tool is recorded as a "gpu_tool" observation that names the attachment holding its output.
"""

from __future__ import annotations

import contextlib
import json
import re
from pathlib import Path
from typing import Any, Collection

from .context import StepContext
from .gpu_nvml_helper import LIBRARY_NOT_FOUND
from .gpu_tools import Answer, call, json_in, patience
from .helpers import Helper

# Command, file name, and the parts of a reading that need it.
_NVIDIA_SMI = (
    ("nvidia-smi -q -x", "nvidia-smi.xml", ("identity", "health")),
    ("nvidia-smi nvlink -s", "nvlink.txt", ("links",)),
)
_AMD_SMI = (
    ("amd-smi list --json", "amd-smi-list.json", ("identity",)),
    ("amd-smi static --json", "amd-smi-static.json", ("identity",)),
    ("amd-smi metric --json", "amd-smi-metric.json", ("health",)),
    ("amd-smi bad-pages --json", "amd-smi-bad-pages.json", ("health",)),
    # `xgmi -l` is absent before ROCm 6.4, and later lists only the links to GPUs that this login can see.
    ("amd-smi xgmi --json", "amd-smi-xgmi.json", ("links",)),
)


def send(step: StepContext, name: str, content: bytes | Path, **about: Any) -> None:
    """Send a tool's output as evidence."""
    step.attach(content, name)
    step.observe("gpu_tool", {"attachment": name, "state": "answered", **about})


def send_answer(step: StepContext, name: str, command: str, answer: Answer, **about: Any) -> None:
    about.update(command=command, exit_code=answer.exit_code)
    if answer.state != "answered":
        step.observe("gpu_tool", {"state": answer.state, **about})
        return
    # Empty output is an answer too, and only the command tells the portal to what.
    heading = f"$ {command}\n".encode() if name.endswith(".txt") else b""
    send(step, name, heading + answer.output, **about)


class Nvidia:
    """Takes readings. Until it is closed NVML stays open, where it could be opened."""

    def __init__(self, step: StepContext) -> None:
        self.step = step
        self.helper = Helper("gpu_nvml_helper", step.environment)
        self.hung = False

    def ask(self, request: str) -> dict[str, Any] | None:
        self.helper.send(request)
        answer: dict[str, Any] | None = self.helper.receive(patience(self.step.arguments))
        if answer is None:
            self.hung = self.hung or not self.helper.ended
            self.close()  # a late answer must not pass for the next one
        return answer

    def read(self, parts: Collection[str], prefix: str = "", **about: Any) -> None:
        about["vendor"] = "nvidia"
        snapshot = self.ask("snapshot")
        if snapshot is None or "error" in snapshot:
            answers = _call_all(self.step, _NVIDIA_SMI, parts)
            answered = any(answer.state == "answered" for _, _, answer in answers)
            if self.hung and not answered:
                answers = [("NVML", "", Answer(None, b""))]
            # An error of NVML's own is worth more than the news that nvidia-smi is missing.
            if answered or snapshot is None or snapshot["error"] == LIBRARY_NOT_FOUND:
                for command, name, answer in answers:
                    send_answer(self.step, prefix + name, command, answer, **about)
                return
        text = json.dumps(snapshot, indent=1 if "health" in parts else None)  # people read an inspection's evidence
        send(self.step, f"{prefix}nvml.json", text.encode(), command="NVML", **about)

    def close(self) -> None:
        self.helper.close()


def read_gpus(step: StepContext, vendor: str, parts: Collection[str], prefix: str = "", **about: Any) -> None:
    """`parts` are some of "identity", "health" and "links". NVML gives all three at once."""
    if vendor == "amd":
        for command, name, answer in _call_all(step, _AMD_SMI, parts):
            send_answer(step, prefix + name, command, answer, vendor="amd", **about)
    else:
        with contextlib.closing(Nvidia(step)) as nvidia:
            nvidia.read(parts, prefix, **about)


def _call_all(
    step: StepContext, commands: Collection[tuple[str, str, tuple[str, ...]]], parts: Collection[str]
) -> list[tuple[str, str, Answer]]:
    answers = []
    for command, name, gives in commands:
        if set(gives) & set(parts):
            answer = _call(step, command)
            answers.append((command, name, answer))
            if answer.state != "answered":
                break
    return answers


def _call(step: StepContext, command: str) -> Answer:
    return call(command.split(), step.environment, patience(step.arguments))


def driver_versions(step: StepContext, nvidia: Nvidia | None = None) -> dict[str, str | None]:
    """The driver, the newest CUDA that it supports, and ROCm; None for each that is not there."""
    with contextlib.closing(nvidia or Nvidia(step)) as nvml:
        found = nvml.ask("versions") or {}
    driver, cuda = found.get("driver"), found.get("cuda")
    if not driver:
        banner = _call(step, "nvidia-smi").text
        driver = _first(r"^\| NVIDIA-SMI .*?(?:Driver|KMD) Version: *(\d[\d.]*)", banner)
        cuda = _first(r"CUDA (?:UMD )?Version: *(\d[\d.]*)", banner)
    rocm = None
    amd = _call(step, "amd-smi version --json")
    if amd.state == "answered":
        rocm = _first(r'"rocm_version": *"(\d[\d.]*)', amd.text)
        # amdgpu built into the kernel has no version of its own, and amd-smi then prints the kernel's banner.
        driver = driver or _first(r'"amdgpu_version": *"(\d[\d.]*)"', amd.text)
        if not driver:
            static = json.dumps(json_in(_call(step, "amd-smi static --driver --json").text))
            driver = _first(r'"(?:driver_)?version": "(\d[\d.]*)"', static)
    if not rocm:
        with contextlib.suppress(OSError, UnicodeError):
            path = Path(step.environment.get("ROCM_PATH", "/opt/rocm"), ".info", "version")
            rocm = _first(r"^(\d[\d.]*)", path.read_text())
    return {"driver": driver, "cuda": cuda, "rocm": rocm}


def _first(pattern: str, text: str) -> str | None:
    match = re.search(pattern, text, re.MULTILINE)
    return match[1] if match else None
