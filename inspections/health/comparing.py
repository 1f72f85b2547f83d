"""A health check's result against the report that the customer was shown."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from common.verdicts import Verdict
from inspections.layout.display import figure, heading, values_of
from inspections.layout.released import keyed
from inspections.models import Report
from inspections.verdicts.checks.identity import RECOGNISED

_BAD = (Verdict.FAILED, Verdict.NEEDS_REVIEW)
_AT_AN_ADDRESS = ("xid-", "kernel-", "gpu-lost")  # a message that names no address also puts each GPU in doubt


@dataclass(frozen=True)
class Found:
    key: str  # the same for as long as the fault lasts, though its count may rise
    gpu: str
    verdict: str
    text: str


UNREADABLE = Found("unreadable", "", Verdict.NEEDS_REVIEW, "No GPU could be read, though an earlier check read them.")


def _uuid(gpu: dict[str, Any]) -> str:
    return (gpu["uuid"] or "").lower()


def _gpu_faults(gpu: dict[str, Any]) -> Iterator[tuple[str, Found]]:
    """Each with the key of the check that found it."""
    name = f"GPU {gpu['index']}" + (f" ({gpu['uuid']})" if gpu["uuid"] else "")
    said = [(each["key"].split("-", 2)[2], each["verdict"], each["reason"]) for each in gpu["checks"]]
    said += [(flag["key"], Verdict.NEEDS_REVIEW, flag["text"]) for flag in gpu["flags"] if flag["needs_review"]]
    for key, verdict, text in said:
        if verdict in _BAD:
            yield key, Found(f"{_uuid(gpu) or gpu['index']} {key} {verdict}", name, verdict, text)


def _faults(content: dict[str, Any], rented: Collection[str] = ()) -> list[Found]:
    """Once every rented GPU is found, any other GPU or address may be another team's, and is left out."""
    gpus, uuids = content["gpus"], {uuid.lower() for uuid in rented if uuid}
    own = [gpu for gpu in gpus if _uuid(gpu) in uuids and gpu["present"] and gpu["pci"]]
    all_found = 0 < len(own) == len(rented)
    faults = [fault for gpu in (own if all_found else gpus) for _, fault in _gpu_faults(gpu)]
    by_gpu = {key for gpu in gpus for key, _ in _gpu_faults(gpu)}
    repeated = by_gpu | {RECOGNISED} if by_gpu else set()
    return faults + [
        Found(f"{each['key']} {each['verdict']}", "", each["verdict"], each["reason"])
        for each in content["checks"]
        if each["verdict"] in _BAD
        and each["key"] not in repeated
        and not (all_found and each["key"].startswith(_AT_AN_ADDRESS))
    ]


def new_faults(result: dict[str, Any], report: Report | None, rented: Collection[str]) -> list[Found]:
    """`rented` has the UUIDs of the delivery's GPUs."""
    stated = set()
    if report:
        stated = {fault.key for fault in _faults(keyed(report.document))}
        stated |= {f"{each['key']} {each['verdict']}" for each in report.document["checks"]}
    return [fault for fault in _faults(result, rented) if fault.key not in stated]


def speeds_beside(result: dict[str, Any], report: Report | None) -> list[dict[str, Any]]:
    """Only a speed of the same GPU under the same test has a `reported` value and a `change`."""
    reported = {_uuid(gpu): gpu for gpu in (keyed(report.document)["gpus"] if report else ()) if gpu["uuid"]}
    rows = []
    for metric in result["legend"]["gpu_metrics"]:
        for gpu in result["gpus"]:
            key, then = metric["key"], reported.get(_uuid(gpu), {})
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
