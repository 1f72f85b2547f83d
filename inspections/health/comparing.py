"""A health check's result against the report that the customer was shown."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from common.verdicts import Verdict
from inspections.layout.display import figure, heading, values_of
from inspections.layout.released import keyed
from inspections.models import Report
from inspections.verdicts.checks.identity import RECOGNISED

_BAD = (Verdict.FAILED, Verdict.NEEDS_REVIEW)


@dataclass(frozen=True)
class Found:
    key: str  # the same for as long as the fault lasts, though its count may rise
    gpu: str
    verdict: str
    text: str


def _faults(content: dict[str, Any]) -> Iterator[Found]:
    for gpu in content["gpus"]:
        name = f"GPU {gpu['index']}" + (f" ({gpu['uuid']})" if gpu["uuid"] else "")
        said = [(each["key"].split("-", 2)[2], each["verdict"], each["reason"]) for each in gpu["checks"]]
        said += [(flag["key"], Verdict.NEEDS_REVIEW, flag["text"]) for flag in gpu["flags"] if flag["needs_review"]]
        for key, verdict, text in said:
            if verdict in _BAD:
                yield Found(f"{(gpu['uuid'] or str(gpu['index'])).lower()} {key} {verdict}", name, verdict, text)


def new_faults(result: dict[str, Any], report: Report | None) -> list[Found]:
    stated = {fault.key for fault in _faults(keyed(report.document))} if report else set()
    stated |= {f"{each['key']} {each['verdict']}" for each in (report.document["checks"] if report else ())}
    faults = list(_faults(result))
    of_gpus = {fault.key.split()[-2] for fault in faults} | ({RECOGNISED} if faults else set())
    faults += [
        Found(f"{each['key']} {each['verdict']}", "", each["verdict"], each["reason"])
        for each in result["checks"]
        if each["verdict"] in _BAD and each["key"] not in of_gpus
    ]
    return [fault for fault in faults if fault.key not in stated]


def speeds_beside(result: dict[str, Any], report: Report | None) -> list[dict[str, Any]]:
    """Only a speed of the same GPU under the same test has a `reported` value and a `change`."""
    reported = {(gpu["uuid"] or "").lower(): gpu for gpu in (keyed(report.document)["gpus"] if report else ())}
    rows = []
    for metric in result["legend"]["gpu_metrics"]:
        for gpu in result["gpus"]:
            key, then = metric["key"], reported.get((gpu["uuid"] or "unknown").lower(), {})
            now, method = values_of(gpu["measurements"]).get(key), gpu["methods"].get(key)
            if now is None or not method:
                continue
            same_test = then.get("methods", {}).get(key) == method
            before = values_of(then["measurements"]).get(key) if same_test else None
            rows.append(
                {
                    "gpu": gpu["index"],
                    "key": key,
                    "name": heading(metric),
                    "value": now,
                    "reported": before,
                    "change": now / before - 1 if before else None,
                    "shown": [
                        figure(before, metric["decimals"]),
                        figure(now, metric["decimals"]),
                        f"{round(100 * (now / before - 1)):+}%" if before else "",
                    ],
                }
            )
    return rows
