"""The commands that qualify a manifest on a portal, from `rackproof push` to `rebuild`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from acceptance.steps.plan import step_names
from common.text import counted
from portal.client import absent, display, gate, junit, manifests, watching
from portal.client.arguments import add_environment, add_order, add_run, environment_path, order_path, perform, seconds
from portal.client.connection import Portal
from portal.client.exits import Exit, Unreachable
from portal.client.output import one_line, say, show, show_json

_MANIFEST = "a file in any encoding, or - for standard input"
_GATE = """Exits 0 only for a full run that passed and that the portal would accept, or for a trial that passed.
1: not passed. 2: bad input. 3: refused. 4: the portal is unreachable. 5: still running at --timeout."""


def push(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("manifest", metavar="MANIFEST", help=_MANIFEST)
    _add_target(parser)

    def act(portal: Portal, options: Namespace) -> int:
        version = _push(portal, options)
        if options.json:
            show_json(version)
        else:
            show(_pushed(version))
        return Exit.OK

    return perform(parser, argv, act, writes=True)


def start(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Prints the run's id. Exit 0 says only that it started: gate on `rackproof watch`."
    _add_starting(parser)

    def act(portal: Portal, options: Namespace) -> int:
        started = _start(portal, options)
        if options.json:
            show_json(started)
        else:
            show(started["id"])
        return Exit.OK

    return perform(parser, argv, act, writes=True)


def watch(parser: ArgumentParser, argv: list[str]) -> int:
    add_run(parser)
    _add_watching(parser)
    return perform(parser, argv, lambda portal, options: _watch(portal, options, options.run), first=_reserve)


def run(parser: ArgumentParser, argv: list[str]) -> int:
    _add_starting(parser)
    _add_watching(parser)

    def act(portal: Portal, options: Namespace) -> int:
        return _watch(portal, options, _start(portal, options)["id"])

    return perform(parser, argv, act, writes=True, first=_reserve)


def rebuild(parser: ArgumentParser, argv: list[str]) -> int:
    add_environment(parser)
    _add_watching(parser)

    def act(portal: Portal, options: Namespace) -> int:
        environment = environment_path(options)
        started = portal.post(f"{environment}rebuild/", once_for=f"{environment}runs/")
        say(f"Run {started['number']} is at {portal.url}/runs/{started['id']}/")
        return _watch(portal, options, started["id"])

    return perform(parser, argv, act, writes=True, first=_reserve)


def remove_builds(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Keeps those of references, of what a rollback would restore, and of runs that may be adopted next."
    add_order(parser)

    def act(portal: Portal, options: Namespace) -> int:
        asked = portal.post(f"{order_path(options)}remove-builds/")
        if options.json:
            show_json(asked)
        else:
            show(f"Removing {counted(asked['builds'], 'old build')}. The order's history will have the outcome.")
        return Exit.OK

    return perform(parser, argv, act, writes=True)


def cancel(parser: ArgumentParser, argv: list[str]) -> int:
    add_run(parser)

    def act(portal: Portal, options: Namespace) -> int:
        asked = portal.post(f"runs/{options.run}/cancel/")
        if options.json:
            show_json(asked)
        elif asked["state"] in gate.ENDED:
            show(f"Run {asked['number']} is {asked['state']}.")
        else:
            show(f"Asked to cancel run {asked['number']}. It ends when the host confirms.")
        return Exit.OK

    return perform(parser, argv, act, writes=True)


def _add_target(parser: ArgumentParser) -> None:
    add_environment(parser)
    parser.add_argument("--create-environment", action="store_true", help="add it to the order if it is not there")


def _push(portal: Portal, options: Namespace) -> dict[str, Any]:
    if options.create_environment and options.environment not in absent.environment_names(portal, options.order):
        portal.post(f"{order_path(options)}environments/", name=options.environment)
        say(f"Added the environment {options.environment}.")
    return manifests.push(portal, environment_path(options), options.manifest)


def _add_starting(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("manifest", nargs="?", metavar="MANIFEST", help=_MANIFEST)
    what.add_argument("--manifest-version", type=int, metavar="N", help="a version that is already stored")
    _add_target(parser)
    parser.add_argument(
        "--step",
        action="append",
        choices=step_names(),
        help="diagnose: run only this step and those it needs; repeatable",
    )
    parser.add_argument("--input", metavar="NAME", help="diagnose: cover only this input, such as 057")
    parser.add_argument(
        "--trial", action="store_true", help="for a change that may never be merged: judged, but never accepted"
    )


def _add_watching(parser: ArgumentParser) -> None:
    parser.epilog = _GATE
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write the run as JUnit XML")
    parser.add_argument("--timeout", type=seconds, metavar="TIME", help="stop watching, such as after 2h; 0 looks once")
    parser.add_argument("--quiet", action="store_true", help="show no progress or log")
    parser.add_argument(
        "--require-rollback-check", action="store_true", help="exit 1 too when the rollback check did not pass"
    )


def _reserve(options: Namespace) -> None:
    if options.junit:
        junit.reserve(options.junit)


def _pushed(version: dict[str, Any]) -> str:
    name = f"version {version['version']} of {version['environment']} ({one_line(version['application'])})"
    return f"Stored {name}." if version["created"] else f"Nothing has changed since {name}."


def _start(portal: Portal, options: Namespace) -> dict[str, Any]:
    if options.manifest is None:
        version = manifests.stored(portal, environment_path(options), options.manifest_version)
    else:
        version = _push(portal, options)
        say(_pushed(version))
    chosen = {"steps": options.step, "input": options.input, "trial": options.trial}
    selection = {name: value for name, value in chosen.items() if value}
    started = portal.post(f"manifests/{version['id']}/runs/", once_for=f"{environment_path(options)}runs/", **selection)
    say(f"Run {started['number']} is at {portal.url}/runs/{started['id']}/")
    return dict(started)


def _watch(portal: Portal, options: Namespace, run_id: str) -> int:
    goes_on = f"This did not stop the run. Use `rackproof watch {run_id}`, or `rackproof cancel {run_id}`."
    progress = display.Progress()
    try:
        seen = watching.watch(portal, run_id, progress, timeout=options.timeout, quiet=options.quiet)
    except KeyboardInterrupt:
        say(goes_on)
        raise
    except Unreachable as error:
        raise Unreachable(error.code, f"{error.message} {goes_on}", run=run_id) from None
    objections = gate.objections(seen)
    if options.require_rollback_check and gate.way_back_unproven(seen):
        objections.append("The rollback check did not pass.")
    if options.junit:
        junit.write(options.junit, seen)
    if options.json:
        show_json({**seen, "qualified": not objections, "objections": objections})
    else:
        title = f"Run {seen['number']} on version {seen['version']} of {seen['environment']}, order {seen['order']}"
        display.report(seen, progress, title, f"{portal.url}/runs/{run_id}/")
    if seen["state"] not in gate.ENDED:
        say(goes_on)
        return Exit.STILL_RUNNING
    return Exit.NOT_PASSED if objections else Exit.OK
