"""Runs AMD's own `amd-smi` command on a stub of its C library: `python amd_library.py PACKAGE STATE ARGUMENT...`.

PACKAGE is the unpacked Debian package, and STATE a JSON file with an entry for each GPU or partition.
"""

import builtins
import ctypes
import io
import json
import runpy
import subprocess
import sys
from pathlib import Path

NOT_SUPPORTED = 2
package, state = Path(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text())
gpus = state["gpus"]


class Library:
    """Passes each call to the function of that name below, with handles as GPUs and pointers as their targets."""

    def __init__(self, *_, **__):
        pass

    def __getattr__(self, name):
        def call(*arguments):
            function = globals().get(name)
            return (function(*map(_plain, arguments)) or 0) if function else NOT_SUPPORTED

        return call


def _plain(argument):
    return gpus[argument.value - 1] if isinstance(argument, ctypes.c_void_p) else getattr(argument, "_obj", argument)


def _fill(struct, **values):
    """Fields that this release lacks are set to no effect."""
    for name, value in values.items():
        setattr(struct, name, value.encode() if isinstance(value, str) else value)


def _address(bdf):
    return bdf.fields if hasattr(bdf, "fields") else bdf.bdf


def _hand_out(count, array, items):
    count.value = len(items)
    return zip(array, items, strict=False) if array else ()


def amdsmi_init(*_):
    pass


# These succeed, and leave their answers at zero. The command cannot do without them.
amdsmi_shut_down = amdsmi_get_power_cap_info = amdsmi_get_gpu_metrics_info = amdsmi_init


def amdsmi_get_lib_version(version):
    version.build = ctypes.pointer(ctypes.c_char())


def amdsmi_get_socket_handles(count, handles):
    count.value = len(gpus)
    for number in range(len(gpus) if handles else 0):
        handles[number] = number + 1


def amdsmi_get_processor_handles(gpu, count, handles):
    count.value = 1
    if handles:
        handles[0] = gpus.index(gpu) + 1


def amdsmi_get_processor_handles_by_type(gpu, kind, handles, count):
    handles[0], count.contents.value = gpus.index(gpu) + 1, int(kind == 1)


def amdsmi_get_processor_type(gpu, kind):
    kind.value = 1


def amdsmi_get_processor_handle_from_bdf(bdf, handle):
    places = [(gpu["bus"], gpu["partition"]) for gpu in gpus]
    handle.value = places.index((_address(bdf).bus_number, _address(bdf).function_number)) + 1


def amdsmi_get_gpu_device_bdf(gpu, bdf):
    _fill(_address(bdf), bus_number=gpu["bus"], function_number=gpu["partition"])


def amdsmi_get_gpu_device_uuid(gpu, _, text):
    text.value = gpu["uuid"].encode()


def amdsmi_get_gpu_kfd_info(gpu, info):
    info.current_partition_id = gpu["partition"]


def amdsmi_get_gpu_compute_partition(gpu, text, _):
    text.value = gpu["mode"].encode()


def amdsmi_get_gpu_asic_info(gpu, info):
    _fill(info, market_name=gpu["model"], vendor_id=0x1002, device_id=0x74A1)


def amdsmi_get_gpu_vram_info(gpu, info):
    _fill(info, vram_size_mb=gpu["memory_mib"], vram_size=gpu["memory_mib"])


def amdsmi_get_pcie_info(gpu, info):
    _fill(info.pcie_static, max_pcie_width=16, max_pcie_speed=32000)
    _fill(info.pcie_metric, pcie_width=16, pcie_speed=32000)


def amdsmi_get_gpu_total_ecc_count(gpu, counts):
    counts.uncorrectable_count = gpu["uncorrected"]


def amdsmi_get_gpu_bad_page_info(gpu, count, pages):
    for page, status in _hand_out(count, pages, gpu["bad_pages"]):
        _fill(page, page_address=0x3F2A1, page_size=4096, status=("retired", "pending", "stuck").index(status))


def amdsmi_get_gpu_process_list(gpu, count, processes):
    for process, (pid, memory) in _hand_out(count, processes, gpu["processes"]):
        _fill(process, name="python3", pid=pid, mem=memory)
        process.memory_usage.vram_mem = memory


def amdsmi_get_gpu_xgmi_link_status(gpu, links):
    links.total_links = len(gpu["links"])
    for number, letter in enumerate(gpu["links"]):
        links.status[number] = "DUX".index(letter)


def _as_if_on_the_host():
    """It looks for the driver in /sys, and asks lscpu or /proc whether this is a virtual machine."""
    exists, opened, run = Path.exists, io.open, subprocess.run
    flags = "hypervisor" if state["virtual"] else ""
    files = {"/sys/module/amdgpu/initstate": "live", "/proc/cpuinfo": flags}

    def open_file(path, *how, **more):
        return io.StringIO(files[str(path)]) if str(path) in files else opened(path, *how, **more)

    Path.exists = lambda path: str(path) in files or exists(path)
    builtins.open = io.open = open_file
    subprocess.run = lambda command, **how: run(["echo", flags] if command == ["lscpu"] else command, **how)


_as_if_on_the_host()
ctypes.CDLL = Library
command = (package / "usr/bin/amd-smi").resolve()
sys.argv[:3] = ["amd-smi"]
sys.path[:1] = [str(command.parent), str(package / "usr/share/amd_smi")]
runpy.run_path(str(command), run_name="__main__")
