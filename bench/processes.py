"""What Linux says of processes."""

import os
import re
from contextlib import suppress
from pathlib import Path


def _stat(pid: int) -> list[str]:
    """The fields after the name: the state, the parent, and so on."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def _every_pid() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdecimal()]


def cpu_seconds(*pids: int) -> float:
    """Of these processes and their children, living or ended."""
    ticks = 0
    for pid in _every_pid():
        with suppress(OSError):
            fields = _stat(pid)
            if pid in pids or int(fields[1]) in pids:
                ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid: int) -> float:
    """The most that a process has had resident. Nothing once it has ended."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) * 1024 / 1e6
    return 0


def working_in(folder: Path) -> list[int]:
    """The processes whose working folder is this one or below it."""
    pids = []
    for pid in _every_pid():
        with suppress(OSError):
            if Path(os.readlink(f"/proc/{pid}/cwd")).is_relative_to(folder):
                pids.append(pid)
    return pids


def watchers_of(workload: int) -> set[int]:
    """The probe's processes above a workload. They are forks of one another, and so share a command line."""

    def parent(pid: int) -> int:
        return int(_stat(pid)[1])

    def command(pid: int) -> bytes:
        return Path(f"/proc/{pid}/cmdline").read_bytes()

    found = [parent(workload)]
    while command(above := parent(found[-1])) == command(found[0]):
        found.append(above)
    return set(found)


def busy_seconds() -> float:
    """The CPU time of the whole machine."""
    user, nice, system, _idle, _disk, hard, soft = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + hard + soft) / os.sysconf("SC_CLK_TCK")


def available_megabytes() -> float:
    """Swap counts: most of a waiting host's memory is never touched again."""
    text = Path("/proc/meminfo").read_text()
    return sum(int(text.partition(name)[2].split()[0]) for name in ("MemAvailable:", "SwapFree:")) * 1024 / 1e6
