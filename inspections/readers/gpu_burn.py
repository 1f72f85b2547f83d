"""gpu-burn's log. Its exit status and its `OK` prove little, so every progress record is read."""

import re
from dataclasses import dataclass, field
from statistics import median

from inspections.observations import Burn, Gpu, Reading, Sample
from inspections.readers import tool_errors, values
from inspections.readers.nvidia_list import Listing
from inspections.readers.scrollback import Passage

MAX_SAMPLES = 300

_SIGN = re.compile(r"proc'd|Tested\s+\d+\s+GPUs|Burning\s+for\s+\d|Initialized\s+device\s+\d|init\s+a\s+GPU\s+test")
_TOKEN = re.compile(
    r"(?P<record>proc'd)|(?P<summary>Summary\s{1,9}at)|Tested\s{1,9}(?P<tested>\d{1,4})\s{1,9}GPUs"
    r"|GPU\s{1,9}(?P<gpu>\d{1,4}):\s{1,9}(?P<mark>OK|FAULTY)\b|Burning\s{1,9}for\s{1,9}(?P<seconds>\d{1,9})\s"
    r"|Initialized\s{1,9}device\s{1,9}(?P<device>\d{1,4})\s{1,9}with\s{1,9}(?P<memory>\d{1,7})\s"
    r"|using\s{1,9}(?P<used>\d{1,7})\s{1,9}MB|performing\s{1,9}(?P<iterations>\d{1,9})\s{1,9}iterations"
    r"|using\s{1,9}(?P<mode>(?:FLOATS|DOUBLES)(?:,\s{1,9}using\s{1,9}Tensor)?)"
    r"|(?P<error>(?:Couldn't init|Failure during|No clients are alive|No CUDA|terminate called|Segmentation fault"
    r"|Error(?: in |: | \()|read\[\d+\] error|Low mem for result)[^\n]{0,160})"
)
_PERCENT = re.compile(r"(\d{1,3}(?:\.\d)?)%\s*$")

# A record is matched without its white space, so that it may be wrapped anywhere. Counts can be negative.
_WORK = r"(-?\d{1,20})(?:\((-?\d{1,12}|-?nan|-?inf)Gflop/s\))?"
_ERRORS = r"(-?\d{1,20})((?:\((?:WARNING|DIED)!\)){0,2})"
_TEMPERATURE = r"(\d{1,3})C|--"
_RECORD = re.compile(
    rf"proc'd:(?P<work>{_WORK}(?:-{_WORK})*)errors:(?P<errors>{_ERRORS}(?:-{_ERRORS})*)"
    rf"temps:(?P<temps>(?:(?:{_TEMPERATURE})(?:-(?:{_TEMPERATURE}))*)?)"
)
_EACH_WORK, _EACH_ERRORS, _EACH_TEMPERATURE = (re.compile(rf"(?:{p})-?") for p in (_WORK, _ERRORS, _TEMPERATURE))
_MAX_RECORD = 100 * 1024  # characters: a hundred for each GPU that one output may hold
_ALARM = re.compile(r"\(WARNING|WARNING!|\(DIED|DIED!|FAULTY")

Entry = tuple[int, int, str, Sample]  # work done, errors, alarm


@dataclass
class _Column:
    processed: int = 0
    errors: int = 0  # up to the last summary
    pending: int = 0  # since then
    countable: bool = True
    wrong: bool = False
    died: bool = False
    rises: int = 0
    last_rise: float = 0
    longest_wait: float = 0  # between two rises, in percent of the burn
    series: list[Sample] = field(default_factory=list)

    def add(self, entry: Entry) -> None:
        work, self.pending, alarm, sample = entry
        died = "DIED" in alarm or work == -1
        self.died |= died
        self.wrong |= "WARNING" in alarm or (self.pending != 0 and not died)
        self.countable &= self.pending >= 0 and not died
        if work > self.processed:
            wait = sample.percent - self.last_rise
            # The first wait includes starting CUDA, so it stands only until there is a second.
            self.longest_wait = max(self.longest_wait, wait) if self.rises > 1 else wait
            self.processed, self.last_rise, self.rises = work, sample.percent, self.rises + 1
        self.series.append(sample)

    @property
    def stalled(self) -> bool:
        """gpu-burn goes on printing a hung GPU's last figures, and then calls it OK."""
        idle = self.series[-1].percent - self.last_rise
        return self.processed > 0 and not self.died and idle > min(max(3 * self.longest_wait, 5), 50)


