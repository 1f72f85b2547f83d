"""The wording and figures that a report's page and PDF both derive from its document."""

from collections import Counter
from datetime import date, datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from common.text import counted, gpus_numbered, listed
from common.verdicts import Verdict
from inspections.depths import burn_time
from inspections.layout import racks
from inspections.layout.released import keyed

DISCLAIMER = (
    "This report records what was observed on the date shown. It is not a warranty, a calibration certificate "
    "or a statement of conformity to a standard."
)
NOT_CHECKED = {
    "term": "Not checked",
    "text": "A check that could not be completed, or a counter that could not be read. It is never counted as a pass "
    "or as zero.",
}
HEADLINES = {
    Verdict.PASSED: "Passed",
    Verdict.NEEDS_REVIEW: "Needs review",
    Verdict.NOT_CHECKED: "Not fully checked",
    Verdict.FAILED: "Failed",
}


def display(content: dict[str, Any], server: str | None = None) -> dict[str, Any]:
    """With `server`, the results of that one alone."""
    whole = content = keyed(content)
    server = next((each["name"] for each in racks.servers_of(whole) if each["name"] == server), None)
    if server:
        content = racks.one_server(whole, server)
    rack = bool(racks.servers_of(content))
    rows = racks.exceptions(content) if rack else content["gpus"] or [_untested(content)]
    files = {row["file"] for row in content["evidence"] if row.get("server") == server}
    others = len(content["evidence"]) - len(files)
    item, gpus, columns = content["item"], content["gpus"], content["legend"]["columns"]
    made = " ".join(filter(None, [item["manufacturer"], item["model"]]))
    hardware = f"{item['gpu_count']} × {item['gpu_model']}"
    offered, earlier = content["offered"], content["supersedes"]
    links = f"{offered['links']} active {content['link_name']} links" if offered["links"] else "no GPU links"
    facts = [
        ("Reference", content["reference"]),
        ("Inspected on", _day(date.fromisoformat(content["inspected_on"]))),
        ("Item", f"{item['kind'].capitalize()} {item['name']}{', offered as a lot' if item['as_lot'] else ''}"),
        ("Manufacturer", item["manufacturer"] or "Not recorded"),
        ("Model", item["model"] or "Not recorded"),
        ("GPUs offered", f"{hardware}, each with {offered['memory_mib']:,} MiB and {links}"),
    ]
    if not content["power"]:  # no portal: nobody has described the item or looked at it
        facts = [facts[0], ("Judged on", facts[1][1]), ("Judged as", facts[-1][1])]
    if content["issued_at"]:
        facts.append(("Issued", f"{_moment(content['issued_at'])} by {content['issued_by']}"))
    if earlier:
        facts.append(("Supersedes", f"{earlier['reference']} ({Verdict(earlier['verdict']).label.lower()})"))
    state = content["power"]
    power = [("Power-on", ". ".join(filter(None, [state["label"], state["note"]])))] if state else []
    power.append(("Recognised", content["recognised"] or "No GPU was read"))
    if content["driver"]:
        power.append(("Driver", content["driver"]))
    for run in content["live_runs"]:
        if server and run["server"] != server:
            continue
        burns = run["burn_seconds"] and (offered["vendor"] != "amd" or "depth" in run)  # 1.0.0 had none for AMD
        burn = f"burn set to {burn_time(run['burn_seconds'])}" if burns else "no burn"
        power.append(("Live inspection", f"{_moment(run['started_at'])}, {burn}, {run['state']}"))
    power = list(dict.fromkeys(power))  # a rack's servers start together
    origins = Counter(row["origin"] for row in content["evidence"] if "origin" in row)
    kinds = {"live": "gathered live", "imported": "imported by staff"}
    if origins:
        power.append(("Evidence", ", ".join(f"{counted(n, 'file')} {kinds[kind]}" for kind, n in origins.items())))
    limits_note = f" The report states {counted(len(whole['limits']), 'limit')}." if whole["limits"] else ""
    return {
        "subtitle": " · ".join(filter(None, [item["name"], made, hardware])),
        "summary": content["summary"] + limits_note,
        "facts": facts,
        "power": power,
        "columns": [column["name"] for column in columns],
        "grid": racks.grid(whole),
        "server": server,
        "title": "GPUs that did not pass" if rack else f"Results per GPU{f' of {server}' if server else ''}",
        "rows": rows[: racks.MAX_EXCEPTIONS] if rack else rows,
        "short": not rack or len(rows) <= 8,
        "more_rows": f"And {more} more." if rack and (more := len(rows) - racks.MAX_EXCEPTIONS) > 0 else "",
        "measured": _tables(content) if not rack and any(gpu["present"] for gpu in gpus) else [],
        "ranges": _ranges(content) if rack else [],
        "files": sorted(files),
        "other_files": f"The servers' {counted(others, 'file')} are listed on the page of each, and in the JSON."
        * rack
        * bool(others),
        "unit": _about_the_unit(content),
        "findings": _findings(content),
        "limits": [{"check": _scoped(row, content), "reason": row["reason"]} for row in content["limits"]],
    }


def _untested(content: dict[str, Any]) -> dict[str, Any]:
    unchecked = {"text": Verdict.NOT_CHECKED.label, "verdict": Verdict.NOT_CHECKED.value}
    return {
        "index": f"All {content['item']['gpu_count']}",
        "verdict": Verdict.NOT_CHECKED.value,
        "reason": content["summary"],
        "row": [{"key": column["key"], **unchecked} for column in content["legend"]["columns"]],
        "measurements": [],
    }


def values_of(measurements: list[dict[str, Any]]) -> dict[str, float]:
    return {each["key"]: each["value"] for each in measurements}


