"""The options that the client's commands share, and the frame around each command."""

import math
import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from common.errors import BadInput, Problem
from common.text import decode
from portal.client import absent
from portal.client.connection import FIRST_PATIENCE, PATIENCE, Portal, segment
from portal.client.exits import Declined, exit_for
from portal.client.output import say, show_json

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_MAX_TOKEN_BYTES = 4096


def seconds(typed: str) -> float:
    """`90`, `90s`, `15m` or `2h`."""
    found = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?([smh]?)", typed.strip().lower())
    if not found or not math.isfinite(number := float(found[1])):
        raise ArgumentTypeError("give a time such as 90s, 15m or 2h")
    return number * {"m": 60, "h": 3600}.get(found[2], 1)


def run_id(typed: str) -> str:
    if not (found := re.fullmatch(rf"(?:\S*/runs/)?({_UUID})(?:[/#?]\S*)?", typed.strip().lower())):
        raise ArgumentTypeError("give a run's id, or the address of its page")
    return found[1]


def add_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=run_id, metavar="RUN", help="a run's id, or the address of its page")


def add_order(parser: ArgumentParser) -> None:
    order = os.environ.get("RACKPROOF_ORDER") or None
    parser.add_argument("--order", default=order, required=not order, help="its reference (default: $RACKPROOF_ORDER)")


def add_environment(parser: ArgumentParser) -> None:
    add_order(parser)
    parser.add_argument(
        "--environment",
        default=os.environ.get("RACKPROOF_ENVIRONMENT") or "default",
        metavar="NAME",
        help="default: $RACKPROOF_ENVIRONMENT, or `default`",
    )


def order_path(options: Namespace) -> str:
    return f"orders/{segment(options.order)}/"


def environment_path(options: Namespace) -> str:
    return f"{order_path(options)}environments/{segment(options.environment)}/"


def perform(
    parser: ArgumentParser,
    argv: list[str],
    act: Callable[[Portal, Namespace], int],
    *,
    writes: bool = False,
    needs_token: Callable[[Namespace], bool] = lambda options: True,
    first: Callable[[Namespace], None] = lambda options: None,
) -> int:
    """Parse, connect and act. A problem is told, and becomes its exit code."""
    options = _parse(parser, argv, writes)
    try:
        first(options)
        if not options.url:
            raise BadInput("no_url", "Set RACKPROOF_URL, or give --url, to the portal's address.")
        portal = Portal(
            options.url,
            _token(options) if needs_token(options) else "",
            retry_for=options.retry_for,
            key=options.idempotency_key if writes else "",
            allow_http=options.allow_http,
        )
        with closing(portal):
            return _explaining(portal, options, act)
    except Problem as problem:
        say(f"{parser.prog}: {problem.message}")
        if options.json:
            show_json({"error": {"code": problem.code, "detail": problem.message, **problem.details}})
        return exit_for(problem)


def _explaining(portal: Portal, options: Namespace, act: Callable[[Portal, Namespace], int]) -> int:
    try:
        return act(portal, options)
    except Declined as problem:
        if problem.details.get("status") == 404 and (message := absent.explained(portal, options)):
            raise Declined(problem.code, message, **problem.details) from None
        raise


def _parse(parser: ArgumentParser, argv: list[str], writes: bool) -> Namespace:
    parser.allow_abbrev = False  # an abbreviation in someone's script would forbid every later option like it
    parser.add_argument("--json", action="store_true", help="print the result, or the error, as JSON")
    group = parser.add_argument_group("the portal")
    group.add_argument("--url", default=os.environ.get("RACKPROOF_URL"), help="default: $RACKPROOF_URL")
    tokens = group.add_mutually_exclusive_group()
    tokens.add_argument("--token", help="default: $RACKPROOF_TOKEN, which other users of this machine cannot see")
    tokens.add_argument("--token-file", type=Path, metavar="FILE", help="a file that holds the token")
    group.add_argument("--allow-http", action="store_true", help="send the token to another machine without TLS")
    group.add_argument(
        "--retry-for",
        type=seconds,
        metavar="TIME",
        help=f"how long to keep trying a call (default: {PATIENCE}s, or {FIRST_PATIENCE}s until the first answer)",
    )
    if writes:
        group.add_argument(
            "--idempotency-key", default="", metavar="KEY", help="repeated with the same key, this command acts once"
        )
    options, unknown = parser.parse_known_args(argv)
    if unknown:  # argparse would repeat their values, and one may be the token
        names = [word.split("=")[0] for word in unknown if word.startswith("--")]
        parser.error(f"there is no option {', '.join(names)}" if names else "there are more arguments than it takes")
    return options


def _token(options: Namespace) -> str:
    token = os.environ.get("RACKPROOF_TOKEN", "") if options.token is None else options.token
    if options.token_file:
        try:
            with options.token_file.open("rb") as file:
                token = decode(file.read(_MAX_TOKEN_BYTES))
        except OSError as error:  # not named, in case the token itself was given
            raise BadInput("unreadable", f"The file of --token-file cannot be read: {error.strerror}.") from None
    if not token.strip():
        raise BadInput(
            "no_token", "Set RACKPROOF_TOKEN, or give --token-file. Make a token on the portal's token page."
        )
    return token.strip()
