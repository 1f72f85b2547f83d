"""The GPU drivers' lines in dmesg, journalctl or syslog."""

import re

from inspections.observations import Reading, Xid, pci_address
from inspections.readers import driver_events, values
from inspections.readers.scrollback import Passage

MAX_EVENTS = 10_000

_ADDRESS = r"(?:PCI:)?([0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2}(?:\.\d)?)"
_XID_START = re.compile(r"Xid\s{0,9}\(")
_XID = re.compile(rf"Xid\s{{0,9}}\({_ADDRESS}[^()]{{0,40}}\):\s{{0,9}}(\d{{1,6}})[,\s]")
_GPU = re.compile(rf"GPU\s{{1,9}}at\s{{1,9}}{_ADDRESS}:\s{{1,9}}(GPU-[0-9a-fA-F-]{{36}})")
_OFF_BUS = re.compile(r"fallen\s{1,40}(?:NVRM: )?off\s{1,40}the\s{1,40}bus")
_DRIVER = re.compile(r"loading NVIDIA UNIX [^\n]{0,60}?\s(\d{3}\.\d{2,3}(?:\.\d\d)?)\s")
_CAUSE = re.compile(r"caused by previous Xid (\d{1,6})")
_ACTION = re.compile(r"action changed from .{0,60} to 0x\w{1,8} \(([\w ]{1,40})\)")
_FATAL = re.compile(r"(?<!non[- ])\bfatal\b", re.IGNORECASE)
_KERNEL_LINE = re.compile(
    r"^ {0,8}(?:(?:<\d>)?\[ {0,8}\d{1,10}\.\d{6}\] |\[\w{3} \w{3} [ \d]\d [\d:]{8} \d{4}\] |[^\n]{0,100}\bkernel: )",
    re.MULTILINE,
)
_AMDGPU = re.compile(rf"amdgpu {_ADDRESS}: ")
_OF_A_GPU = re.compile(r"NVRM:|Xid ?\(|amdgpu[ :]")
_COMMAND = re.compile(r"\b(?:dmesg|journalctl)\b")
_REFUSED = re.compile(r"not permitted|[Pp]ermission|not found|No journal files|not seeing messages|password|dmesg: ")
_ONE_SERVICE = re.compile(
    r"\bjournalctl\b[^|]{0,300}? "
    r"(?:-[a-z]{0,5}u|--unit|--user|(?:-t|--identifier)[ =](?!kernel)|_(?:SYSTEMD_UNIT|COMM|PID)=)"
)
_PRINTS_NO_LOG = re.compile(r"\bdmesg (?:-C|--clear)|(?<![2-])>(?!&)|\| ?wc\b")
_PART = re.compile(
    r"\b(?:tail|head)\b|grep (?:-\w+ ){0,3}-\w{0,4}v"
    r"|\b(?:dmesg|journalctl)\b[^|]{0,300}? "
    r"(?:-[a-z]{0,4}(?:[np]|l(?= [a-z]))|-[SUW]|--(?:lines|since|until|level|priority))"
)
_SEARCH = re.compile(r"grep\b| -g ")
_ANY_CASE = re.compile(r"grep (?:[^|]{0,100} )?(?:-\w{0,4}i|--ignore-case)| -g ")