def figure(value: float | None, decimals: int, unit: str = "") -> str:
    if value is None:
        return "n/a"
    return f"{value:{'.2g' if decimals == 1 and 0 < value < 1 else f',.{decimals}f'}} {unit}".strip()


def heading(metric: dict[str, Any]) -> str:
    return f"{metric['name']} ({metric['unit']})" if metric["unit"] else str(metric["name"])


def _tables(content: dict[str, Any]) -> list[dict[str, Any]]:
    """The first has all its columns; the others only what was measured."""
    held = {each["key"] for gpu in content["gpus"] for each in gpu["measurements"]}
    tables: dict[str, list[dict[str, Any]]] = {}
    for metric in content["legend"]["gpu_metrics"]:
        if not metric.get("table") or metric["key"] in held:
            tables.setdefault(metric.get("table") or "Measurements", []).append(metric)
    return [{"title": title, **_measured(content, metrics)} for title, metrics in tables.items()]


def _measured(content: dict[str, Any], metrics: list[dict[str, Any]]) -> dict[str, Any]:
    """A column for each metric. One that has parts shows those in its place."""
    values = [values_of(gpu["measurements"]) for gpu in content["gpus"]]
    headings, columns = [], []
    split: dict[str, list[str]] = {}
    for metric in (metric for metric in metrics if not metric["part_of"]):
        key, bar = metric["key"], metric["bar"]
        if parts := [part for part in metrics if part["part_of"] == key]:
            split.setdefault(" / ".join(part["name"] for part in parts), []).append(metric["name"])
        highest = max(each.get(key, 0) for each in values)
        unit = "" if bar or metric.get("table") else metric["unit"]
        headings.append(metric["name"] if unit else heading(metric))
        columns.append(
            [
                {
                    "text": " / ".join(figure(each.get(m["key"]), m["decimals"], unit) for m in parts or [metric]),
                    "bar": bar,
                    "share": round(100 * max(each.get(key, 0), 0) / highest) if highest > 0 else 0,
                }
                for each in values
            ]
        )
    rows = zip(content["gpus"], *columns, strict=True)
    notes = [f"{listed(names)}: {parts}." for parts, names in split.items()]
    methods = {gpu.get("methods", {}).get(metrics[0]["key"]) for gpu in content["gpus"]}
    notes += [f"{metrics[0]['name']}: {method}." for method in sorted(filter(None, methods))]
    return {
        "headings": headings,
        "rows": [{"index": gpu["index"], "figures": figures} for gpu, *figures in rows],
        "note": " ".join([*notes, "n/a: not measured."]),
    }


def _about_the_unit(content: dict[str, Any]) -> list[tuple[str, str]]:
    """What passed and what was measured. The rest is among the findings or the limits."""
    legend, values = content["legend"], values_of(content["measurements"])
    passed = [c for c in content["checks"] if c["key"] in legend["unit_checks"] and c["verdict"] == Verdict.PASSED]
    return [(check["name"], f"Passed. {check['observed']}") for check in passed] + [
        (metric["name"], figure(values[metric["key"]], metric["decimals"], metric["unit"]))
        for metric in legend["unit_metrics"]
        if metric["key"] in values
    ]


def _findings(content: dict[str, Any]) -> list[dict[str, str]]:
    """Faults and remarks in words, worst first. What several GPUs share is said once."""
    said: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for gpu in content["gpus"]:
        for finding in gpu["checks"]:
            if finding["verdict"] in (Verdict.FAILED, Verdict.NEEDS_REVIEW):
                said.setdefault((finding["verdict"], finding["reason"]), []).append(gpu)
        for flag in gpu["flags"]:
            said.setdefault(("needs_review" if flag["needs_review"] else "note", flag["text"]), []).append(gpu)

    def about(gpus: list[dict[str, Any]]) -> str:
        if not racks.servers_of(content):
            return gpus_numbered(gpu["index"] for gpu in gpus)
        by_server = groupby(gpus, itemgetter("server"))
        return listed([f"{name} {gpus_numbered(gpu['number'] for gpu in own)}" for name, own in by_server], 4)

    rows = [
        {"about": check["name"], "verdict": check["verdict"], "text": check["reason"]}
        for check in content["checks"]
        if check["verdict"] in (Verdict.FAILED, Verdict.NEEDS_REVIEW)
    ]
    rows += [{"about": about(gpus), "verdict": verdict, "text": text} for (verdict, text), gpus in said.items()]
    return sorted(rows, key=lambda row: ["failed", "needs_review", "note"].index(row["verdict"]))


def _scoped(limit: dict[str, Any], content: dict[str, Any]) -> str:
    if servers := limit.get("servers"):
        where = "every server" if len(servers) == len(content["servers"]) else listed(servers, 6)
    else:
        where = gpus_numbered(limit["gpus"]) if limit["gpus"] else ""
    return f"{limit['check']} ({where})" if where else str(limit["check"])


def _ranges(content: dict[str, Any]) -> list[list[str]]:
    """Each speed's lowest, median and highest in a rack, and where the lowest is."""
    values = [(values_of(gpu["measurements"]), gpu) for gpu in content["gpus"]]
    rows = []
    for metric in (m for m in content["legend"]["gpu_metrics"] if m["bar"] or m["table"]):
        if held := sorted(
            ((own[metric["key"]], gpu) for own, gpu in values if metric["key"] in own), key=itemgetter(0)
        ):
            figures = [figure(held[place][0], metric["decimals"]) for place in (0, len(held) // 2, -1)]
            rows.append([heading(metric), *figures, f"{held[0][1]['server']} · {held[0][1]['number']}"])
    return rows


def _day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def _moment(text: str) -> str:
    moment = datetime.fromisoformat(text)
    return f"{_day(moment)}, {moment:%H:%M} UTC"
