"""`rackproof review`, `accept-gap`, `accept`, `reject`, `adopt`, `decline`, `rollback`, and the naming of owners."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any

from common.text import listed
from portal.client.arguments import add_environment, add_order, add_run, environment_path, order_path, perform
from portal.client.connection import Portal, segment
from portal.client.exits import Exit
from portal.client.output import one_line, show, show_json, tell

Answer = dict[str, Any]


def review(parser: ArgumentParser, argv: list[str]) -> int:
    _add_check(parser)
    parser.add_argument("--verdict", required=True, choices=["passed", "failed"])
    return _decide(
        parser,
        argv,
        lambda options: f"{_check_path(options)}review/",
        lambda decision: f"Reviewed {decision['check']} as {decision['verdict']}.",
        "verdict",
    )


def accept_gap(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "A check that affects the service needs both its owner's signature and the switch owner's."
    _add_check(parser)
    return _decide(
        parser,
        argv,
        lambda options: f"{_check_path(options)}accept-gap/",
        lambda decision: f"Signed for the gap in {decision['check']}. Its verdict stays as it is.",
    )


def accept(parser: ArgumentParser, argv: list[str]) -> int:
    add_run(parser)
    parser.add_argument(
        "--baseline",
        action="store_true",
        help="for a first run: also pass your reviews of the values that had no reference to be compared with",
    )
    return _decide(
        parser,
        argv,
        lambda options: f"runs/{options.run}/accept{'-baseline' * options.baseline}/",
        lambda decision: f"Accepted run {decision['run']}.",
    )


def reject(parser: ArgumentParser, argv: list[str]) -> int:
    return _decide_run(parser, argv, "reject", "Rejected")


def decline(parser: ArgumentParser, argv: list[str]) -> int:
    return _decide_run(parser, argv, "decline", "Declined to adopt")


def adopt(parser: ArgumentParser, argv: list[str]) -> int:
    add_run(parser)
    parser.add_argument(
        "--task", dest="tasks", action="append", required=True, metavar="TASK", help="what it is for; repeatable"
    )
    parser.add_argument("--waive-rollback", metavar="REASON", help="why to go on without a passed rollback check")
    return _decide(parser, argv, lambda options: f"runs/{options.run}/adopt/", _switched, "tasks", "waive_rollback")


def rollback(parser: ArgumentParser, argv: list[str]) -> int:
    add_environment(parser)
    parser.add_argument("--from-version", type=int, metavar="N", help="refuse if the reference is another version")
    return _decide(parser, argv, lambda options: f"{environment_path(options)}rollback/", _switched, "from_version")


def reassign(parser: ArgumentParser, argv: list[str]) -> int:
    _add_check(parser)
    parser.add_argument("--email", dest="owner", required=True, metavar="ADDRESS", help="of its new owner")
    return _decide(
        parser,
        argv,
        lambda options: f"{_check_path(options)}reassign/",
        lambda decision: f"Reassigned {decision['check']}.",
        "owner",
    )


def assign_owner(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("role", choices=["acceptance", "switch"])
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--email", metavar="ADDRESS", help="of a member of the order's team")
    who.add_argument("--provider", action="store_true", help="leave switches to the provider's approvers")
    parser.add_argument("--reason", default="", help="goes on the record")
    add_order(parser)

    def act(portal: Portal, options: Namespace) -> int:
        named: Answer = {"user": None} if options.provider else {"email": options.email}
        order = portal.post(f"{order_path(options)}assign-owner/", role=options.role, reason=options.reason, **named)
        owner = order[f"{options.role}_owner"]
        name = owner["email"] if owner else "the provider"
        return tell(options, order, f"The {options.role} owner of {order['reference']} is {name}.")

    return perform(parser, argv, act, writes=True)


def _add_check(parser: ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("check", metavar="CHECK", help="its key, which `rackproof watch RUN` shows")


def _check_path(options: Namespace) -> str:
    return f"runs/{options.run}/checks/{segment(options.check)}/"


def _switched(switch: Answer) -> str:
    return f"Version {switch['version']} is now the reference for {listed(switch['tasks'])}."


def _decide_run(parser: ArgumentParser, argv: list[str], verb: str, done: str) -> int:
    add_run(parser)
    return _decide(
        parser, argv, lambda options: f"runs/{options.run}/{verb}/", lambda decision: f"{done} run {decision['run']}."
    )


def _decide(
    parser: ArgumentParser,
    argv: list[str],
    path: Callable[[Namespace], str],
    sentence: Callable[[Answer], str],
    *fields: str,
) -> int:
    """`fields` name the options that go into the body beside the reason."""
    parser.add_argument("--reason", required=True, help="goes on the record")

    def act(portal: Portal, options: Namespace) -> int:
        body = {name: value for name in ("reason", *fields) if (value := getattr(options, name)) is not None}
        answer = portal.post(path(options), **body)
        if options.json:
            show_json(answer)
        else:
            show(one_line(sentence(answer)))
        return Exit.OK

    return perform(parser, argv, act, writes=True)
