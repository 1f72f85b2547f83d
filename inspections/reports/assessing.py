"""Judge a draft's evidence, server by server."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any, TypeVar, cast

from django.conf import settings
from django.core.cache import cache

from common.database import release_connection
from common.verdicts import Finding, Verdict
from inspections import readers, verdicts
from inspections.models import Evidence, Inspection, LiveRun
from inspections.placing import Placer
from inspections.reports import past
from inspections.verdicts import between_servers, rack
from inspections.verdicts.between_servers import Ending, GroupTest
from inspections.verdicts.checks import CHECKS
from orders.models import Gpu, Server, Unit
from orders.terms import Terms

Files = dict[str, Evidence]  # by the names that readers see
Found = TypeVar("Found")


def terms_of(unit: Unit) -> Terms:
    """An offer may rent out part of a unit; an inspection is of all of it."""
    return replace(unit.offer.terms, gpu_count=max(unit.offer.gpu_count, unit.gpus.count()))


def terms_of_server(server: Server) -> Terms:
    terms = terms_of(server.unit)
    return replace(terms, gpu_count=server.gpus.count()) if server.unit.servers.count() > 1 else terms


def is_simulated(inspection: Inspection) -> bool:
    return bool(inspection.simulated or settings.DEMO or inspection.unit.has_simulated_host)


def assess_draft(inspection: Inspection, terms: Terms, evidence: Files, *, fresh: bool) -> dict[str, Any]:
    """`fresh` reads all the evidence again rather than trusting a recent assessment."""
    unit = inspection.unit
    servers, simulated = list(unit.servers.all()), is_simulated(inspection)
    gpus: dict[Any, list[Gpu]] = defaultdict(list)
    files: dict[Any, Files] = defaultdict(dict)
    for gpu in unit.gpus.all():
        gpus[gpu.server_id].append(gpu)
    for name, row in evidence.items():
        files[row.server_id if len(servers) > 1 else servers[0].pk][name] = row

    def part(server: Server, own: Terms) -> rack.Part:
        known = [gpu.uuid for gpu in gpus[server.pk] if gpu.uuid]
        return rack.Part(
            name=server.name or unit.name,
            serial=server.serial,
            indexes={gpu.number: gpu.index for gpu in gpus[server.pk]},
            examined=bool(files[server.pk]),
            assessment=_assess(inspection, own, known, files[server.pk], simulated=simulated, fresh=fresh),
        )

    if len(servers) == 1:
        return rack.lone(part(servers[0], terms))
    parts = [part(server, replace(terms, gpu_count=len(gpus[server.pk]))) for server in servers]
    of_several = _remembered(_named(files[None]), lambda: _read(files[None]), fresh=fresh)
    shared = [*_too_few(terms, sum(map(len, gpus.values()))), *_between(terms, of_several)]
    return rack.joined(parts, [*shared, *_all_reduce(inspection, terms, servers, files[None], of_several)])


def group_tests(runs: Iterable[LiveRun], names: Mapping[str, str] | None = None) -> list[GroupTest]:
    """Each all-reduce, from its servers' parts. Servers go by id unless `names` are given."""
    endings: dict[tuple[Any, ...], list[Ending]] = {}
    for run in (run for run in runs if run.group_test):
        own = endings.setdefault((run.created_at, *run.group_test["servers"]), [])
        own += [Ending(**run.group_test["ending"])] if "ending" in run.group_test else []
    return [
        GroupTest(tuple(names[each] if names else each for each in servers), tuple(own))
        for (_, *servers), own in endings.items()
    ]


