"""What the tools print when they cannot do their work. It may stand alone or beside ordinary output."""

import re

from inspections.observations import Reading, pci_address

_ADDRESS = r"([0-9A-Fa-f]{4,8}:[0-9A-Fa-f]{2}:[0-9A-Fa-f]{2}\.\d)"
_HANDLE = re.compile(rf"device\s+handle\s+for\s+(?:GPU|gpu)\s?(?:\d{{1,3}}:\s+)?{_ADDRESS}")
_INFOROM = re.compile(rf"infoROM\s+is\s+corrupted\s+at\s+gpu\s+{_ADDRESS}")

# The gravest first. A space stands for any white space, since these long lines are often wrapped.
_MESSAGES = [
    (error, vendor, re.compile(pattern.replace(" ", r"\s{1,80}")))
    for error, vendor, pattern in (
        ("power-cable", "nvidia", r"power cables (?:are not|have not been) (?:properly )?(?:attached|connected)"),
        ("no-permission", "nvidia", r"device handle for [^\n]{0,40} Insufficient Permissions"),
        ("gpu-lost", "nvidia", r"GPU is lost"),
        ("gpu-lost", "nvidia", r"Unable to determine the device handle"),
        ("inforom-corrupt", "nvidia", r"infoROM is corrupted"),
        ("reset-required", "nvidia", r"GPU requires reset"),
        ("no-devices", "nvidia", r"No devices (?:were found|found(?<!:\sNo\sdevices\sfound))"),
        ("driver-mismatch", "nvidia", r"Driver/library version mismatch"),
        ("driver-not-loaded", "nvidia", r"communicate with the NVIDIA driver"),
        ("driver-not-loaded", "nvidia", r"initialize NVML: Driver Not Loaded"),
        ("no-permission", "nvidia", r"initialize NVML: (?:Insufficient Permissions|GPU access blocked)"),
        ("tool-missing", "nvidia", r"NVIDIA-SMI couldn't find libnvidia-ml"),
        ("tool-missing", "nvidia", r"nvidia-smi(?:: (?:command )?not found|' (?:is )?not (?:found|recognized))"),
        ("tool-failed", "nvidia", r"Failed to initialize NVML"),
        ("driver-not-loaded", "amd", r"amdgpu not found in modules"),
        ("driver-not-loaded", "amd", r"Drivers not loaded \(amdgpu"),
        ("tool-missing", "amd", r"-smi(?<!nvidia-smi): (?:command )?not found"),
    )
]

# CUDA's and NCCL's words, as every test program passes them on.
_HARDWARE = re.compile(r"uncorrectable\s(?:ECC|NVLink)|(?:ECC|NVLINK)_UNCORRECTABLE|HARDWARE.STACK.ERROR", re.I)
_SET_UP = re.compile(r"out.of.memory|/dev/shm|shared memory segment|invalid.(?:usage|argument)|no kernel image", re.I)


def could_not_run(complaints: str, *, worked: bool) -> bool:
    """Whether a test that broke off says nothing of the hardware. `worked`: it had given a result before."""
    return not _HARDWARE.search(complaints) and (not worked or bool(_SET_UP.search(complaints)))


def attach(text: str, readings: list[Reading]) -> Reading | None:
    """Put the failure on the output that it came with, or else return it as a reading of its own."""
    found = next(((error, vendor) for error, vendor, pattern in _MESSAGES if pattern.search(text)), None)
    if not found:
        return None
    error, vendor = found
    tool = "nvidia-smi" if vendor == "nvidia" else "amd-smi"
    host = next((each for each in readings if each.format.startswith((tool, "gpu-burn")) and not each.error), None)
    reading = host or Reading(format=f"{tool}-error", vendor=vendor)
    reading.error = error
    if error == "gpu-lost":
        reading.lost = sorted({address for raw in _HANDLE.findall(text) if (address := pci_address(raw))})
    corrupt = {pci_address(raw) for raw in _INFOROM.findall(text)}
    for gpu in reading.gpus:
        if gpu.pci and gpu.pci in corrupt:
            gpu.error = "inforom-corrupt"
    return None if host else reading
