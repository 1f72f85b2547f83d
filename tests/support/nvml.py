"""Simulated GPU machines as fixtures: `simulated_gpus` has only the tools, `nvml` also a stub library for pynvml."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from remote.simulated.gpus import install


def stub_values(machine):
    major, minor = machine.runtime.split(".")[:2]
    values = {
        "init": 0,
        "driver": machine.driver,
        "cuda": int(major) * 1000 + int(minor) * 10,
        "count": len(machine.gpus),
        "compute": 1,
        "graphics": 0,
    }
    for gpu in machine.gpus:
        own = {
            "handle": "!15" if gpu.lost else 0,
            "model": gpu.model,
            "uuid": gpu.uuid,
            "serial": gpu.serial,
            "pci": f"0000{gpu.pci}".upper(),
            "memory": gpu.memory_mib << 20,
            "mig": int(gpu.mig),
            "inforom": 0,
            "ecc": 1,
            "sram": 0,
            "remap_pending": int(gpu.remap_pending),
            "remap_failed": 0,
            "temperature": 31 + gpu.index,
            "power": gpu.power_limit_w * 870,
            "events": 0,
            "power_limit": gpu.power_limit_w * 1000,
            "default_power_limit": gpu.default_power_limit_w * 1000,
            "pcie_width": gpu.pcie_width,
            "max_pcie_width": 16,
            "throttle": 0x20 if gpu.throttled else 0x01,
        }
        for counter in ("volatile", "aggregate"):
            own |= {f"{counter}_corrected": gpu.corrected, f"{counter}_uncorrected": gpu.uncorrected}
        for link in range(0 if gpu.mig else gpu.links):
            own[f"link.{link}"] = int(link not in gpu.links_down)
            own[f"field.164.{link}"] = round(gpu.link_speed_gbs * 1000)
        values |= {f"{gpu.index}.{key}": value for key, value in own.items()}
    return values


@pytest.fixture(scope="session")
def nvml_library(system_programs, tmp_path_factory):
    from tests.support.programs import need  # a plugin too, which pytest has to import first

    library = tmp_path_factory.mktemp("nvml") / "libnvidia-ml.so.1"
    source = Path(__file__).with_name("nvml_stub.c")
    subprocess.run([need("gcc"), "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return library


@pytest.fixture
def simulated_gpus(tmp_path_factory):
    """`simulated_gpus(machine)` gives the environment of a machine that has the tools and no NVML."""
    return lambda machine: install(tmp_path_factory.mktemp("gpus"), machine)


@pytest.fixture(scope="session")
def nvml(nvml_library, tmp_path_factory):
    """`nvml(machine, {"0.serial": "!3"})` gives an environment; `stub_values` has the keys, "!N" is an NVML error.

    nvidia-smi is left out unless asked for, so that a test cannot pass by falling back to it.
    """

    def environment_of(machine, values=None, *, nvidia_smi=False):
        folder = tmp_path_factory.mktemp("gpus")
        environment = install(
            folder, machine if nvidia_smi else replace(machine, without=(*machine.without, "nvidia-smi"))
        )
        shutil.copyfile(nvml_library, folder / "lib" / nvml_library.name)
        lines = stub_values(machine) | (values or {})
        (folder / "lib" / "values").write_text("".join(f"{key} {value}\n" for key, value in lines.items()))
        return environment

    return environment_of
