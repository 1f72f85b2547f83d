"""Finding the unit, host, server or GPUs that staff name on the command line."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from typing import Any

from common.errors import BadInput
from common.text import listed
from portal.client.connection import Portal
from portal.client.exits import Declined

PAGE = 200
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def named(portal: Portal, kind: str, typed: str) -> Any:
    """A `unit` or a `host`, by id or whole name. One in service goes before a retired one of the same name."""
    if _ID.fullmatch(typed):
        return portal.get(f"{kind}s/{typed}/")
    for retired in (False, True):
        if found := _called(portal.each(f"{kind}s/", q=typed[:100], retired=retired, limit=PAGE), typed):
            return _only(found, kind, typed)
    return _only([], kind, typed)


def among(rows: Iterable[Any], kind: str, typed: str) -> Any:
    return _only(_called(rows, typed), kind, typed)


def _called(rows: Iterable[Any], typed: str) -> list[Any]:
    alike = [row for row in rows if typed.casefold() in (row["id"], row["name"].casefold())]
    return [row for row in alike if row["name"] == typed] or alike


def _only(found: list[Any], kind: str, typed: str) -> Any:
    if not found:
        raise Declined("not_found", f"No {kind} is named “{typed}”.")
    if found[1:]:
        ids = listed([row["id"] for row in found], 6)
        raise BadInput("ambiguous_name", f"More than one {kind} is named “{typed}”. Give its id: {ids}.")
    return found[0]


def add_unit(parser: ArgumentParser) -> None:
    parser.add_argument("unit", metavar="UNIT", help="its name or id")


def add_gpus(parser: ArgumentParser, otherwise: str) -> None:
    parser.add_argument("--gpus", type=_numbers, metavar="LIST", help=f"such as 0,2-3 (default: {otherwise})")


def gpu_ids(gpus: Iterable[Any], numbers: list[int]) -> list[str]:
    ids = {gpu["index"]: gpu["id"] for gpu in gpus}
    if unknown := [str(number) for number in numbers if number not in ids]:
        raise BadInput("unknown_gpu", f"There is no GPU {listed(unknown, 6)} to choose here.")
    return [ids[number] for number in numbers]


def given(options: Namespace, *names: str) -> dict[str, Any]:
    """Those of these options that were typed, so that the portal's own defaults hold for the rest."""
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def _numbers(typed: str) -> list[int]:
    spans = [re.fullmatch(r" *([0-9]{1,3})(?:-([0-9]{1,3}))? *", part) for part in typed.split(",")]
    ranges = [range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0) for span in spans]
    if not all(ranges):
        raise ArgumentTypeError("give GPU numbers such as 0,2-3")
    return sorted({number for each in ranges for number in each})
