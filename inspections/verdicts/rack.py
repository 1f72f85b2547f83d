"""Join the assessments of a unit's servers. Each was judged alone, since only there do numbers and addresses hold."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from common.text import counted, listed
from common.verdicts import Verdict, worst

Json = dict[str, Any]
_FILE = re.compile(r"evidence-\d+\.txt")


@dataclass(frozen=True, kw_only=True)
class Part:
    name: str
    serial: str
    indexes: dict[int, int]  # each GPU's index in the unit, by its number in the server
    examined: bool
    assessment: Json


def _server(part: Part) -> Json:
    facts = {name: part.assessment[name] for name in ("verdict", "recognised", "driver", "measurements")}
    # Something else of the unit may have failed.
    facts["summary"] = (
        part.assessment["summary"].removeprefix("No check failed. ") if part.examined else "Not examined."
    )
    return {"name": part.name, "serial": part.serial, "examined": part.examined, **facts}


def lone(part: Part) -> Json:
    gpus = [gpu | {"server": part.name, "number": gpu["index"]} for gpu in part.assessment["gpus"]]
    return part.assessment | {"gpus": gpus, "servers": [_server(part)]}


def joined(parts: Sequence[Part], between: Sequence[Json] = ()) -> Json:
    """In the shape of one assessment. `between` has the findings that are about several servers."""
    legend = _legend([part.assessment["legend"] for part in sorted(parts, key=lambda part: not part.examined)])
    spare = count(1 + max(index for part in parts for index in part.indexes.values()))
    gpus = [
        _placed(gpu, part, part.indexes[gpu["index"]] if gpu["index"] in part.indexes else next(spare), legend)
        for part in parts
        for gpu in part.assessment["gpus"]
    ]
    shared = [*_seen_twice(gpus), *between]
    findings = [*_findings(parts), *shared]
    legend["unit_checks"] = [each["key"] for each in findings if "server" not in each]
    servers = [_server(part) for part in parts]
    for server in servers:
        own = [each for each in (*shared, *gpus) if each.get("server") == server["name"]]
        if (verdict := worst([server["verdict"], *(each["verdict"] for each in own)])) != server["verdict"]:
            server.update(
                verdict=verdict.value, summary=next(each["reason"] for each in own if each["verdict"] == verdict)
            )
    verdict = worst([*(each["verdict"] for each in servers), *(each["verdict"] for each in shared if each["required"])])
    examined = [part.assessment for part in parts if part.examined]
    models = Counter(gpu["model"] or "unnamed GPU" for gpu in gpus if gpu["present"])
    return {
        "verdict": verdict.value,
        "summary": _summary(servers, shared, len(gpus)),
        "recognised": "; ".join(f"{n} × {model}" for model, n in models.items()),
        "driver": listed(sorted({each["driver"] for each in examined if each["driver"]})) or None,
        "link_name": parts[0].assessment["link_name"],
        "findings": findings,
        "gpus": gpus,
        "servers": servers,
        "limits": _limits(parts, gpus)
        + [
            {"check": one["name"], "reason": one["reason"], "gpus": []}
            for one in shared
            if one["verdict"] == "not_checked"
        ],
        "measurements": [],
        "legend": legend,
        "guide": list({row["term"]: row for each in examined for row in each["guide"]}.values()),
    }


def _legend(legends: list[Json]) -> Json:
    def union(name: str) -> list[Json]:
        found: dict[str, Json] = {}
        for each in (each for legend in legends for each in legend[name]):
            found.setdefault(each["key"], each)
        return list(found.values())

    return {name: union(name) for name in ("columns", "gpu_metrics", "unit_metrics")}


def _placed(gpu: Json, part: Part, index: int, legend: Json) -> Json:
    def rekeyed(check: Json) -> Json:
        return check | {"key": f"gpu-{index}-{check['key'].split('-', 2)[2]}"}

    cells = {cell["key"]: cell for cell in gpu["row"]}
    not_run = {"text": "Not run", "verdict": Verdict.NOT_CHECKED.value}
    return gpu | {
        "index": index,
        "server": part.name,
        "number": gpu["index"],
        "row": [cells.get(column["key"]) or {"key": column["key"], **not_run} for column in legend["columns"]],
        **{name: [rekeyed(check) for check in gpu[name]] for name in ("checks", "faults")},
        **{name: rekeyed(gpu[name]) for name in ("identity", "burn", "links", "ecc")},
    }


def _seen_twice(gpus: list[Json]) -> list[Json]:
    """Two hosts that lead to one machine would otherwise pass a server that nobody reached."""
    by_uuid = defaultdict(list)
    for gpu in (gpu for gpu in gpus if gpu["present"] and gpu["uuid"]):
        by_uuid[gpu["uuid"].lower()].append(gpu)
    reasons = []
    for same in (same for same in by_uuid.values() if len(same) > 1):
        reasons.append(f"{same[0]['uuid']} is listed in {listed([gpu['server'] for gpu in same])}.")
        for gpu in same:
            if gpu["verdict"] != Verdict.FAILED:
                gpu.update(verdict=Verdict.NOT_CHECKED.value, reason=f"{reasons[-1]} {gpu['reason']}".strip())
    finding = {
        "key": "listed-twice",
        "name": "One GPU in two servers",
        "expected": "",
        "observed": "",
        "required": True,
    }
    reason = " ".join([*reasons[:8], "The same machine may have been examined twice."])
    return [finding | {"verdict": Verdict.NOT_CHECKED.value, "reason": reason}] if reasons else []


def _findings(parts: Sequence[Part]) -> list[Json]:
    """What did not pass, for each server; and once, what passed on all."""
    every = [(part, each) for part in parts if part.examined for each in part.assessment["findings"]]
    passes = Counter(each["key"] for _, each in every if each["verdict"] == Verdict.PASSED)
    on_all = {each["key"]: each for _, each in every if passes[each["key"]] == len(parts)}
    return [
        *(each | {"observed": f"On each of {counted(len(parts), 'server')}."} for each in on_all.values()),
        *(
            each | {"key": f"{part.name}/{each['key']}", "name": f"{part.name}: {each['name']}", "server": part.name}
            for part, each in every
            if each["verdict"] != Verdict.PASSED
        ),
    ]


def _limits(parts: Sequence[Part], gpus: list[Json]) -> list[Json]:
    """What many servers share is said once, though each has it in a file of its own."""
    index_of = {(gpu["server"], gpu["number"]): gpu["index"] for gpu in gpus}
    limits: dict[tuple[str, str], Json] = {}
    not_examined: list[Json] = [{"check": "All checks", "reason": "The server was not examined.", "gpus": []}]
    for part in parts:
        for limit in part.assessment["limits"] if part.examined else not_examined:
            general = _FILE.sub("the server's output", limit["reason"])
            row = limits.setdefault((limit["check"], general), limit | {"gpus": [], "servers": []})
            if row["reason"] != limit["reason"]:
                row["reason"] = general[0].upper() + general[1:]
            row["servers"] += [part.name] * (part.name not in row["servers"])
            row["gpus"] += [index_of[part.name, number] for number in limit["gpus"]]
    return list(limits.values())


def _summary(servers: list[Json], shared: list[Json], gpu_count: int) -> str:
    groups = (
        ("failed", lambda server: server["verdict"] == Verdict.FAILED),
        ("should be looked at", lambda server: server["verdict"] == Verdict.NEEDS_REVIEW),
        ("could not be fully checked", lambda server: server["verdict"] == Verdict.NOT_CHECKED and server["examined"]),
        ("not examined", lambda server: not server["examined"]),
    )
    said = [
        f"{counted(len(names), 'server')} {words}: {listed(names, 5)}."
        for words, belongs in groups
        if (names := [server["name"] for server in servers if belongs(server)])
    ]
    passed = sum(server["verdict"] == Verdict.PASSED for server in servers)
    doubts = [
        f"{each['name']}: {each['reason']}"
        for each in shared
        if each["required"] and each["reason"] and "server" not in each
    ][:2]
    if said:
        return " ".join([*said, *[f"{passed} of {len(servers)} passed."] * bool(passed), *doubts])
    every = "Both servers" if len(servers) == 2 else f"All {len(servers)} servers"
    return " ".join([*doubts, f"{every} and their {gpu_count} GPUs passed{' by themselves' * bool(doubts)}."])
