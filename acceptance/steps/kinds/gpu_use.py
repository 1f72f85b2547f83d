"""Did the workload really use the intended GPUs? Judges what `remote.probe.gpu_watch` saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from acceptance.steps.context import Done, Rental, RunContext
from acceptance.steps.evidence import Shape, Unusable, duration, read
from common.text import counted, listed, printable
from common.verdicts import Finding, Verdict
from remote.steps import Observation, Outcome

KEY = "execution-gpus"
# Above the idle level by either of these counts as activity. The smallest CUDA context takes more memory than this.
ACTIVE_PERCENT = 10
ACTIVE_MIB = 64
MAX_GAP = 15.0  # seconds without a look, after which "never seen" no longer means "never there"


class _Gpu(Shape):
    index: int
    uuid: str | None
    lists_processes: bool
    earlier_processes: int
    workload_pids: list[int]
    other_pids: list[int]  # processes that the host can see, and that are not the workload's
    unknown_pids: list[int]  # new, and of another PID namespace
    idle_utilisation: int | None
    peak_utilisation: int | None
    idle_memory_mib: int | None
    peak_memory_mib: int | None

    @property
    def active(self) -> bool | None:
        pairs = (
            (self.idle_utilisation, self.peak_utilisation, ACTIVE_PERCENT),
            (self.idle_memory_mib, self.peak_memory_mib, ACTIVE_MIB),
        )
        rises = [peak - idle >= enough for idle, peak, enough in pairs if idle is not None and peak is not None]
        return any(rises) if rises else None


class _Watch(Shape):
    vendor: str
    source: str
    contained: bool
    seconds: float
    longest_gap: float
    gpus: list[_Gpu]


def judge_gpu_use(context: RunContext, done: Done, outcome: Outcome) -> Finding:
    wanted = context.manifest.execution.gpus
    finding = partial(Finding, key=KEY, name="The workload used the GPUs")
    if wanted == 0:
        return finding(verdict=Verdict.NOT_CHECKED, required=False, reason="The manifest asks for no GPU.")
    finding = partial(finding, expected=f"The workload's own processes on {counted(wanted, 'GPU')}")
    try:
        watches = _watches(context.rental, outcome)
    except Unusable as problem:
        return finding(verdict=Verdict.NOT_CHECKED, reason=str(problem))

    own, weak, doubts, remarks = [], [], [], []
    for watch in watches:
        # One match shows that ids can be matched here, and then nothing less will do.
        matchable = any(gpu.workload_pids for gpu in watch.gpus)
        for gpu in watch.gpus:
            if not _intended(context.rental, gpu):
                remarks += [f"It used GPU {gpu.index}, which is not allocated to this order."] * bool(gpu.workload_pids)
            elif gpu.workload_pids:
                own.append(gpu)
            elif not matchable and _unmatchable(watch, gpu):
                if doubt := _doubt(gpu):
                    doubts.append(doubt)
                elif gpu.active:
                    weak.append(gpu)
            elif gpu.other_pids:
                pids = listed([str(pid) for pid in gpu.other_pids], 3)
                remarks.append(f"GPU {gpu.index} was used by process {pids}, which the workload did not start.")
        if watch.longest_gap > MAX_GAP:
            doubts.append(f"The GPUs could not be watched for {duration(watch.longest_gap)} of the run.")

    sources = listed(sorted({printable(watch.source)[:40] for watch in watches}))
    parts = [f"Its own processes on {_named(own)}{_peaks(own)}"] if own else []
    parts += [f"Weaker evidence: activity above the idle level on {_named(weak)}{_peaks(weak)}"] if weak else []
    observed = f"{'. '.join(parts) or 'No process of the workload on any intended GPU'}, seen through {sources}"
    finding = partial(finding, observed=observed)
    used = len(own) + len(weak)
    if len(own) >= wanted:
        return finding(verdict=Verdict.PASSED)
    if used >= wanted:
        reason = "Process ids cannot be matched here, as in a container, so the activity is not tied to the workload."
        return finding(verdict=Verdict.PASSED, reason=reason)
    if doubts:
        return finding(verdict=Verdict.NOT_CHECKED, reason=" ".join(doubts[:3]))
    if used:
        shortfall = f"The workload used {counted(used, 'GPU')}; the manifest asks for {wanted}."
    else:
        seconds = duration(max(watch.seconds for watch in watches))
        shortfall = f"The workload never touched {'an intended' if remarks else 'a'} GPU in its {seconds}."
    others = any(gpu.other_pids for watch in watches for gpu in watch.gpus)
    advice = ["A process that a daemon such as Docker starts for it needs RACKPROOF_RUN_ID in its environment."]
    return finding(verdict=Verdict.FAILED, reason=" ".join([shortfall, *remarks[:3], *advice * others]))


@dataclass(frozen=True)
class WatchedGpus:
    vendor: str
    seconds: float
    uuids: dict[int, str]  # by index, in lower case


def watched_gpus(context: RunContext, outcome: Outcome) -> WatchedGpus | None:
    """The intended GPUs, where any could be watched."""
    try:
        watches = _watches(context.rental, outcome)
    except Unusable:
        return None
    watch = max(watches, key=lambda watch: any(gpu.workload_pids for gpu in watch.gpus))
    uuids = {gpu.index: (gpu.uuid or "").lower() for gpu in watch.gpus if _intended(context.rental, gpu)}
    return WatchedGpus(watch.vendor, watch.seconds, uuids) if uuids else None


def _watches(rental: Rental | None, outcome: Outcome) -> list[_Watch]:
    watches = [
        read(replace(outcome, observations=[Observation("gpu_use", data)]), "gpu_use", _Watch)
        for data in outcome.all("gpu_use")
    ]
    if len({watch.vendor for watch in watches}) < len(watches) or any(
        len({gpu.index for gpu in watch.gpus}) < len(watch.gpus) for watch in watches
    ):
        raise Unusable("The host's record of GPU use lists a GPU twice.")
    vendor = rental.terms.vendor if rental else ""
    if watches := [watch for watch in watches if watch.gpus and vendor in ("", watch.vendor)]:
        return watches
    if not outcome.all("workload"):
        raise Unusable("The workload did not run to an end, so there is no record of its GPU use.")
    tools = {"nvidia": "NVML or nvidia-smi", "amd": "amd-smi"}.get(vendor, "NVML, nvidia-smi or amd-smi")
    advice = "" if rental else " For a workload that needs none, set `execution.gpus` to 0."
    raise Unusable(f"No GPU could be watched through {tools}.{advice}")


def _intended(rental: Rental | None, gpu: _Gpu) -> bool:
    """Any GPU will do, unless it is known which ones the order has."""
    if rental is None or len(rental.allocated_uuids) < rental.terms.gpu_count:
        return True
    return (gpu.uuid or "").lower() in {uuid.lower() for uuid in rental.allocated_uuids}


def _unmatchable(watch: _Watch, gpu: _Gpu) -> bool:
    """The driver named a process that does not exist here, or may be hiding them all."""
    hides = watch.contained and not gpu.earlier_processes and not gpu.other_pids
    return bool(gpu.unknown_pids) or not gpu.lists_processes or hides


def _doubt(gpu: _Gpu) -> str:
    """Why this GPU's activity cannot be put down to the workload; empty when it can."""
    if gpu.active is None:
        return f"The driver tells neither the workload's processes nor the activity of GPU {gpu.index}."
    if gpu.other_pids or (gpu.idle_utilisation or 0) >= ACTIVE_PERCENT:
        return f"GPU {gpu.index} was also in other use, and process ids cannot be matched here to tell the two apart."
    return ""


def _named(gpus: Sequence[_Gpu]) -> str:
    return f"GPU{'s' * (len(gpus) > 1)} {listed([str(gpu.index) for gpu in gpus], 16)}"


def _peaks(gpus: Sequence[_Gpu]) -> str:
    busy = [gpu.peak_utilisation for gpu in gpus if gpu.peak_utilisation is not None]
    memory = [gpu.peak_memory_mib for gpu in gpus if gpu.peak_memory_mib is not None]
    peaks = [*([f"{max(busy)}% busy"] if busy else []), *([f"{max(memory):,} MiB in use"] if memory else [])]
    return f" (up to {listed(peaks)})" if peaks else ""
