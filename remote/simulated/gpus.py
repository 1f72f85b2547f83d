"""Simulated GPU machines for the demo and the tests. The probe meets them as it would real tools, on PATH."""

import hashlib
import json
import os
import shlex
import shutil
import sys
import uuid
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

_TOOLS = (
    *("nvidia-smi", "amd-smi", "gpu_burn", "gpu-burn", "dcgmi", "all_reduce_perf", "nvbandwidth"),
    *("dmesg", "journalctl", "simulated-gpu-job", "simulated-pytorch"),
)
_LIBRARIES = ("libnvidia-ml.so.1", "libcuda.so.1", *(f"libamdhip64.so{end}" for end in (".7", ".6", ".5", "")))


@dataclass(frozen=True, kw_only=True)
class Gpu:
    index: int
    uuid: str
    serial: str
    pci: str
    model: str  # as the driver prints it
    memory_mib: int
    links: int
    link_speed_gbs: float
    links_down: tuple[int, ...] = ()
    corrected: int = 0
    uncorrected: int = 0
    remap_pending: bool = False
    gflops: int
    burn_errors: int = 0
    memory_errors: int = 0
    ecc: bool = True
    power_limit_w: int = 700
    default_power_limit_w: int = 700
    pcie_width: int = 16
    throttled: bool = False
    mig: bool = False
    lost: bool = False
    xid: int | None = None


@dataclass(frozen=True, kw_only=True)
class Machine:
    """`gpu_model` to `links` are what an offer would state; `gpus` is what is really there."""

    name: str
    vendor: str
    gpu_model: str
    gpu_count: int
    memory_mib: int
    links: int
    gpus: tuple[Gpu, ...]
    driver: str
    runtime: str  # the CUDA or ROCm version
    container: bool = False  # the tools print the host's process ids, which match nothing
    network_errors: int = 0  # wrong sums in an all-reduce with other servers
    without: tuple[str, ...] = ()  # tools that are not installed

    @property
    def terms(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("vendor", "gpu_model", "gpu_count", "memory_mib", "links")}

    @property
    def uuids(self) -> tuple[str, ...]:
        return tuple(gpu.uuid for gpu in self.gpus)

    def with_gpu(self, index: int, **changes: Any) -> Self:
        return replace(self, gpus=tuple(replace(gpu, **changes) if gpu.index == index else gpu for gpu in self.gpus))


def _gpus(name: str, count: int, prefix: str, **alike: Any) -> tuple[Gpu, ...]:
    digests = [hashlib.sha256(f"{name}/{index}".encode()).digest() for index in range(count)]
    return tuple(
        Gpu(
            index=index,
            uuid=f"{prefix}{uuid.UUID(bytes=digest[:16])}",
            serial=f"165{int.from_bytes(digest[16:24]) % 10**10:010}",
            pci=f"0000:{0x18 + 0x0D * index:02x}:00.0",
            gflops=50600 + 3 * digest[24],
            **alike,
        )
        for index, digest in enumerate(digests)
    )


def sound(name: str, count: int = 8) -> Machine:
    """H100 SXM GPUs. GPU 5 has corrected two errors, which is no fault."""
    gpus = _gpus(name, count, "GPU-", model="NVIDIA H100 80GB HBM3", memory_mib=81559, links=18, link_speed_gbs=26.562)
    return Machine(
        name=name,
        vendor="nvidia",
        gpu_model="H100 SXM",
        gpu_count=count,
        memory_mib=81559,
        links=18,
        gpus=gpus,
        driver="570.133.20",
        runtime="12.8",
    ).with_gpu(5, corrected=2)


def faulty(name: str) -> Machine:
    """Eight H100 SXM GPUs, four of them with a fault each."""
    return (
        sound(name)
        .with_gpu(1, burn_errors=37)
        .with_gpu(3, corrected=412, uncorrected=2, remap_pending=True, xid=48)
        .with_gpu(4, links_down=(6, 7))
        .with_gpu(6, gflops=33500, throttled=True)
    )


def amd(name: str, count: int = 8) -> Machine:
    gpus = _gpus(name, count, "", model="AMD Instinct MI300X", memory_mib=196592, links=7, link_speed_gbs=64)
    return Machine(
        name=name,
        vendor="amd",
        gpu_model="MI300X",
        gpu_count=count,
        memory_mib=196592,
        links=7,
        gpus=tuple(replace(gpu, power_limit_w=750, default_power_limit_w=750) for gpu in gpus),
        driver="6.12.12",
        runtime="6.4.1",
    )


def geforce(name: str, count: int = 2) -> Machine:
    """RTX 4090s, which have no links and no ECC, on a machine without gpu-burn."""
    alike = {"links": 0, "link_speed_gbs": 0, "ecc": False, "power_limit_w": 450, "default_power_limit_w": 450}
    gpus = _gpus(name, count, "GPU-", model="NVIDIA GeForce RTX 4090", memory_mib=24564, **alike)
    return Machine(
        name=name,
        vendor="nvidia",
        gpu_model="RTX 4090",
        gpu_count=count,
        memory_mib=24564,
        links=0,
        gpus=tuple(replace(gpu, gflops=gpu.gflops // 4) for gpu in gpus),
        driver="570.133.20",
        runtime="12.8",
        without=("gpu_burn",),
    )


def install(folder: Path, machine: Machine) -> dict[str, str]:
    """Write the machine's tools into `folder`, and return the environment in which they stand in for real ones."""
    folder = folder.resolve()
    for part in ("bin", "lib", "jobs"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    (folder / "machine.json").write_text(json.dumps(asdict(machine)))
    script = shutil.copyfile(Path(__file__).with_name("gpu_tools.py"), folder / "tools.py")
    tests = shutil.copyfile(Path(__file__).with_name("gpu_tests.py"), folder / "tests.py")

    own = ["amd-smi"] if machine.vendor == "amd" else ["nvidia-smi", "gpu_burn"]
    present = {*own, "dmesg", "simulated-gpu-job", "simulated-pytorch"} - set(machine.without)
    # A tool that the machine lacks is hidden too, so that a real one further along PATH is never reached.
    for tool in _TOOLS:
        if tool == "simulated-pytorch" and tool in present:
            body = f'exec {shlex.join([sys.executable, "-ISB", str(tests)])} "$@"'
        elif tool in present:
            body = f'exec {shlex.join([sys.executable, "-ISB", str(script), tool])} "$@"'
        else:
            body = f"echo '{tool}: not installed on this simulated machine' >&2; exit 127"
        path = folder / "bin" / tool
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    # The loader gives up at a file of this name that is no library, and does not go on to a real one.
    for name in _LIBRARIES:
        library = folder / "lib" / name
        library.unlink(missing_ok=True)
        library.write_text("This simulated machine has no such library.\n" * 4)
    return {
        "RACKPROOF_TEST_PYTHON": str(folder / "bin" / "simulated-pytorch"),
        "ROCM_PATH": str(folder),
        "PATH": os.pathsep.join([str(folder / "bin"), os.environ.get("PATH", os.defpath)]),
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [str(library.parent), os.environ.get("LD_LIBRARY_PATH")])),
    }
