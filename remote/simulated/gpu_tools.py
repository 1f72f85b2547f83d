"""The simulated tools. `gpus.install` copies this script beside a machine.json; it imports little, to start quickly.

A job holds a lock on its file in jobs/, which says "PID GPU,GPU,...". Each look at the processes adds a dot to it.
"""

import contextlib
import fcntl
import json
import os
import signal
import sys
import time
from typing import Any

FOLDER = os.path.dirname(os.path.abspath(__file__))
JOB_MIB = 2048
LOOKS_TO_WAIT_FOR = 3  # the third shows that the watcher has dealt with two
Data = dict[str, Any]


def job(machine: Data, command: list[str]) -> int:
    if not command:
        return fail("usage: simulated-gpu-job COMMAND...", 2)
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    indexes = [
        str(gpu["index"])
        for gpu in machine["gpus"]
        if chosen is None or {str(gpu["index"]), gpu["uuid"]} & set(chosen.split(","))
    ]
    shown = os.getpid() + (5_000_000 if machine["container"] else 0)  # above the largest id that Linux gives
    path = f"{FOLDER}/jobs/{os.getpid()}"
    with open(path, "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        size = file.write(f"{shown} ,{','.join(indexes)},\n")
        file.flush()
        try:
            child = os.posix_spawnp(command[0], command, os.environ, setsigdef=[signal.SIGPIPE, signal.SIGXFSZ])
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        except OSError as error:
            code = fail(f"simulated-gpu-job: {command[0]}: {error.strerror}", 127)
        # A real job spends seconds starting CUDA. This one stays until it was seen, however slow the machine is.
        deadline = time.monotonic() + 60
        while watched() and os.path.getsize(path) < size + LOOKS_TO_WAIT_FOR and time.monotonic() < deadline:
            time.sleep(0.02)
        os.unlink(path)
    return code if code >= 0 else 128 - code


def watched() -> bool:
    """Whether the process that last asked for the GPUs' processes is still there."""
    try:
        with open(f"{FOLDER}/watcher") as file:
            process = f"/proc/{int(file.read())}"
        with open(f"{process}/cmdline", "rb") as command, open(f"{process}/comm", "rb") as name:
            return b"gpu_sampler" in command.read() + name.read()
    except (OSError, ValueError):
        return False


def jobs_on(machine: Data, looking: bool = False) -> dict[int, list[int]]:
    pids: dict[int, list[int]] = {gpu["index"]: [] for gpu in machine["gpus"]}
    if looking:
        with open(f"{FOLDER}/watcher.{os.getpid()}", "w") as file:
            file.write(str(os.getppid()))
        os.replace(file.name, f"{FOLDER}/watcher")
    for name in os.listdir(f"{FOLDER}/jobs"):
        with contextlib.suppress(OSError, ValueError), open(f"{FOLDER}/jobs/{name}", "r+") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                pid, indexes = file.read().split()[:2]
                for index in filter(None, indexes.split(",")):
                    pids[int(index)].append(int(pid))
                if looking:
                    file.write(".")
    return pids


def fail(message: str, code: int) -> int:
    print(message, file=sys.stderr)
    return code


def bus_id(gpu: Data) -> str:
    return f"0000{gpu['pci']}".upper()


def heading(gpu: Data) -> str:
    return f"GPU {gpu['index']}: {gpu['model']} (UUID: {gpu['uuid']})"


def nvidia_smi(machine: Data, arguments: list[str]) -> int:
    if not machine["gpus"]:
        print("No devices were found")
        return 6
    for gpu in machine["gpus"]:
        if gpu["lost"]:
            print(f"Unable to determine the device handle for GPU {gpu['pci']}: GPU is lost.  Reboot the system.")
            return 15
    query = next((word.partition("=")[2] for word in arguments if word.startswith("--query-gpu=")), "")
    if query:
        return query_gpus(machine, query.split(","), arguments[-1])
    if "-l" in arguments:
        time.sleep(86400)
    elif not arguments:
        table(machine)
    elif arguments == ["-L"]:
        print("\n".join(map(heading, machine["gpus"])))
    elif sorted(arguments) == ["-q", "-x"]:
        xml(machine)
    elif arguments == ["-q", "-d", "PIDS"]:
        for gpu, pids in zip(machine["gpus"], jobs_on(machine, looking=True).values(), strict=True):
            print(f"GPU {bus_id(gpu)}\n    Processes{'' if pids else ' : None'}")
            for pid in pids:
                print(f"        Process ID : {pid}\n            Type : C\n            Used GPU Memory : {JOB_MIB} MiB")
    elif arguments in (["nvlink", "-s"], ["nvlink", "--status"]):
        for gpu in machine["gpus"]:
            print(heading(gpu))
            for link in range(gpu["links"]):
                print(
                    f"\t Link {link}:", "<inactive>" if link in gpu["links_down"] else f"{gpu['link_speed_gbs']} GB/s"
                )
    else:
        return fail("The simulated nvidia-smi does not know these arguments.", 2)
    return 0


def query_gpus(machine: Data, fields: list[str], style: str) -> int:
    jobs = jobs_on(machine)
    mib, percent, watts = ("", "", "") if "nounits" in style else (" MiB", " %", " W")
    rows = [] if "noheader" in style else [fields]
    for gpu in machine["gpus"]:
        running = len(jobs[gpu["index"]])
        values = {
            **{name: str(gpu[name]) for name in ("index", "uuid", "serial")},
            "name": gpu["model"],
            "driver_version": machine["driver"],
            "pci.bus_id": bus_id(gpu),
            "memory.total": f"{gpu['memory_mib']}{mib}",
            "memory.used": f"{1 + JOB_MIB * running}{mib}",
            "utilization.gpu": f"{93 if running else 0}{percent}",
            "temperature.gpu": str((64 if running else 31) + gpu["index"]),
            "power.draw": f"{gpu['power_limit_w'] * (0.87 if running else 0.1):.2f}{watts}",
        }
        rows.append([values.get(field, "[N/A]") for field in fields])
    print("\n".join(", ".join(row) for row in rows))
    return 0


def table(machine: Data) -> None:
    rule, driver = f"+{'-' * 89}+", machine["driver"]
    print(f"Simulated GPUs\n{rule}")
    print(f"| {f'NVIDIA-SMI {driver}':<34}{f'Driver Version: {driver}':<31}CUDA Version: {machine['runtime']:<9}|")
    for gpu in machine["gpus"]:
        print(f"{rule}\n| {gpu['index']:>3}  {gpu['model']:<31}On  |   {bus_id(gpu)} Off | {gpu['uncorrected']:>20} |")
        memory = f"1MiB / {gpu['memory_mib']:>6}MiB"
        print(f"| N/A   31C    P0             72W / {gpu['power_limit_w']:>4}W | {memory:>22} |      0%      Default |")
    print(rule)


def elements(tree: Data, depth: int) -> str:
    lines = []
    for name, value in tree.items():
        inside = f"\n{elements(value, depth + 1)}\n{'  ' * depth}" if isinstance(value, dict) else value
        lines.append(f"{'  ' * depth}<{name}>{inside}</{name}>")
    return "\n".join(lines)


def xml(machine: Data) -> None:
    print('<?xml version="1.0" ?>\n<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">\n<nvidia_smi_log>')
    print("  <!-- Simulated GPUs -->")
    top = {"driver_version": machine["driver"], "cuda_version": machine["runtime"]}
    print(elements({**top, "attached_gpus": len(machine["gpus"])}, 1))
    for gpu in machine["gpus"]:
        counts = {
            "sram_correctable": 0,
            "sram_uncorrectable_parity": 0,
            "sram_uncorrectable_secded": 0,
            "dram_correctable": gpu["corrected"],
            "dram_uncorrectable": gpu["uncorrected"],
        }
        counts = counts if gpu["ecc"] else dict.fromkeys(counts, "N/A")
        mode = "Enabled" if gpu["ecc"] else "Disabled"
        widths = {"max_link_width": "16x", "current_link_width": f"{gpu['pcie_width']}x"}
        tree = {
            "product_name": gpu["model"],
            "persistence_mode": "Enabled",
            "mig_mode": {"current_mig": "Enabled" if gpu["mig"] else "Disabled"},
            "serial": gpu["serial"],
            "uuid": gpu["uuid"],
            "pci": {"pci_bus_id": bus_id(gpu), "pci_gpu_link_info": {"link_widths": widths}},
            "clocks_event_reasons": {
                "clocks_event_reason_hw_slowdown": "Not Active",
                "clocks_event_reason_sw_thermal_slowdown": "Active" if gpu["throttled"] else "Not Active",
            },
            "fb_memory_usage": {"total": f"{gpu['memory_mib']} MiB"},
            "ecc_mode": {"current_ecc": mode, "pending_ecc": mode},
            "ecc_errors": {"volatile": counts, "aggregate": {**counts, "sram_threshold_exceeded": "No"}},
            "remapped_rows": {
                "remapped_row_corr": 0,
                "remapped_row_unc": int(gpu["remap_pending"]),
                "remapped_row_pending": "Yes" if gpu["remap_pending"] else "No",
                "remapped_row_failure": "No",
            },
            "temperature": {"gpu_temp": f"{31 + gpu['index']} C"},
            "gpu_power_readings": {
                "current_power_limit": f"{gpu['power_limit_w']}.00 W",
                "default_power_limit": f"{gpu['default_power_limit_w']}.00 W",
            },
        }
        print(f'  <gpu id="{bus_id(gpu)}">\n{elements(tree, 2)}\n  </gpu>')
    print("</nvidia_smi_log>")


def gpu_burn(machine: Data, arguments: list[str]) -> int:
    """Like the real one, it resets its error counts at each summary and exits 0 on a faulty GPU."""
    gpus = [gpu for gpu in machine["gpus"] if not gpu["lost"]]
    if not gpus:
        return fail("No CUDA devices", 19)
    seconds = int(arguments[-1]) if arguments and arguments[-1].isdecimal() else 10
    print("\n".join(map(heading, gpus)), f"Burning for {seconds} seconds.", sep="\n")
    mode = "FLOATS, using Tensor Cores" if "-tc" in arguments else "FLOATS"
    for number, gpu in enumerate(gpus):
        total = gpu["memory_mib"] - 564
        usable = f"{total - 530} MB available, using {(total - 530) * 9 // 10} MB of it"
        print(f"Initialized device {number} with {total} MB of memory ({usable}), using {mode}")
    records, started, summary_due = max(10, 2 * seconds), time.monotonic(), 10.0
    errors = [0] * len(gpus)
    for record in range(1, records + 1):
        time.sleep(max(0, started + seconds * record / records - time.monotonic()))
        percent, warmth = 100 * record / records, 1 - 0.02 ** (record / records)
        if record == records // 2:
            errors = [gpu["burn_errors"] for gpu in gpus]
        work = [
            f"{record * 280} ({gpu['gflops'] + (record * 37 + n * 91) % 240} Gflop/s) " for n, gpu in enumerate(gpus)
        ]
        wrong = [f"{count} {' (WARNING!)' if count else ''}" for count in errors]
        heat = [f"{33 + int(warmth * (56 if gpu['throttled'] else 32 + gpu['index']))} C " for gpu in gpus]
        columns = f"proc'd: {'- '.join(work)}  errors: {'- '.join(wrong)}  temps: {'- '.join(heat)}"
        print(f"\r{percent:.1f}%  {columns}", end="", flush=True)
        if percent > summary_due:
            print(f"\n\tSummary at:   {time.strftime('%a %b %d %H:%M:%S UTC %Y', time.gmtime())}\n")
            summary_due, errors = percent + 10, [0] * len(gpus)
    print(f"\nKilling processes with SIGTERM (soft kill)\ndone\n\nTested {len(gpus)} GPUs:")
    for number, gpu in enumerate(gpus):
        print(f"\tGPU {number}: {'FAULTY' if gpu['burn_errors'] else 'OK'}")
    return 0


def amd_smi(machine: Data, arguments: list[str]) -> int:
    def amount(value: float, unit: str) -> Data:
        return {"value": value, "unit": unit}

    command = arguments[0] if arguments else ""
    commands = ("version", "list", "static", "metric", "bad-pages", "process", "xgmi")
    if "--json" not in arguments or command not in commands:
        return fail(f"The simulated amd-smi knows {', '.join(commands)}, with --json.", 2)
    if command == "version":
        versions = {"rocm_version": machine["runtime"], "amdgpu_version": machine["driver"]}
        print(json.dumps([{"tool": "AMDSMI Tool", "version": "25.4.2+simulated", **versions}]))
        return 0
    jobs = jobs_on(machine, looking=command == "process")
    entries = []
    for gpu in (gpu for gpu in machine["gpus"] if not gpu["lost"]):
        pids = jobs[gpu["index"]]
        processes: list[Any] = [{"pid": pid, "memory_usage": {"vram_mem": amount(JOB_MIB << 20, "B")}} for pid in pids]
        links = ["D" if link in gpu["links_down"] else "U" for link in range(gpu["links"])]
        answers: dict[str, Data] = {
            "list": {"bdf": gpu["pci"], "uuid": gpu["uuid"]},
            "static": {
                "asic": {"market_name": gpu["model"], "vendor_id": "0x1002"},
                "bus": {"bdf": gpu["pci"], "max_pcie_width": 16},
                "limit": {
                    "max_power": amount(gpu["default_power_limit_w"], "W"),
                    "socket_power": amount(gpu["power_limit_w"], "W"),
                },
                "driver": {"name": "amdgpu", "version": machine["driver"]},
                "board": {"product_serial": gpu["serial"], "product_name": gpu["model"]},
                "vram": {"type": "HBM", "size": amount(gpu["memory_mib"], "MB")},
            },
            "metric": {
                "usage": {"gfx_activity": amount(93 if pids else 0, "%")},
                "temperature": {"edge": "N/A", "hotspot": amount(38 + gpu["index"], "C")},
                "power": {"socket_power": amount(655 if pids else 140, "W")},
                "pcie": {"width": gpu["pcie_width"]},
                "ecc": {
                    "total_correctable_count": gpu["corrected"],
                    "total_uncorrectable_count": gpu["uncorrected"],
                    "total_deferred_count": 0,
                },
                "mem_usage": {
                    "total_vram": amount(gpu["memory_mib"], "MB"),
                    "used_vram": amount(283 + JOB_MIB * len(pids), "MB"),
                },
            },
            "bad-pages": dict.fromkeys(("retired", "pending", "un_res"), "No bad pages found.")
            | ({"pending": {"page_address": 258721, "status": "PENDING"}} if gpu["remap_pending"] else {}),
            "process": {
                "process_list": [{"process_info": one} for one in processes or ["No running processes detected"]]
            },
            "xgmi": {"bdf": gpu["pci"], "link_status": ["X", *links]},
        }
        entries.append({"gpu": gpu["index"], **answers[command]})
    print(json.dumps(entries, indent=4))
    return 0


def dmesg(machine: Data, arguments: list[str]) -> int:
    print("[    0.000000] Linux version 6.8.0-simulated")
    if machine["vendor"] == "amd":
        print(f"[    6.204311] [drm] amdgpu version: {machine['driver']}\n[    6.204320] amdgpu: Simulated GPUs")
        return 0
    print(f"[    6.204311] NVRM: loading NVIDIA UNIX x86_64 Kernel Module  {machine['driver']}")
    for gpu in machine["gpus"]:
        if code := 79 if gpu["lost"] else gpu["xid"]:
            text = {48: "An uncorrectable double bit error (DBE) has been detected.", 79: "GPU has fallen off the bus."}
            address = f"PCI:{gpu['pci'][:-2]}"
            print(f"[81234.500100] NVRM: GPU at {address}: {gpu['uuid']}")
            print(
                f"[81234.500112] NVRM: Xid ({address}): {code}, pid='<unknown>', name=<unknown>, {text.get(code, '')}"
            )
    return 0


TOOLS = {"nvidia-smi": nvidia_smi, "gpu_burn": gpu_burn, "amd-smi": amd_smi, "dmesg": dmesg, "simulated-gpu-job": job}

if __name__ == "__main__":
    with open(f"{FOLDER}/machine.json") as description:
        this_machine = json.load(description)
    sys.exit(TOOLS[sys.argv[1]](this_machine, sys.argv[2:]))