def _all_reduce(
    inspection: Inspection, terms: Terms, servers: list[Server], files: Files, imported: list[verdicts.Evidence]
) -> list[dict[str, Any]]:
    names, tests = {str(server.pk): str(server) for server in servers}, []
    if logs := [reading for each in imported for reading in each.readings if reading.format == "nccl-tests"]:
        placer = Placer(inspection.unit)
        tests = [between_servers.of_log(log, sorted(map(str, placer.called(log.hosts or ())))) for log in logs]
        tests.sort(key=lambda test: test.gbs is not None)  # a log may go on to other collectives
    live = group_tests(runs := [run for run in inspection.live_runs.all() if run.group_test], names)
    logged = [row.created_at for row in files.values() if "nccl-tests" in row.formats]
    imported_since = runs and logged and max(logged) > runs[-1].created_at
    tests = live + tests if imported_since else tests + live
    return [
        asdict(finding) | {"verdict": finding.verdict.value} | (_about(server, finding) if server else {})
        for server, finding in between_servers.judge(terms, list(names.values()), tests)
    ]


def _about(server: str, finding: Finding) -> dict[str, str]:
    return {"key": f"{server}/{finding.key}", "name": f"{server}: {finding.name}", "server": server}


def _finding(key: str, name: str, verdict: Verdict, reason: str) -> dict[str, Any]:
    said = {"key": key, "name": name, "verdict": verdict.value, "reason": reason}
    return said | {"expected": "", "observed": "", "required": True}


def _too_few(terms: Terms, count: int) -> list[dict[str, Any]]:
    reason = f"Its servers have {count} GPUs on record, and the offer is for {terms.gpu_count}."
    return [_finding("gpu-count", "Number of GPUs", Verdict.FAILED, reason)] if count < terms.gpu_count else []


def _between(terms: Terms, read: list[verdicts.Evidence]) -> list[dict[str, Any]]:
    """Of the files that belong to no one server, but for their all-reduces."""
    shared = [each for each in read if all(reading.format in readers.BETWEEN_SERVERS for reading in each.readings)]
    findings = [
        each | {"key": f"between/{each['key']}", "name": f"Between servers: {each['name']}"}
        for each in (
            verdicts.assess(replace(terms, network_ports=None), shared).as_json()["findings"] if shared else ()
        )
        if each["key"] not in ("recognised", "nccl")
    ]
    if len(shared) < len(read):
        reason = "Some output was added before the unit was divided into servers. Import it again, for its server."
        findings.append(_finding("unplaced", "Output not assigned to a server", Verdict.NOT_CHECKED, reason))
    return findings


def _read(files: Files) -> list[verdicts.Evidence]:
    if files:
        release_connection()
    return [
        verdicts.Evidence(
            name=name,
            readings=readers.read(row.read()),
            moment=row.moment,  # type: ignore[arg-type]
            pci_order=row.pci_order,
        )
        for name, row in files.items()
        if row.formats  # live output that no reader knew is kept, and its step states that limit
    ]


def _assess(
    inspection: Inspection, terms: Terms, known: list[str], files: Files, *, simulated: bool, fresh: bool
) -> dict[str, Any]:
    sampled = inspection.as_lot or not files

    def assess() -> dict[str, Any]:
        read = _read(files)
        gpus = [gpu for each in read for reading in each.readings for gpu in reading.gpus]
        seen, models = {gpu.uuid.lower() for gpu in gpus if gpu.uuid}, {gpu.model for gpu in gpus if gpu.model}
        return verdicts.assess(
            terms,
            read,
            known_uuids=known,
            reported_errors=past.errors(inspection, seen) if seen else {},
            earlier=past.speeds(inspection, seen, models, simulated=simulated) if gpus else (),
            sampled=sampled,
        ).as_json()

    draft = inspection.corrects_id or inspection.pk  # a correction is assessed before it is opened
    inputs = (draft, terms, known, _named(files), sampled, simulated, [check.key for check in CHECKS])
    return _remembered(inputs, assess, fresh=fresh)


def _named(files: Files) -> list[object]:
    return [(name, row.sha256, row.moment, row.pci_order) for name, row in files.items()]


def _remembered(inputs: object, work: Callable[[], Found], *, fresh: bool) -> Found:
    key = f"assessment:{hashlib.sha256(repr(inputs).encode()).hexdigest()}"
    if fresh or (found := cache.get(key)) is None:
        cache.set(key, found := work(), 600)
    return cast(Found, found)