def read(passage: Passage) -> values.Found:
    text, command = passage.text, passage.command[:1000]
    first = text.find("NVRM:")
    if first < 0 and (
        sign := _XID.search(text)
        or _AMDGPU.search(text)
        or (_KERNEL_LINE.search(text) if "]" in text or "kernel: " in text else None)
    ):
        first = sign.start()
    # `dmesg | grep Xid` rightly prints nothing on a sound machine, but a refusal to read the log proves nothing.
    if first < 0 and not (_prints_the_log(command) and not _REFUSED.search(text)):
        return []
    reading = Reading(format="kernel-log", vendor="nvidia" if "NVRM:" in text or "Xid" in text else None)
    _read_events(text, reading)
    sought = _vendors_sought(command)
    if sought and len(sought) == 1:
        reading.vendor = reading.vendor or sought[0]
    if not reading.xids and (sought == [] or _PART.search(command) or _ONE_SERVICE.search(command)):
        reading.xids = None
        reading.notes.append("The command shows only part of the log, which may leave Xids out.")
    if drivers := _DRIVER.findall(text):
        reading.driver = drivers[-1]
    lost = {xid.pci for xid in reading.xids or () if xid.code == 79}
    for message in _OFF_BUS.finditer(text):
        addresses = re.findall(_ADDRESS, text[max(message.start() - 250, 0) : message.start()])
        lost.add(pci_address(addresses[-1]) if addresses else None)
        values.limit(len(lost), values.MAX_GPUS, "GPUs")
    if lost:
        reading.error, reading.lost = "gpu-lost", sorted(filter(None, lost))
    elif "NVRM: API mismatch" in text:
        reading.error = "driver-mismatch"
    last = text[text.rfind("\n") + 1 :]
    if last.strip() and re.search(r"NVRM:?\s*(?:X|Xi|Xid)?\s*$", last[-40:]):
        values.mark_cut(reading, "The last line is cut short.")
    if _has_gap(text, command):
        values.mark_cut(reading, "Lines were left out of the log.")
    reading.driver_events = driver_events.read(text, "nvidia")
    found = [(max(first, 0), reading)]
    if amd := driver_events.read(text, "amd"):
        if reading.vendor == "nvidia" or reading.driver_events:  # each vendor's lines count only for its own GPUs
            theirs = Reading(format="kernel-log", vendor="amd", xids=[], driver_events=amd, cut=reading.cut)
            found.append((max(first, 0), theirs))
        else:
            reading.vendor, reading.driver_events = "amd", amd
    return found


def _has_gap(text: str, command: str) -> bool:
    """With no command the text may hold other outputs too, so only a gap beside a kernel line counts."""
    for gap in values.GAP.finditer(text):
        before = text[max(gap.start() - 1000, 0) : gap.start()].rstrip().rpartition("\n")[2]
        after = text[gap.end() : gap.end() + 1000].lstrip().partition("\n")[0]
        if _COMMAND.search(command) or any(_KERNEL_LINE.match(one) or _OF_A_GPU.search(one) for one in (before, after)):
            return True
    return False


def _prints_the_log(command: str) -> bool:
    return bool(_COMMAND.search(command)) and not _ONE_SERVICE.search(command) and not _PRINTS_NO_LOG.search(command)


def _vendors_sought(command: str) -> list[str] | None:
    """Whose errors a search of the log would find. None when there is no search."""
    if not _SEARCH.search(command):
        return None
    case = re.IGNORECASE if _ANY_CASE.search(command) else re.NOFLAG
    return [vendor for vendor, words in (("nvidia", "Xid|NVRM"), ("amd", "amdgpu")) if re.search(words, command, case)]


def _read_events(text: str, reading: Reading) -> None:
    uuids = {pci_address(address): uuid for address, uuid in _GPU.findall(text)}
    events: dict[tuple[bool, str | None, int], Xid] = {}
    for start in _XID_START.finditer(text):
        line = _XID.match(text, start.start())
        if not line:
            values.mark_cut(reading, "An Xid line is cut short or damaged.")
            continue
        message, _, rest = text[line.end() : line.end() + 500].partition("\n")
        following = rest.partition("\n")[0]
        if not _KERNEL_LINE.match(following) and not re.search("NVRM|Xid ?\\(", following):  # wrapped
            message = f"{message} {following}"
        message = " ".join(message.split())[:300]
        switch, pci, code = text[start.start() - 1 : start.start()] == "S", pci_address(line[1]), int(line[2])
        event = events.setdefault((switch, pci, code), Xid(code=code, pci=pci, uuid=uuids.get(pci), count=0))
        values.limit(len(events), MAX_EVENTS, "different Xids")
        event.count += 1
        event.message = event.message or message
        event.action = action[1] if (action := _ACTION.search(message)) else None
        event.fatal |= bool(_FATAL.search(message))
        if (cause := _CAUSE.search(message)) and int(cause[1]) not in event.caused_by and len(event.caused_by) < 20:
            event.caused_by.append(int(cause[1]))
    reading.xids = [event for (switch, _, _), event in events.items() if not switch]
    reading.switch_xids = [event for (switch, _, _), event in events.items() if switch] or None
