"""Find and end process trees."""

from __future__ import annotations

import ctypes
import os
import re
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Callable, Iterable, NamedTuple

GRACE = 3.0  # between SIGTERM and SIGKILL
MARK = "RACKPROOF_STEP"  # in a step's environment, so that leftovers are found even when the probe is gone
FIRST_ENVIRONMENT = dict(os.environ)  # as this Python started, before any step set its own

_LINUX = sys.platform.startswith("linux")
_prctl = ctypes.CDLL(None).prctl if _LINUX else None
_SET_PDEATHSIG, _SET_CHILD_SUBREAPER = 1, 36
_RLIMIT_LOCKS = 10
_LOCKS_LINE = re.compile(rb"Max file locks +(\d+)")


class Process(NamedTuple):
    parent: int
    session: int
    alive: bool


def adopt_orphans() -> None:
    """Become the parent of every descendant that daemonises."""
    if _prctl:
        _prctl(_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def signal_when_orphaned(number: int, parent: int) -> None:
    if _prctl:
        _prctl(_SET_PDEATHSIG, *map(ctypes.c_ulong, (number, 0, 0, 0)))
    if os.getppid() != parent:
        os._exit(1)


def carry(mark: str) -> None:
    """Mark this process and all that descend from it, also those that drop or overwrite their environment.

    The mark is their limit on file locks, which Linux hands down and shows but no longer enforces.
    """
    if _LINUX:
        with suppress(OSError, ValueError):
            resource.setrlimit(_RLIMIT_LOCKS, (_as_limit(mark), resource.getrlimit(_RLIMIT_LOCKS)[1]))


def close_files(keep: Iterable[int]) -> None:
    kept = {0, 1, 2, *keep}
    for name in os.listdir("/proc/self/fd" if _LINUX else "/dev/fd"):
        if int(name) not in kept:
            with suppress(OSError):
                os.close(int(name))


def exit_code(status: int) -> int:
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def table() -> dict[int, Process]:
    if not _LINUX:
        lister = subprocess.Popen(["/bin/ps", "-axo", "pid=,ppid=,pgid=,stat="], stdout=subprocess.PIPE)
        rows = [line.split() for line in lister.communicate()[0].splitlines()]
        return {
            int(row[0]): Process(int(row[1]), int(row[2]), row[3][:1] != b"Z")
            for row in rows
            if int(row[0]) != lister.pid
        }
    found = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        fields = _read(f"/proc/{name}/stat").rpartition(b")")[2].split()
        if len(fields) > 17:
            # A process whose first thread has exited shows as a zombie while its other threads run.
            found[int(name)] = Process(int(fields[1]), int(fields[3]), fields[0] not in b"ZX" or int(fields[17]) > 1)
    return found


def descendants(root: int) -> set[int]:
    return _below({root}, table())


def count_descendants() -> int:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return 0  # without a look at every process of the host
    return len(descendants(os.getpid()))


def marked(*marks: str) -> set[int]:
    """Processes that carry a step's mark, those in their sessions, and all below them."""
    if not _LINUX:
        return set()
    entries, known = {f"{MARK}={mark}".encode() for mark in marks}, table()
    carriers = {pid for pid in known if not entries.isdisjoint(_read(f"/proc/{pid}/environ").split(b"\0"))}
    limits = {_as_limit(mark) for mark in marks}
    carriers |= {pid for pid in known if _limit_of(pid) in limits}
    sessions = {known[pid].session for pid in carriers} - {0, os.getsid(0)}
    roots = carriers | {pid for pid, process in known.items() if process.session in sessions}
    return ({pid for pid in roots if known[pid].alive} | _below(roots, known)) - {os.getpid()}


def end(find: Callable[[], set[int]]) -> set[int]:
    """End whatever `find` gives until it gives nothing. Returns those that would not die."""
    asked: set[int] = set()
    # On an overloaded host one look can outlast the limit, so it runs from the first, and holds only after a SIGKILL.
    left, started, pause, killed = find(), time.monotonic(), 0.002, False
    while left:
        waited = time.monotonic() - started
        if killed and waited > GRACE + 4:
            break
        if waited < GRACE:
            send(left - asked, signal.SIGTERM)
            send(left - asked, signal.SIGCONT)
            asked |= left
        else:
            send(left, signal.SIGKILL)
            killed = True
        time.sleep(pause)
        left, pause = find(), min(pause * 2, 0.05)
    return left


def end_descendants() -> set[int]:
    def find() -> set[int]:
        # A process that forks and exits during a scan hides its child from that scan, but not from waitpid.
        for _ in range(100):
            try:
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
            except ChildProcessError:
                break  # a subreaper with no children has no descendants
            found = descendants(os.getpid())
            if found:
                return found
        return set()

    return end(find)


def reap(child: int, seconds: float) -> None:
    """Wait, for no longer than this, for a child that is about to end."""
    deadline = time.monotonic() + seconds
    with suppress(ChildProcessError):
        while not os.waitpid(child, os.WNOHANG)[0] and time.monotonic() < deadline:
            time.sleep(0.001)


def send(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        with suppress(OSError):
            os.kill(pid, number)


def _below(roots: set[int], known: dict[int, Process]) -> set[int]:
    children: dict[int, list[int]] = {}
    for pid, process in known.items():
        children.setdefault(process.parent, []).append(pid)
    found: set[int] = set()
    waiting = list(roots)
    while waiting:
        fresh = set(children.get(waiting.pop(), ())) - found
        found |= fresh
        waiting.extend(fresh)
    return {pid for pid in found if known[pid].alive}


def _as_limit(mark: str) -> int:
    return int(mark[:15], 16)


def _limit_of(pid: int) -> int | None:
    found = _LOCKS_LINE.search(_read(f"/proc/{pid}/limits"))
    return int(found[1]) if found else None


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
