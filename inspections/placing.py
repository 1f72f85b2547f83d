"""Which server of a unit an imported output is from. Where nothing tells for certain, the person is asked."""

import re
from collections.abc import Iterable, Sequence

from common.errors import BadInput, Refused
from common.text import decode, listed, printable
from inspections import readers
from inspections.observations import Reading
from inspections.readers.merging import usable_uuid
from orders.models import Server, Unit

Output = tuple[str, bytes, list[Reading]]  # a path, its content, and what it says

# A log server, or pdsh, puts each machine's name ahead of its lines.
_SPEAKER = re.compile(
    r"^(?:[^\n]{0,40}?\d\d:\d\d:\d\d[\d.+:Z-]{0,16} (\S{1,253}) kernel: |([\w.-]{1,253}): (?=\[|NVRM: ))"
    r"[^\n]{0,60}?(?:NVRM:|Xid|amdgpu)",
    re.MULTILINE,
)


class Placer:
    def __init__(self, unit: Unit) -> None:
        self.unit, self.servers = unit, list(unit.servers.all())
        by_id = {server.pk: server for server in self.servers}
        recorded = unit.gpus.exclude(uuid="").values_list("uuid", "server")
        self._by_uuid = {usable_uuid(uuid): by_id[server] for uuid, server in recorded}
        self._by_name: dict[str, set[Server]] = {}
        for server in self.servers:
            address = server.host.address if server.host else ""
            for name in filter(None, (server.name, address, _short(address))):
                self._by_name.setdefault(name.lower(), set()).add(server)
        # Only where a host's name stands: in a prompt, in a system log's line, or after a word that announces one.
        # A bare number is in every date, and counts only as a folder's whole name.
        words = sorted((name for name in self._by_name if not name.isdigit()), key=len, reverse=True)
        names = "|".join(map(re.escape, words)) or "(?!)"
        before = r"@|\d\d:\d\d:\d\d[\d.+:Z-]* |\bssh |\bPid +\d+ on +|\bhost(?:name)?[:=] *|hostname\r?\n|^(?=\S+: )"
        self._in_text = re.compile(rf"(?:{before})({names})(?![\w-]|\.\d)", re.IGNORECASE | re.MULTILINE)
        self._in_path = re.compile(rf"(?<![^\W_])({names})(?![^\W_]|-\d)", re.IGNORECASE)

    def named(self, choice: str) -> Server | None:
        """The person's choice, by id or name."""
        found = [server for server in self.servers if choice.lower() in (str(server.pk), str(server).lower())]
        if choice and not found:
            raise BadInput("unknown_server", f"{self.unit} has no server “{printable(choice)}”.")
        return found[0] if found else None

    def called(self, hosts: Iterable[str]) -> set[Server]:
        """The servers that go by these names, with or without a domain. One address can serve many, and names none."""
        same = [self._by_name.get(host.lower()) or self._by_name.get(_short(host), set()) for host in hosts]
        return {server for servers in same if len(servers) == 1 for server in servers}

    def place(self, outputs: Sequence[Output], choice: Server | None) -> list[Server | None]:
        """None in a unit of one server, and for a test between servers."""
        if len(self.servers) == 1:
            return [None] * len(outputs)
        return [self._place(output, choice or self._folder_of(output[0])) for output in outputs]

    def _folder_of(self, path: str) -> Server | None:
        folders = path.lower().split("/")[:-1]
        found = {server for folder in folders for server in self._by_name.get(folder, ())}
        found = found or {server for server in self.servers if server.serial and server.serial.lower() in folders}
        return found.pop() if len(found) == 1 else None

    def _place(self, output: Output, choice: Server | None) -> Server | None:
        path, data, readings = output
        uuids = [each.uuid for reading in readings for each in (*reading.gpus, *(reading.xids or ()))]
        by_uuid = {self._by_uuid[key] for key in map(usable_uuid, uuids) if key and key in self._by_uuid}
        text, name = decode(data), printable(path)[:200]
        in_text = self.called(set(self._in_text.findall(text)))
        # A prompt may be of another machine than those that nccl-tests lists.
        pair = len(by_uuid | in_text) > 1 and all(each.format == "ib-write-bw" for each in readings)
        if pair or (
            any(each.hosts for each in readings) and all(each.format in readers.BETWEEN_SERVERS for each in readings)
        ):
            return None
        self._refuse_others_lines(name, text, choice)
        if len(by_uuid) > 1:
            message = f"{name} has GPUs of {_names(by_uuid)}. Import each server's output by itself."
            raise Refused("several_servers", message)
        if choice and by_uuid - {choice}:
            message = f"{name} is given for {choice}, but lists a GPU that is on record in {_names(by_uuid)}."
            raise Refused("gpu_listed_twice", message)
        if choice:
            return choice
        # A prompt may be that of the server from which someone logged in to this one, so a UUID goes first.
        found = (by_uuid if len(in_text) < 2 else set()) or in_text | self.called(self._in_path.findall(path))
        if len(found) == 1:
            return found.pop()
        why = f"It names {_names(found)}" if found else "It has no recorded UUID and no server's name"
        raise Refused(
            "server_needed",
            f"Choose the server that {name} is from. {why}.",
            servers=[{"id": str(server.pk), "name": str(server)} for server in self.servers],
        )

    def _refuse_others_lines(self, name: str, text: str, choice: Server | None) -> None:
        """Servers have their GPUs at the same PCI addresses, so another's Xid would fail a sound one."""
        hosts = {logged or prefixed for logged, prefixed in _SPEAKER.findall(text)} - {"localhost", "kernel", "NVRM"}
        if len(speakers := sorted({_short(host) for host in hosts})) > 1:
            message = f"{name} has kernel lines of {printable(listed(speakers))}. Import each server's by themselves."
            raise Refused("several_servers", message)
        if choice and (other := self.called(hosts) - {choice}):
            raise Refused("several_servers", f"{name} is given for {choice}, but has kernel lines of {_names(other)}.")


def _short(host: str) -> str:
    return (host.partition(".")[0] if host[:1].isalpha() else host).lower()


def _names(servers: set[Server]) -> str:
    return listed(sorted(map(str, servers)))