@dataclass
class _Run:
    start: int
    listing: Listing | None = None
    opened: bool = False  # something from before the first record is there
    seconds: int | None = None
    memory: dict[int, int] = field(default_factory=dict)
    used: dict[int, int] = field(default_factory=dict)
    device: int | None = None  # the last one initialised
    mode: str = ""
    compares: bool = True  # each result is compared with the first, so it takes two
    columns: list[_Column] = field(default_factory=list)
    percent: float = 0
    damaged: bool = False
    alarms: int = 0  # those that could be put on a GPU
    complaints: list[str] = field(default_factory=list)
    tested: int | None = None
    marks: list[tuple[int, str]] = field(default_factory=list)

    def add(self, entries: list[Entry] | None) -> None:
        if entries and not self.columns:
            self.columns = [_Column() for _ in entries]
        if not entries or len(entries) != len(self.columns):
            self.damaged = True
            return
        self.percent = entries[0][3].percent
        for column, entry in zip(self.columns, entries, strict=True):
            column.add(entry)
            self.alarms += entry[2].count("!")


def progress(record: str) -> list[Sample] | None:
    """One progress record as a sample for each GPU, or None if it is anything else."""
    entries = _entries(record, record.find("proc'd")) if "proc'd" in record else None
    return [entry[3] for entry in entries] if entries else None


def _entries(text: str, at: int, percent: float = 0) -> list[Entry] | None:
    end = text.find("proc'd", at + 1, at + _MAX_RECORD)
    record = _RECORD.match("".join(text[at : end if end > 0 else at + _MAX_RECORD].split()))
    if not record:
        return None
    work, errors = _EACH_WORK.findall(record["work"]), _EACH_ERRORS.findall(record["errors"])
    if len(work) != len(errors):
        return None
    temperatures = _EACH_TEMPERATURE.findall(record["temps"])
    if len(temperatures) != len(work):
        temperatures = [""] * len(work)
    if printed := _PERCENT.search(text[max(at - 24, 0) : at]):
        percent = float(printed[1])
    return [
        (int(done), int(wrong), alarm, _sample(percent, speed, heat))
        for (done, speed), (wrong, alarm), heat in zip(work, errors, temperatures, strict=True)
    ]


def _sample(percent: float, speed: str, heat: str) -> Sample:
    return Sample(
        percent=percent, gflops=float(speed) if speed.isdigit() else None, temperature_c=int(heat) if heat else None
    )


def read(passage: Passage, listings: list[Listing]) -> values.Found:
    """Takes the listings that head a burn out of `listings`."""
    text = passage.text
    if not _SIGN.search(text) and not (re.search(r"gpu[_-]burn(?!\S)", passage.command) and listings):
        return []
    runs = [_Run(0, opened="burn" in passage.command and not re.search(r"\b(?:tail|grep|cat)\b", passage.command))]
    waiting = listings[::-1]
    for token in _TOKEN.finditer(text):
        run, kind = runs[-1], token.lastgroup
        heading = None
        while waiting and waiting[-1].start < token.start():
            heading = waiting.pop()
        entries = _entries(text, token.start(), run.percent) if kind == "record" else None
        over = run.tested is not None and kind in ("record", "tested")
        again = entries and entries[0][3].percent < run.percent - 5
        if over or again or (heading and (run.columns or run.tested is not None)):
            run = _Run(heading.start if heading else token.start())
            runs.append(run)
            values.limit(len(runs), values.MAX_PARTS, "outputs")
        if heading:
            run.listing, run.opened = heading, True
        _take(run, token, entries)
    if waiting and not (runs[-1].listing or runs[-1].columns or runs[-1].marks):
        runs[-1].listing = waiting[-1]
    taken = {id(run.listing) for run in runs}
    listings[:] = [listing for listing in listings if id(listing) not in taken]
    ends = [*(run.start for run in runs[1:]), len(text)]
    return [
        (run.listing.start if run.listing else run.start, _reading(run, text[run.start : end]))
        for run, end in zip(runs, ends, strict=True)
    ]


def _take(run: _Run, token: re.Match[str], entries: list[Entry] | None) -> None:
    match token.lastgroup:
        case "record":
            run.add(entries)
        case "summary":  # gpu-burn sets its counters back to 0 here
            for column in run.columns:
                column.errors, column.pending = column.errors + column.pending, 0
        case "tested":
            run.tested = int(token["tested"])
            values.limit(run.tested, values.MAX_GPUS, "GPUs")
        case "mark":
            run.marks.append((int(token["gpu"]), token["mark"]))
            values.limit(max(len(run.marks), run.marks[-1][0]), values.MAX_GPUS, "GPUs")
            run.alarms += token["mark"] == "FAULTY"
        case "seconds":
            run.seconds = int(token["seconds"])
            run.opened |= not run.columns
        case "memory":
            run.device = int(token["device"])
            run.memory[run.device] = int(token["memory"])
            run.opened |= not run.columns
        case "used" if run.device is not None:
            run.used[run.device] = int(token["used"])
        case "mode":
            run.mode = token["mode"]
        case "iterations":
            run.compares &= int(token["iterations"]) > 1
        case "error" if len(run.complaints) < 5 and token["error"].strip() not in run.complaints:
            run.complaints.append(token["error"].strip())


