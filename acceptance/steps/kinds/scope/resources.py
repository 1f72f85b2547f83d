"""The login's cores, RAM and disk, against the order."""

from functools import partial

from acceptance.steps.context import Rental
from acceptance.steps.evidence import Shape, Unusable, read, require_completed
from acceptance.steps.kinds.scope.findings import only_recorded, scope_finding, shown
from common.text import counted
from common.verdicts import Finding, Verdict
from remote.steps import Outcome

GIB = 2**30
RAM_TOLERANCE = 0.05  # firmware and the kernel keep some for themselves
DISK_TOLERANCE = 0.10  # disks are sold in powers of ten, and a file system has its own overhead


class _Resources(Shape):
    cpus: int | None
    cpu_quota: float | None
    ram_bytes: int
    ram_limit_bytes: int | None
    disk_path: str = ""
    disk_bytes: int | None = None
    disk_free_bytes: int = 0


def judge_resources(rental: Rental | None, outcome: Outcome) -> list[Finding]:
    seen: dict[str, tuple[float, str]] = {}
    why_not = "The host did not say."
    try:
        require_completed(outcome)
        seen = _amounts(read(outcome, "resources", _Resources))
    except Unusable as problem:
        why_not = str(problem)
    findings = []
    for key, name, term, unit, tolerance in (
        ("cpu", "CPU cores", "cpu_cores", "cores", 0.0),
        ("ram", "RAM", "ram_gib", "GiB", RAM_TOLERANCE),
        ("disk", "Disk", "disk_gib", "GiB", DISK_TOLERANCE),
    ):
        amount, observed = seen.get(key, (None, ""))
        ordered = getattr(rental.terms, term) if rental else None
        if ordered is None:
            unstated = ["The offer does not state it."] if rental else []
            findings.append(only_recorded(key, name, observed, *unstated))
            continue
        finding = partial(scope_finding, key, name, f"{ordered:,} {unit}", observed)
        if amount is None:
            findings.append(finding(Verdict.NOT_CHECKED, why_not))
        elif amount < ordered * (1 - tolerance):
            findings.append(finding(Verdict.FAILED, f"This login has {observed}; the order is for {ordered:,} {unit}."))
        else:
            findings.append(finding(Verdict.PASSED))
    return findings


def _amounts(host: _Resources) -> dict[str, tuple[float, str]]:
    """What the login can use of each resource, as a number in the order's unit and in words."""
    amounts: dict[str, tuple[float, str]] = {}
    if host.cpus is not None:
        amounts["cpu"] = host.cpus, counted(host.cpus, "logical core")
        if host.cpu_quota is not None and host.cpu_quota < host.cpus:
            amounts["cpu"] = host.cpu_quota, f"a cgroup quota of {host.cpu_quota:g} of {amounts['cpu'][1]}"
    amounts["ram"] = host.ram_bytes / GIB, f"{host.ram_bytes / GIB:,.1f} GiB"
    if host.ram_limit_bytes is not None and host.ram_limit_bytes < host.ram_bytes:
        limit = host.ram_limit_bytes / GIB
        amounts["ram"] = limit, f"a cgroup limit of {limit:,.1f} GiB of {amounts['ram'][1]}"
    if host.disk_bytes is not None:
        size, free = host.disk_bytes / GIB, host.disk_free_bytes / GIB
        amounts["disk"] = size, f"{size:,.0f} GiB at {shown(host.disk_path)}, {free:,.0f} GiB of it free"
    return amounts
