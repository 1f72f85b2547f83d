"""Did a GPU report an error while the workload ran? Judges what `remote.probe.gpu_errors` saw."""

from dataclasses import replace

from acceptance.steps.checks import Check
from acceptance.steps.evidence import Shape, Unusable, read
from acceptance.steps.kinds.gpu_use import WatchedGpus
from acceptance.steps.kinds.scope.reading import ordered_vendors_reading
from common.errors import Problem
from common.text import counted, listed
from common.verdicts import Finding
from inspections import readers
from inspections.observations import DRIVER_EVENTS, Gpu, known
from inspections.verdicts.checks.ecc import KINDS, SPANS, counts_of
from inspections.verdicts.xid_catalogue import classify
from remote.steps import Observation, Outcome

ECC = Check("execution-ecc", "No memory errors meanwhile", "No GPU's ECC counts rise while the workload runs")
XIDS = Check("execution-xids", "No driver errors meanwhile", "No Xid or other driver error while the workload runs")
FOR_THE_PROVIDER = (ECC.key, XIDS.key)


class _Log(Shape):
    whole: bool
    lines: list[str]


class _Xid(Shape):
    gpu: int
    code: int


class _Events(Shape):
    """From NVML, which tells any login, where the kernel log is mostly for root."""

    watched: list[int]
    xids: list[_Xid]


def judge_errors(watched: WatchedGpus, outcome: Outcome) -> list[Finding]:
    before, after = (_gpus_at(moment, watched.vendor, outcome) for moment in ("before", "after"))
    try:
        xids = _xids(watched, before, outcome)
    except Unusable as unusable:
        xids = XIDS.not_checked(str(unusable))
    return [_ecc(watched, before, after), xids]


def _gpus_at(moment: str, vendor: str, outcome: Outcome) -> dict[str, Gpu]:
    """By UUID, in lower case."""
    calls = [Observation("gpu_tool", call) for call in outcome.all("gpu_tool") if call.get("moment") == moment]
    reading, _ = ordered_vendors_reading(replace(outcome, observations=calls), vendor)
    return {uuid.lower(): gpu for gpu in (reading.gpus if reading else ()) if (uuid := known(gpu.uuid))}


def _counts(gpu: Gpu | None) -> dict[tuple[str, str], int]:
    counts = counts_of(gpu or Gpu(index=0))
    return {(span, kind): n for span in SPANS for kind in KINDS if (n := getattr(counts, f"{span}_{kind}")) is not None}


def _ecc(watched: WatchedGpus, before: dict[str, Gpu], after: dict[str, Gpu]) -> Finding:
    news, unread = [], []
    for index, uuid in watched.uuids.items():
        old, new = _counts(before.get(uuid)), _counts(after.get(uuid))
        for kind in KINDS:  # a driver that was loaded anew has only the lifetime count to show
            rise = max((new[key] - old[key] for key in old.keys() & new.keys() if key[1] == kind), default=0)
            news += [f"GPU {index} counted {counted(rise, f'new {kind} memory error')}."] * (rise > 0)
        if old.keys() - new.keys() or (uuid in before and uuid not in after):
            news.append(f"GPU {index} could be read before the workload, and not after it.")
        elif not any(kind == "uncorrected" for _, kind in old):
            unread.append(str(index))
    if news:
        return ECC.needs_review(" ".join(news), _summary(news))
    if unread:
        return ECC.recorded("", f"No ECC counts could be read of GPU {listed(unread, 16)}.")
    return ECC.passed(f"None rose, on {counted(len(watched.uuids), 'GPU')}")


def _xids(watched: WatchedGpus, gpus: dict[str, Gpu], outcome: Outcome) -> Finding:
    log = read(outcome, "kernel_log", _Log)
    events = read(outcome, "xid_events", _Events) if watched.vendor == "nvidia" else _Events(watched=[], xids=[])
    try:
        readings = readers.read("".join(f"{line}\n" for line in ["$ dmesg", *log.lines])) if log.lines else []
    except Problem as problem:
        raise Unusable(f"The kernel's new messages could not be read. {problem.message}") from None
    indexes = {uuid: index for index, uuid in watched.uuids.items()}
    places = {gpu.pci: indexes.get(uuid) for uuid, gpu in gpus.items() if known(gpu.pci)}
    # An address that is no GPU of this login's is another order's, unless this order's addresses are unknown.
    unplaced = set(watched.uuids) - set(places.values())

    def who(pci: str | None) -> str:
        if places.get(pci) is not None:
            return f"GPU {places[pci]}"
        return "A GPU" if pci is None or (unplaced and pci not in places) else ""

    found = [(f"GPU {xid.gpu}", _meaning(xid.code)) for xid in events.xids if xid.gpu in watched.uuids]
    for reading in readings:
        found += [(who(xid.pci), _meaning(xid.code)) for xid in reading.xids or ()]
        found += [(who(event.pci), DRIVER_EVENTS[event.kind]) for event in reading.driver_events or ()]
        found += [("An NVSwitch", f"SXid {xid.code}") for xid in reading.switch_xids or ()]
    if news := [f"{gpu} reported {what}." for gpu, what in dict.fromkeys(found) if gpu]:
        return XIDS.needs_review(" ".join(news), _summary(news))
    heard = {"NVML": watched.uuids.keys() <= set(events.watched), "the kernel log": log.whole}
    if sources := [source for source, whole in heard.items() if whole and not any(one.cut for one in readings)]:
        return XIDS.passed(f"None, by {listed(sources)}")
    return XIDS.recorded("", "The driver's errors could be heard neither from the kernel log nor from NVML.")


def _meaning(code: int) -> str:
    return f"Xid {code} ({classify(code)[1]})"


def _summary(news: list[str]) -> str:
    return news[0].rstrip(".") + f", and {len(news) - 1:,} more" * (len(news) > 1)
