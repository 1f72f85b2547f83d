"""What to say when the portal has no such thing. It does not tell what is absent from what is another team's."""

import difflib
from argparse import Namespace
from collections.abc import Iterable

from common.errors import Problem
from common.text import listed
from portal.client import gate
from portal.client.connection import Portal, segment


def explained(portal: Portal, options: Namespace) -> str:
    """Which of the names on the command line is wrong, and what there is instead. Empty when that is not known."""
    given = vars(options)
    try:
        if "check" in given:
            return _no_check(portal.get(f"runs/{options.run}/"), options.check)
        if given.get("order") and "environment" in given:
            return _no_environment(portal, options)
    except Problem:
        return "" if "check" in given else f"You have no order {options.order}. `rackproof orders` lists yours."
    return ""


def environment_names(portal: Portal, order: str) -> list[str]:
    return [one["name"] for one in portal.each(f"orders/{segment(order)}/environments/")]


def _no_environment(portal: Portal, options: Namespace) -> str:
    names = environment_names(portal, options.order)
    if options.environment in names:
        return ""
    how = "add" if "create_environment" in options else "use `rackproof push` with"
    return (
        f"Order {options.order} has no environment `{options.environment}`, only {listed(names, 10)}."
        f"{_meant(options.environment, names)} To start a new one, {how} --create-environment."
    )


def _no_check(run: gate.Run, typed: str) -> str:
    checks = [*gate.required_checks(run), *run["loosened"]]
    named = [check["key"] for check in checks if check["name"].casefold() == typed.casefold()]
    meant = f" Did you mean `{named[0]}`?" if named else _meant(typed, (check["key"] for check in checks))
    held = [check["key"] for check in checks if check["resolution"] == "open"]
    return f"Run {run['number']} has no check `{typed}`.{meant} Open: {listed(held, 10) or 'none'}."


def _meant(typed: str, names: Iterable[str]) -> str:
    return "".join(f" Did you mean `{name}`?" for name in difflib.get_close_matches(typed.lower(), list(names), 1))