def _reading(run: _Run, text: str) -> Reading:
    reading = Reading(format="gpu-burn", vendor="nvidia", notes=[f"It reported: {line}" for line in run.complaints])
    gpus = {gpu.index: gpu for gpu in run.listing.gpus} if run.listing else {}
    marked = max((number + 1 for number, _ in run.marks), default=0)
    burned = max(len(run.columns), run.tested or 0, marked) or len(gpus) or len(run.memory)
    # With -i N the one GPU is called GPU 0 everywhere but in its "Initialized" line.
    numbers = list(run.memory) if burned == 1 == len(run.memory) else list(range(burned))
    finished = [number for number, _ in run.marks] == list(range(run.tested or -1)) and burned == run.tested
    damaged = run.damaged or len(_ALARM.findall(text)) > run.alarms or len(run.columns) not in (0, burned)
    if not run.opened:
        values.mark_cut(reading, "The start of the log is missing.")
    if not finished and not any("No clients" in line for line in run.complaints):
        values.mark_cut(reading, "The log ends without a verdict for every GPU.")
    if damaged:
        values.mark_cut(reading, "Part of the log is cut short or damaged.")
    if values.GAP.search(text) or (finished and 0 < run.percent < 90):
        values.mark_cut(reading, "Parts of the log have been left out.")
    if len({gpu.model for gpu in gpus.values()}) > 1:
        reading.notes.append("The GPUs differ, so gpu-burn may number them otherwise than the list at its top.")
    for position, number in enumerate(numbers):
        gpu = gpus.setdefault(number, Gpu(index=number))
        gpu.burn = _burn(run, position, finished=finished, damaged=damaged)
        gpu.burn.cuda_memory_mib, gpu.burn.used_memory_mib = run.memory.get(number), run.used.get(number)
    reading.gpus = sorted(gpus.values(), key=lambda gpu: gpu.index)
    return reading


def _could_not_start(run: _Run) -> bool:
    complaints = " ".join(run.complaints)
    return "Couldn't init" in complaints and tool_errors.could_not_run(complaints, worked="during" in complaints)


def _burn(run: _Run, position: int, *, finished: bool, damaged: bool) -> Burn:
    column = run.columns[position] if position < len(run.columns) else _Column()
    burn = Burn(verdict="incomplete", seconds=run.seconds)
    if run.mode:
        burn.tensor_cores, burn.doubles = "Tensor" in run.mode, "DOUBLES" in run.mode
    if column.series:
        speeds = [sample.gflops for sample in column.series if sample.gflops]
        burn.processed = column.processed
        burn.errors = column.errors + column.pending if column.countable and run.opened else None
        burn.gflops = median(speeds) if speeds else None
        burn.max_temperature_c = max((s.temperature_c for s in column.series if s.temperature_c), default=None)
        burn.series = column.series[:: -(len(column.series) // MAX_SAMPLES + 1)][::-1]
        burn.stalled_at = column.last_rise if column.stalled else None
    # A complaint names no GPU. It counts against all of them unless one has plainly stopped.
    explained = any(other.died or not other.processed for other in run.columns)
    if column.wrong or (not column.died and (position, "FAULTY") in run.marks):
        counted = f"{burn.errors:,} wrong result{'s' * (burn.errors != 1)}" if burn.errors else "wrong results"
        burn.verdict, burn.reason = "fail", f"The GPU computed {counted} under load."
    elif column.died and not column.processed and _could_not_start(run):
        burn.verdict, burn.could_not_run = "fail", True
        burn.reason = "gpu-burn could not start, so the GPU was not tested. Its log gives the cause."
    elif column.died:
        burn.verdict, burn.reason = "fail", "The process testing this GPU died. The cause can also be software."
    elif not column.processed:
        burn.reason = "The log shows no work done by this GPU, so an OK would mean nothing."
    elif not finished:
        burn.reason = "The log ends without a verdict for every GPU."
    elif damaged:
        burn.reason = "Part of the log is damaged, so it could hide errors."
    elif not run.compares:
        burn.reason = "gpu-burn had memory for only one result, so it compared nothing."
    elif run.complaints and not explained:
        burn.reason = "gpu-burn reported an error that names no GPU."
    else:
        burn.verdict = "pass"
    return burn
