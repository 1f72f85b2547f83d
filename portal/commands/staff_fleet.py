"""`rackproof fleet`, `import-fleet`, `quarantine`, `release-gpus`, `retire` and `bring-back`."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from operator import itemgetter
from pathlib import Path
from typing import Any

from common.errors import BadInput
from common.text import counted
from portal.client.arguments import perform
from portal.client.connection import Portal
from portal.client.exits import Exit
from portal.client.files import read_file
from portal.client.naming import PAGE, add_gpus, add_unit, given, gpu_ids, named
from portal.client.output import Columns, one_line, say, tell, tell_list

_MAX_FILE_BYTES = 2**20


def fleet(parser: ArgumentParser, argv: list[str]) -> int:
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--gpus", action="store_true", help="a line for each GPU")
    shown.add_argument("--retired", action="store_true", help="the retired units instead")
    parser.add_argument("--search", dest="q", metavar="TEXT", help="in names, serial numbers and UUIDs")
    parser.add_argument("--state", choices=["available", "reserved", "rented", "reclaiming", "quarantined"])
    parser.add_argument("--verdict", choices=["passed", "needs_review", "not_checked", "failed", "not_inspected"])

    def act(portal: Portal, options: Namespace) -> int:
        query = given(options, "q", "state", "verdict") | {"limit": PAGE}
        if options.retired:
            if options.state or options.verdict:
                raise BadInput("invalid", "Retired units cannot be narrowed by --state or --verdict.")
            retired = list(portal.each("units/", retired=True, **query))
            return tell_list(options, retired, {"Unit": itemgetter("name"), "Id": itemgetter("id")})
        results: Columns = {"Verdict": _verdict, "Report": itemgetter("report")}
        if options.gpus:
            names = {"Unit": "unit_name", "GPU": "index", "UUID": "uuid", "State": "state"}
            columns = {heading: itemgetter(name) for heading, name in names.items()}
            return tell_list(options, list(portal.each("fleet/gpus/", **query)), {**columns, **results})
        columns = {"Unit": itemgetter("name"), "Model": itemgetter("gpu_model")}
        return tell_list(options, list(portal.each("fleet/units/", **query)), {**columns, "GPUs": _states, **results})

    return perform(parser, argv, act)


def import_fleet(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "It imports all rows or none, and exits 2 if any has an error."
    parser.add_argument("file", metavar="FILE", help="- is standard input")
    parser.add_argument("--preview", action="store_true", help="only check it")

    def act(portal: Portal, options: Namespace) -> int:
        file = Path(options.file).name, read_file(options.file, _MAX_FILE_BYTES)
        try:
            done = portal.upload(f"units/import/{'preview/' * options.preview}", *file)
        except BadInput as problem:
            errors: Any = problem.details.get("errors") if problem.code == "invalid_rows" else []
            for error in errors[1:]:  # its message has the first
                say(one_line(f"Row {error['row']}: {error['message']}"))
            raise
        faults = [f"Row {row['row']}: {error}" for row in done["rows"] for error in row["errors"]]
        ignored = [f"Ignored the column “{name}”." for name in done["ignored_columns"]]
        summary = f"{'It would import' if options.preview else 'Imported'} {done['summary']}."
        tell(options, done, *ignored, *(faults or [summary]))
        return Exit.BAD_INPUT if faults else Exit.OK

    return perform(parser, argv, act, writes=True)


def quarantine(parser: ArgumentParser, argv: list[str]) -> int:
    return _decide_gpus(parser, argv, "quarantine")


def release_gpus(parser: ArgumentParser, argv: list[str]) -> int:
    return _decide_gpus(parser, argv, "release")


def retire(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("--reason", help="goes on the record")
    return _change_service(parser, argv, "retire", "is retired", "reason")


def bring_back(parser: ArgumentParser, argv: list[str]) -> int:
    return _change_service(parser, argv, "bring-back", "is back in service")


def _decide_gpus(parser: ArgumentParser, argv: list[str], verb: str) -> int:
    add_unit(parser)
    add_gpus(parser, "all")
    parser.add_argument("--reason", required=True, help="goes on the record")

    def act(portal: Portal, options: Namespace) -> int:
        unit = named(portal, "unit", options.unit)
        chosen: dict[str, Any] = {"gpus": gpu_ids(unit["gpus"], options.gpus)} if options.gpus else {}
        unit = portal.post(f"units/{unit['id']}/{verb}/", reason=options.reason, **chosen)
        return tell(options, unit, f"{unit['name']} has {counted(len(unit['gpus']), 'GPU')}: {_states(unit)}.")

    return perform(parser, argv, act, writes=True)


def _change_service(parser: ArgumentParser, argv: list[str], verb: str, done: str, *fields: str) -> int:
    parser.add_argument("kind", choices=["unit", "host"])
    parser.add_argument("name", metavar="NAME", help="or its id")

    def act(portal: Portal, options: Namespace) -> int:
        found = named(portal, options.kind, options.name)
        changed = portal.post(f"{options.kind}s/{found['id']}/{verb}/", **given(options, *fields))
        return tell(options, changed, f"The {options.kind} {changed['name']} {done}.")

    return perform(parser, argv, act, writes=True)


def _states(unit: Any) -> str:
    return ", ".join(f"{count} {state}" for state, count in Counter(gpu["state"] for gpu in unit["gpus"]).items())


def _verdict(row: Any) -> str:
    return f"{row['verdict']}{' (simulated)' * row['simulated']}"
