"""`rackproof inspect-units`, `add-evidence`, `edit-draft`, `issue-report` and `report`."""

import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from common.errors import BadInput
from portal.client.arguments import perform, seconds
from portal.client.connection import Portal, segment
from portal.client.exits import Declined, Exit
from portal.client.files import read_file, save
from portal.client.gate import ENDED
from portal.client.naming import add_unit, given, named
from portal.client.output import one_line, say, tell

_MAX_FILE_BYTES = 32 * 2**20
_PARTS = ("chassis", "connectors", "fans", "labels", "damage")
_CONDITIONS = ("good", "worn", "defective", "not_checked")
_FILES = ("dsse.json", "json", "csv", "pdf")
_PAUSE = 2


def inspect_units(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = (
        "Exits 3 if a unit or server could not start. With --wait it exits 1 unless each inspection finished and its "
        "draft passes, which takes the visual condition too: record that first, with `rackproof edit-draft`."
    )
    parser.add_argument("units", nargs="+", metavar="UNIT", help="a name or id")
    parser.add_argument("--depth", choices=["quick", "standard", "long"], default="quick", help="default: quick")
    parser.add_argument("--burn-seconds", type=int, metavar="N", help="in place of the depth's; 0 only reads")
    parser.add_argument("--python", metavar="PATH", help="a Python with PyTorch on the hosts")
    parser.add_argument("--wait", action="store_true", help="until all have ended")
    parser.add_argument("--timeout", type=seconds, metavar="TIME", help="wait this long at most; they go on")

    def act(portal: Portal, options: Namespace) -> int:
        names = {unit["id"]: unit["name"] for unit in (named(portal, "unit", typed) for typed in options.units)}
        answer = portal.post(
            "live-inspections/", units=list(names), **given(options, "depth", "burn_seconds", "python")
        )
        for refusal in answer["refused"]:
            say(one_line(refusal["detail"]))
        refused = Exit.REFUSED if answer["refused"] else Exit.OK
        drafts = {run["unit"]: run["inspection"] for run in answer["started"]}
        if not options.wait and options.timeout is None:
            tell(options, answer, *(f"Started to inspect {names[unit]}." for unit in drafts))
            return refused
        runs = answer["started"] = _waited(portal, answer["started"], options.timeout)
        if any(run["state"] not in ENDED for run in runs):
            tell(options, answer, *(f"{names[run['unit']]}: {run['state']}. {run['trouble']}" for run in runs))
            return Exit.STILL_RUNNING
        documents = {unit: portal.get(f"inspections/{draft}/")["document"] for unit, draft in drafts.items()}
        answer["verdicts"] = {unit: document["verdict"] for unit, document in documents.items()}
        stopped = [
            f"{names[run['unit']]}: {run['state']}. {run['reason']}" for run in runs if run["state"] != "finished"
        ]
        tell(options, answer, *stopped, *(_result(names[unit], document) for unit, document in documents.items()))
        passed = not stopped and set(answer["verdicts"].values()) == {"passed"}
        return refused or (Exit.OK if passed else Exit.NOT_PASSED)

    return perform(parser, argv, act, writes=True)


def add_evidence(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "It opens a draft if the unit has none."
    add_unit(parser)
    parser.add_argument("files", nargs="+", metavar="FILE", help="tool output, or an archive; - is standard input")
    parser.add_argument("--server", metavar="NAME", help="in a rack, where the output does not tell")

    def act(portal: Portal, options: Namespace) -> int:
        files = [(Path(name).name, read_file(name, _MAX_FILE_BYTES)) for name in options.files]
        unit = named(portal, "unit", options.unit)
        path = _draft_path(portal, unit, opening=True)
        for name, content in files:
            portal.upload(f"{path}evidence/", name, content, **given(options, "server"))
            say(one_line(f"Imported {name}."))
        draft = portal.get(path)
        return tell(options, draft, _result(unit["name"], draft["document"]))

    return perform(parser, argv, act, writes=True)


def edit_draft(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = f"A STATE is one of {', '.join(_CONDITIONS)}. It opens a draft if the unit has none."
    add_unit(parser)
    for part in _PARTS:
        parser.add_argument(f"--{part}", type=_condition, metavar="STATE[:NOTE]")
    parser.add_argument("--other-parts", type=_condition, metavar="STATE", help="for each that is not named")
    parser.add_argument("--power", choices=["on", "fails", "unavailable", "not_tried"])
    parser.add_argument("--notes", metavar="TEXT", help="buyers read them")

    def act(portal: Portal, options: Namespace) -> int:
        condition = dict.fromkeys(_PARTS if options.other_parts else (), options.other_parts) | given(options, *_PARTS)
        if not (changes := given(options, "power", "notes") | ({"condition": condition} if condition else {})):
            raise BadInput("invalid", "Name something to record, such as --fans good.")
        unit = named(portal, "unit", options.unit)
        draft = portal.patch(_draft_path(portal, unit, opening=True), **changes)
        return tell(options, draft, _result(unit["name"], draft["document"]))

    return perform(parser, argv, act, writes=True)


def issue_report(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Exits 1 when the report did not pass. It is issued all the same."
    add_unit(parser)

    def act(portal: Portal, options: Namespace) -> int:
        path = _draft_path(portal, named(portal, "unit", options.unit), opening=False)
        return _tell_report(options, portal.post(f"{path}issue/"))

    return perform(parser, argv, act, writes=True)


def report(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Exits 1 when the report did not pass."
    add_unit(parser)
    parser.add_argument("--output", type=_report_file, metavar="FILE", help="ending in .pdf, .csv, .json or .dsse.json")

    def act(portal: Portal, options: Namespace) -> int:
        unit = named(portal, "unit", options.unit)
        if not (current := portal.get("reports/", unit=unit["id"], current=True)["results"]):
            raise Declined("no_report", f"{unit['name']} has no report.")
        path = f"reports/{segment(current[0]['reference'])}/"
        if options.output:
            file, kind = options.output
            save(file, portal.download(f"{path}files/report.{kind}", "text/csv" if kind == "csv" else "application/"))
        return _tell_report(options, portal.get(path))

    return perform(parser, argv, act)


def _waited(portal: Portal, runs: list[Any], timeout: float | None) -> list[Any]:
    """One at a time, so that a large fleet stays under the rate limit."""
    deadline, seen = time.monotonic() + (float("inf") if timeout is None else timeout), []
    for started in runs:
        while (run := portal.get(f"live-inspections/{started['id']}/"))["state"] not in ENDED:
            if (left := deadline - time.monotonic()) <= 0:
                break
            time.sleep(min(_PAUSE, left))
        seen.append(run)
    return seen


def _draft_path(portal: Portal, unit: Any, *, opening: bool) -> str:
    if drafts := portal.get("inspections/", unit=unit["id"], issued=False)["results"]:
        return f"inspections/{drafts[0]['id']}/"
    if not opening:
        raise Declined("no_draft", f"{unit['name']} has no draft report.")
    opened = portal.post(f"units/{unit['id']}/inspections/")
    return f"inspections/{opened['id']}/"


def _tell_report(options: Namespace, issued: Any) -> int:
    tell(options, issued, _result(issued["item"], issued["document"]), issued["url"])
    return Exit.OK if issued["verdict"] == "passed" else Exit.NOT_PASSED


def _result(name: str, document: Any) -> str:
    return f"{name}: {document['verdict']}{' (simulated)' * document['simulated']}. {document['summary']}"


def _condition(typed: str) -> dict[str, str]:
    state, _, note = typed.partition(":")
    if state not in _CONDITIONS:
        raise ArgumentTypeError(f"give one of {', '.join(_CONDITIONS)}, and any note after a colon")
    return {"state": state, "note": note.strip()}


def _report_file(typed: str) -> tuple[Path, str]:
    if not (kinds := [kind for kind in _FILES if typed.lower().endswith(f".{kind}")]):
        raise ArgumentTypeError("give a name that ends in .pdf, .csv, .json or .dsse.json")
    return Path(typed), kinds[0]
