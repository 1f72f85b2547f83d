"""The wording and figures that a report's page and PDF both derive from its document."""

from collections import Counter
from datetime import date, datetime
from typing import Any

from common.text import counted, gpus_numbered
from common.verdicts import Verdict
from inspections.reports.document import burn_time


def display(content: dict[str, Any]) -> dict[str, Any]:
    item, gpus = content["item"], content["gpus"]
    fastest = max((gpu["gflops"] or 0 for gpu in gpus), default=0)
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
    if content["issued_at"]:
        facts.append(("Issued", f"{_moment(content['issued_at'])} by {content['issued_by']}"))
    if earlier:
        facts.append(("Supersedes", f"{earlier['reference']} ({Verdict(earlier['verdict']).label.lower()})"))
    power = [("Power-on", ". ".join(filter(None, [content["power"]["label"], content["power"]["note"]])))]
    power.append(("Recognised", content["recognised"] or "No GPU was read"))
    if content["driver"]:
        power.append(("Driver", content["driver"]))
    for run in content["live_runs"]:
        burns = run["burn_seconds"] and offered["vendor"] != "amd"
        burn = f"burn set to {burn_time(run['burn_seconds'])}" if burns else "no burn"
        power.append(("Live inspection", f"{_moment(run['started_at'])}, {burn}, {run['state']}"))
    origins = Counter(row["origin"] for row in content["evidence"])
    kinds = {"live": "gathered live", "imported": "imported by staff"}
    if origins:
        power.append(("Evidence", ", ".join(f"{counted(n, 'file')} {kinds[kind]}" for kind, n in origins.items())))
    return {
        "subtitle": " · ".join(filter(None, [item["name"], made, hardware])),
        "summary": content["summary"] + (f" {_limits_note(content)}" if content["limits"] else ""),
        "facts": facts,
        "power": power,
        "gpus": [_gpu(gpu, fastest) for gpu in gpus],
        "measured": any(gpu["present"] for gpu in gpus),
        "untested": {
            "index": f"All {item['gpu_count']}",
            "verdict": Verdict.NOT_CHECKED.value,
            "reason": content["summary"],
            "cells": dict.fromkeys(("burn", "links", "ecc_corrected", "ecc_uncorrected"), "Not checked"),
        },
        "findings": _findings(content),
        "limits": [{"check": _scoped(row["check"], row["gpus"]), "reason": row["reason"]} for row in content["limits"]],
    }


def _limits_note(content: dict[str, Any]) -> str:
    return f"The report states {counted(len(content['limits']), 'limit')}."


def _gpu(gpu: dict[str, Any], fastest: float) -> dict[str, Any]:
    def pair(kind: str) -> str:
        counts = [gpu["ecc_counts"][f"{span}_{kind}"] for span in ("volatile", "aggregate")]
        return " / ".join("n/a" if count is None else f"{count:,}" for count in counts)

    return gpu | {
        "memory": f"{gpu['memory_mib']:,} MiB" if gpu["memory_mib"] else "n/a",
        "throughput": f"{gpu['gflops']:,.0f}" if gpu["gflops"] else "n/a",
        "share": round(100 * max(gpu["gflops"] or 0, 0) / fastest) if fastest > 0 else 0,
        "peak": "n/a" if gpu["max_temperature_c"] is None else f"{gpu['max_temperature_c']} °C",
        "corrected": pair("corrected"),
        "uncorrected": pair("uncorrected"),
    }


def _findings(content: dict[str, Any]) -> list[dict[str, str]]:
    """Faults and remarks in words, worst first. What several GPUs share is said once."""
    said: dict[tuple[str, str], list[int]] = {}
    for gpu in content["gpus"]:
        for finding in (gpu["identity"], gpu["burn"], gpu["links"], gpu["ecc"], *gpu["faults"]):
            if finding["verdict"] in (Verdict.FAILED, Verdict.NEEDS_REVIEW):
                said.setdefault((finding["verdict"], finding["reason"]), []).append(gpu["index"])
        for flag in gpu["flags"]:
            said.setdefault(("needs_review" if flag["needs_review"] else "note", flag["text"]), []).append(gpu["index"])
    rows = [
        {"about": check["name"], "verdict": check["verdict"], "text": check["reason"]}
        for check in content["checks"]
        if check["verdict"] in (Verdict.FAILED, Verdict.NEEDS_REVIEW)
    ]
    rows += [
        {"about": gpus_numbered(indexes), "verdict": verdict, "text": text} for (verdict, text), indexes in said.items()
    ]
    return sorted(rows, key=lambda row: ["failed", "needs_review", "note"].index(row["verdict"]))


def _scoped(check: str, indexes: list[int]) -> str:
    return f"{check} ({gpus_numbered(indexes)})" if indexes else check


def _day(day: date) -> str:
    return f"{day.day} {day:%B %Y}"


def _moment(text: str) -> str:
    moment = datetime.fromisoformat(text)
    return f"{_day(moment)}, {moment:%H:%M} UTC"
