"""Units and hosts from a spreadsheet. A preview is the import itself, rolled back, so the two cannot differ."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from django.db import transaction

from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import BadInput, Problem, TooLarge
from common.text import counted, listed
from orders.actions.units import add_server, add_unit
from orders.models import Offer, Unit
from orders.spreadsheets import Row, folded, intact, read_table, whole_number
from remote.actions import add_host
from remote.models import Host

UNIT_COLUMNS = {
    "unit": ("unit name", "name"),
    "offer": ("offer name",),
    "server": ("server name",),
    "kind": (),
    "manufacturer": (),
    "model": (),
    "serial": ("serial number", "serial no", "s/n"),
    "gpus": ("gpu count",),
    "gpu_uuids": ("gpu uuid", "uuids"),
    "gpu_serials": ("gpu serial",),
}
HOST_COLUMNS = {
    "address": ("ip", "ip address", "host address"),
    "port": ("ssh port",),
    "login": ("user", "user name"),
    "python": ("python path",),
    "host_key": (),
    "jump_address": (),
    "jump_port": (),
    "jump_login": (),
    "jump_host_key": (),
    "public_address": (),
    "public_port": (),
    "customer_jump_login": (),
}
COLUMNS = {**UNIT_COLUMNS, "host": (), "hostname": ("fqdn",), **HOST_COLUMNS}
MAX_GPUS_AT_ONCE = 4000
SAMPLE = """\
unit,offer,kind,manufacturer,model,serial,gpus,gpu_uuids,gpu_serials,host,address,port,login,server
server-01,{offer},server,Sample Systems,SS-8G,0042017,8,,,server-01 provider,192.0.2.11,22,inspect,
node-02,{offer},node,Sample Systems,SS-2G,0042018,2,\
GPU-00000000-0000-4000-8000-000000000001 GPU-00000000-0000-4000-8000-000000000002,0165001 0165002,,,,,
,,,,,,,,,server-01 customer,192.0.2.11,2201,team,
rack-03,{offer},rack,Sample Systems,SS-8G,0042019,8,,,,,,,u01
rack-03,{offer},rack,Sample Systems,SS-8G,0042020,8,,,,,,,u02
"""


@dataclass
class ImportedRow:
    row: int
    unit: str = ""
    server: str = ""
    offer: str = ""
    serial: str = ""
    gpus: list[dict[str, str]] = field(default_factory=list)
    host: str = ""
    connection: str = ""
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Import:
    rows: list[ImportedRow]
    ignored_columns: list[str]

    @property
    def faulty(self) -> list[ImportedRow]:
        return [row for row in self.rows if row.errors]

    @property
    def summary(self) -> str:
        units, hosts = (
            len({folded(row.unit) for row in self.rows if row.unit}),
            sum(bool(row.connection) for row in self.rows),
        )
        gpus = sum(len(row.gpus) for row in self.rows)
        return f"{counted(units, 'unit')} with {counted(gpus, 'GPU')}, and {counted(hosts, 'host')}"


def sample_file() -> str:
    name = Offer.objects.order_by("name").values_list("name", flat=True).first() or ""
    return SAMPLE.format(offer=name if re.fullmatch(r"\w[\w ×()+.-]*", name) else "Your offer")


@transaction.atomic
def preview_import(*, actor: User, source: str) -> Import:
    outcome = _import(actor, source)
    transaction.set_rollback(True)
    return outcome


@transaction.atomic
def import_fleet(*, actor: User, source: str) -> Import:
    """All rows or none."""
    outcome = _import(actor, source)
    if faulty := outcome.faulty:
        errors = [{"row": row.row, "message": message} for row in faulty for message in row.errors]
        first = f"Row {faulty[0].row}: {faulty[0].errors[0]}"
        message = f"Nothing was imported, because of errors in {counted(len(faulty), 'row')}. {first}"
        raise BadInput("invalid_rows", message, errors=errors)
    return outcome


def _import(actor: User, source: str) -> Import:
    require_staff(actor, StaffRole.OPERATIONS)
    table = read_table(source, COLUMNS)
    importer = _Importer(actor, table.rows)
    results = [ImportedRow(row.number, errors=[row.fault] if row.fault else []) for row in table.rows]
    steps: tuple[Callable[[Row, ImportedRow], None], ...] = (importer.add_host, importer.add_unit)
    for step in steps:  # hosts first, so that a unit can name one from a later row
        for row, result in zip(table.rows, results, strict=True):
            try:
                with transaction.atomic():
                    if not row.fault:
                        step(row, result)
            except TooLarge:
                raise
            except Problem as problem:
                result.errors.append(problem.message)
    return Import(results, table.ignored_columns)


def _by_name(rows: Any) -> dict[str, list[Any]]:
    found: dict[str, list[Any]] = {}
    for row in rows:
        found.setdefault(folded(row.name), []).append(row)
    return found


def _one(known: dict[str, list[Any]], name: str, what: str) -> Any:
    found = known.get(folded(name), [])
    if len(found) > 1:
        raise BadInput("invalid_cell", f"More than one {what} is named “{name}”. Rename one of them first.")
    if not found:
        there = f" There are: {listed([rows[0].name for rows in known.values()], 6)}." if known else ""
        raise BadInput("invalid_cell", f"No {what} is named “{name[:100]}”.{there}")
    return found[0]


class _Importer:
    def __init__(self, actor: User, rows: list[Row]) -> None:
        self.actor, self.gpu_count = actor, 0
        self.hosts = _by_name(Host.objects.in_service().order_by("name"))
        racks = {folded(row.cells.get("unit", "")) for row in rows if folded(row.cells.get("kind", "")) == "rack"}
        for row in rows:
            self._place_hostname(row.cells, racks)
        self.server_counts = Counter(folded(row.cells.get("unit", "")) for row in rows if "server" in row.cells)
        self.racks: dict[str, Unit] = {}
        self.offers = _by_name(Offer.objects.order_by("name"))
        self.units = set(_by_name(Unit.objects.all()))

    def _place_hostname(self, cells: dict[str, str], racks: set[str]) -> None:
        """It stands for each name that its row lacks: the unit's or server's, the host's, and the address."""
        if not (name := cells.pop("hostname", "")):
            return
        names_machine = False
        if cells.keys() & UNIT_COLUMNS.keys():
            column = "server" if "unit" in cells and folded(cells["unit"]) in racks else "unit"
            names_machine = column not in cells
            cells.setdefault(column, name)
        if "login" in cells:
            cells.setdefault("address", name)
        if not names_machine or "address" in cells or folded(name) in self.hosts:
            cells.setdefault("host", name)

    def _is_server(self, cells: dict[str, str]) -> bool:
        return "server" in cells and self.server_counts[folded(cells.get("unit", ""))] > 1

    def _machine(self, cells: dict[str, str]) -> str:
        return f"{cells.get('unit', '')} {cells['server']}".strip() if self._is_server(cells) else cells.get("unit", "")

    def add_host(self, row: Row, result: ImportedRow) -> None:
        cells = row.cells
        result.host = cells.get("host", "")
        fields: dict[str, Any] = {name: cells[name] for name in HOST_COLUMNS if name in cells}
        if not fields and cells.keys() & UNIT_COLUMNS.keys():
            return
        if not fields.keys() >= {"address", "login"}:
            raise BadInput("invalid_cell", "A host needs an address and a login; a unit needs a name and an offer.")
        for name in ("address", "jump_address", "public_address"):
            if re.fullmatch(r"[\d,]+|[\d.,]+E\+\d+", fields.get(name, "")):
                raise BadInput("invalid_cell", f"The address “{fields[name][:40]}” was turned into a number.")
        fields |= {name: whole_number(cells.get(name, "22"), name.replace("_", " ")) for name in ("port", "jump_port")}
        if "public_port" in cells:
            fields["public_port"] = whole_number(cells["public_port"], "public port")
        result.host = name = result.host or self._machine(cells) or f"{fields['login']}@{fields['address']}"
        if folded(name) in self.hosts:
            raise BadInput("invalid_cell", f"There is already a host named {name}.")
        host = add_host(actor=self.actor, name=name, **fields)
        self.hosts[folded(name)] = [host]
        result.connection = f"{host.login}@{host.address}:{host.port}"

    def add_unit(self, row: Row, result: ImportedRow) -> None:
        cells = row.cells
        if not cells.keys() & UNIT_COLUMNS.keys():
            return
        result.unit, result.offer = cells.get("unit", ""), cells.get("offer", "")
        result.server = cells["server"] if self._is_server(cells) else ""
        result.serial = intact(cells.get("serial", ""), "serial")
        if result.host and not result.errors and folded(result.host) not in self.hosts:
            message = f"No host is named “{result.host[:100]}”. To add it, give its address and a login."
            raise BadInput("invalid_cell", message)
        host = _one(self.hosts, result.host, "host") if result.host and not result.errors else None
        machine: dict[str, Any] = {"serial": result.serial, "gpus": _gpus(cells), "host": host}
        if result.server and (rack := self.racks.get(folded(result.unit))):
            if result.offer and _one(self.offers, result.offer, "offer") != rack.offer:
                raise BadInput("invalid_cell", f"An earlier row gives {rack} the offer “{rack.offer}”.")
            gpus = add_server(actor=self.actor, unit=rack, name=result.server, **machine).gpus.all()
        else:
            gpus = self._add_unit(cells, result, machine).gpus.all()
        result.gpus = [{"uuid": gpu.uuid, "serial": gpu.serial} for gpu in gpus]
        self.gpu_count += len(result.gpus)
        if self.gpu_count > MAX_GPUS_AT_ONCE:
            raise TooLarge("too_many_gpus", f"One file imports at most {MAX_GPUS_AT_ONCE:,} GPUs. Split it.")

    def _add_unit(self, cells: dict[str, str], result: ImportedRow, machine: dict[str, Any]) -> Unit:
        if not (result.unit and result.offer):
            raise BadInput("invalid_cell", "A unit needs a name and an offer.")
        if (key := folded(result.unit)) in self.units:
            raise BadInput("invalid_cell", f"There is already a unit named {result.unit}.")
        if not result.server:  # a rack's bad first row must not make its other rows read as duplicates
            self.units.add(key)
        offer = _one(self.offers, result.offer, "offer")
        result.offer, usual = offer.name, Unit.Kind.RACK if result.server else Unit.Kind.SERVER
        if (kind := folded(cells.get("kind", usual))) not in Unit.Kind.values:
            raise BadInput("invalid_cell", f"The kind “{kind[:40]}” is not server, node or rack.")
        if result.server:
            gpus = machine["gpus"] or max(1, offer.gpu_count // self.server_counts[key])
            machine = {"servers": [machine | {"name": result.server, "gpus": gpus}]}
        made: dict[str, Any] = {name: cells.get(name, "") for name in ("manufacturer", "model")}
        unit = add_unit(actor=self.actor, offer=offer, name=result.unit, kind=kind, **made, **machine)
        if result.server:
            self.racks[key] = unit
            self.units.add(key)
        return unit


def _gpus(cells: dict[str, str]) -> int | list[dict[str, str]] | None:
    count = whole_number(cells["gpus"], "number of GPUs") if "gpus" in cells else None
    for word in re.split(r"[;|\s]+", cells.get("gpu_serials", "")):  # before commas, which may be decimal ones
        intact(word.rstrip(","), "GPU serial")
    uuids, serials = (re.findall(r"[^,;|\s]+", cells.get(name, "")) for name in ("gpu_uuids", "gpu_serials"))
    for uuid in uuids:
        if not re.fullmatch(r"(GPU-)?[0-9a-f]{8}-[0-9a-f-]{8,}", uuid, re.IGNORECASE):
            raise BadInput("invalid_cell", f"“{uuid[:60]}” is not a GPU UUID.")
    told = {"GPU": count, "UUID": len(uuids) or None, "serial": len(serials) or None}
    if len(set(told.values()) - {None}) > 1:
        counts = listed([counted(number, noun) for noun, number in told.items() if number is not None])
        raise BadInput("invalid_cell", f"It gives {counts}, which must be as many.")
    pairs = zip_longest((uuid.lower().replace("gpu-", "GPU-") for uuid in uuids), serials, fillvalue="")
    return [{"uuid": uuid, "serial": intact(serial, "GPU serial")} for uuid, serial in pairs] or count
