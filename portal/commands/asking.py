"""`rackproof orders`, `runs` and `reference`: what a portal knows."""

from argparse import ArgumentParser, Namespace

from portal.client.arguments import add_environment, add_order, environment_path, order_path, perform
from portal.client.connection import Portal, segment
from portal.client.exits import Declined, Exit
from portal.client.output import moment, one_line, say, show, show_json, show_table

_PAGE = 200


def orders(parser: ArgumentParser, argv: list[str]) -> int:
    def act(portal: Portal, options: Namespace) -> int:
        found = list(portal.each("orders/", limit=_PAGE))
        if options.json:
            show_json(found)
        elif not found:
            say("There is no order yet.")
        else:
            rows = [
                [
                    order["reference"],
                    order["team_name"],
                    f"{order['gpu_count']} x {order['gpu_model']}{' (simulated)' * order['simulated']}",
                    *(order[name] for name in ("days", "payment", "provisioning")),
                    moment(order["ends_at"]),
                ]
                for order in found
            ]
            show_table(["Reference", "Team", "GPUs", "Days", "Payment", "Provisioning", "Ends"], rows)
        return Exit.OK

    return perform(parser, argv, act)


def runs(parser: ArgumentParser, argv: list[str]) -> int:
    add_environment(parser)

    def act(portal: Portal, options: Namespace) -> int:
        found = list(portal.each(f"{environment_path(options)}runs/", limit=_PAGE))
        if options.json:
            show_json(found)
        elif not found:
            say("There is no run yet.")
        else:
            rows = [
                [
                    f"{run['number']}{' (diagnostic)' * run['diagnostic']}{' (trial)' * run.get('trial', False)}",
                    *(run[name] for name in ("version", "verdict", "standing")),
                    moment(run["created_at"]),
                    run["id"],
                ]
                for run in found
            ]
            show_table(["Run", "Version", "Verdict", "Standing", "Started", "Id"], rows)
        return Exit.OK

    return perform(parser, argv, act)


def reference(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Prints the version's number. Exits 1 when the task has no reference, or its acceptance is stale."
    parser.add_argument("task", metavar="TASK", help="as it was named at adoption")
    add_order(parser)
    parser.add_argument("--at", metavar="WHEN", help="an ISO 8601 time, or a date for the end of that day in UTC")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--manifest", action="store_true", help="print the manifest's text instead")
    instead.add_argument("--path", action="store_true", help="print its working folder on the host instead")
    parser.add_argument("--allow-stale", action="store_true", help="exit 0 even if the host has changed since")

    def act(portal: Portal, options: Namespace) -> int:
        when = {} if options.at is None else {"at": options.at}
        found = portal.get(f"{order_path(options)}tasks/{segment(options.task)}/", **when)
        if options.manifest and found["switch"]:
            found["source"] = portal.get(f"manifests/{found['switch']['manifest']}/")["source"]
        if options.path and found["switch"] and not found.get("path"):
            raise Declined("no_path", "The reference's run did not record its working folder.")
        if options.json:
            show_json(found)
        elif options.path and found["switch"]:
            show(found["path"])
        elif found["switch"]:
            show(found["source"].removesuffix("\n") if options.manifest else str(found["reference_version"]))
        if not found["switch"]:
            say(f"“{one_line(found['task'])}” has no reference at {moment(found['at'])}.")
            return Exit.NOT_PASSED
        if found["stale"]:
            say(f"The acceptance of version {found['reference_version']} is stale. {found['stale']}")
        # What the reference was on a past date stays true whatever has become of the host.
        return Exit.NOT_PASSED if found["stale"] and not (options.allow_stale or when) else Exit.OK

    return perform(parser, argv, act)
