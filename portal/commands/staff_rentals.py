"""`rackproof confirm-payment`, `deliver`, `replace-host`, `end-rental`, `reclaims` and `reclaim`.

Each takes its order as an argument and never from the environment, where it may be left over from other work.
"""

from argparse import ArgumentParser, Namespace
from operator import itemgetter
from typing import Any

from common.errors import BadInput
from common.text import gpus_numbered, listed
from portal.client.arguments import order_path, perform
from portal.client.connection import Portal
from portal.client.exits import Declined
from portal.client.naming import PAGE, add_gpus, among, given, gpu_ids, named
from portal.client.output import moment, tell, tell_list


def confirm_payment(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "This is final."
    _add_order(parser)

    def act(portal: Portal, options: Namespace) -> int:
        order = portal.post(f"{order_path(options)}confirm-payment/")
        return tell(options, order, f"Confirmed {order['price']} {order['currency']} for {order['reference']}.")

    return perform(parser, argv, act, writes=True)


def deliver(parser: ArgumentParser, argv: list[str]) -> int:
    _add_order(parser)
    logins = parser.add_mutually_exclusive_group(required=True)
    logins.add_argument("--host", help="its name or id")
    logins.add_argument("--by-script", action="store_true", help="start its provisioning script, which delivers it")
    logins.add_argument(
        "--server", nargs=2, action="append", metavar=("SERVER", "HOST"), help="for each of a rack's; needs --unit"
    )
    _add_hardware(parser)

    def act(portal: Portal, options: Namespace) -> int:
        if options.by_script:
            if options.unit or options.gpus:
                raise BadInput("invalid_option", "--by-script takes the GPUs that the order has, or else free ones.")
            made = portal.post(f"{order_path(options)}prepare-by-script/")
            return tell(options, made, f"{options.order} is being prepared, and is delivered once it is checked.")
        body = _hardware(portal, options)
        if options.server:
            servers = _servers(portal, options)
            body["hosts"] = [
                {"server": among(servers, "server", server)["id"], "host": named(portal, "host", host)["id"]}
                for server, host in options.server
            ]
        else:
            body["host"] = named(portal, "host", options.host)["id"]
        return _tell_delivery(portal, options, portal.post(f"{order_path(options)}deliver/", **body))

    return perform(parser, argv, act, writes=True)


def replace_host(parser: ArgumentParser, argv: list[str]) -> int:
    _add_order(parser)
    parser.add_argument("--host", required=True, help="the new one's name or id")
    parser.add_argument("--server", help="of several, the one to replace; needs --unit")
    _add_hardware(parser)
    parser.add_argument("--quarantine", action="store_true", help="the GPUs that the order leaves")
    parser.add_argument("--reason", required=True, help="the customer sees it")

    def act(portal: Portal, options: Namespace) -> int:
        body = _hardware(portal, options) | given(options, "reason", "quarantine")
        if options.server:
            body["server"] = among(_servers(portal, options), "server", options.server)["id"]
        body["host"] = named(portal, "host", options.host)["id"]
        return _tell_delivery(portal, options, portal.post(f"{order_path(options)}replace-host/", **body))

    return perform(parser, argv, act, writes=True)


def end_rental(parser: ArgumentParser, argv: list[str]) -> int:
    _add_order(parser)
    parser.add_argument("--reason", help="the customer sees it")

    def act(portal: Portal, options: Namespace) -> int:
        order = portal.post(f"{order_path(options)}end/", **given(options, "reason"))
        return tell(options, order, f"The rental {order['reference']} has ended.")

    return perform(parser, argv, act, writes=True)


def reclaims(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("--state", choices=["open", "closed"], default="open", help="default: open")
    parser.add_argument("--search", dest="q", metavar="TEXT", help="in units, hosts, teams and references")

    def act(portal: Portal, options: Namespace) -> int:
        found = list(portal.each("reclaims/", limit=PAGE, **given(options, "state", "q")))
        names = {"Order": "order", "Unit": "unit_name", "Next": "next_step", "Id": "id"}
        columns = {heading: itemgetter(name) for heading, name in names.items()}
        return tell_list(options, found, {**columns, "Since": lambda row: moment(row["created_at"])})

    return perform(parser, argv, act)


def reclaim(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "These record what you did by hand. With none of them, it shows what is next."
    _add_order(parser)
    parser.add_argument("--id", help="which reclaim, when the order has several open")
    parser.add_argument("--revoked", nargs="?", const="", metavar="NOTE", help="the team's access is revoked")
    parser.add_argument("--wiped", metavar="HOW", help="its data is wiped")
    parser.add_argument("--clear", metavar="REASON", help="let GPUs go that could not be fully checked")
    add_gpus(parser, "all that --clear applies to")

    def act(portal: Portal, options: Namespace) -> int:
        found = _open_reclaim(portal, options)
        path, gpus = f"reclaims/{found['id']}/", [each["gpu"] for each in found["gpus"]]
        chosen: dict[str, Any] = {"gpus": gpu_ids(gpus, options.gpus)} if options.gpus else {}
        if options.revoked is not None:
            found = portal.post(f"{path}revoke-access/", note=options.revoked)
        if options.wiped is not None:
            found = portal.post(f"{path}record-wipe/", note=options.wiped)
        if options.clear is not None:
            found = portal.post(f"{path}clear-gpus/", reason=options.clear, **chosen)
        standing = "is reclaimed." if found["closed_at"] else f"is being reclaimed. Next: {found['next_step']}."
        return tell(options, found, f"{found['unit_name']} {standing}")

    return perform(parser, argv, act, writes=True)


def _open_reclaim(portal: Portal, options: Namespace) -> Any:
    rows = portal.each("reclaims/", order=options.order, state="open", limit=PAGE)
    if not (found := [row for row in rows if options.order.strip() and options.id in (None, row["id"])]):
        raise Declined("not_found", f"{options.order} has no open reclaim{' with that id' * bool(options.id)}.")
    if found[1:]:
        each = [f"{row['id']} ({gpus_numbered(one['gpu']['index'] for one in row['gpus'])})" for row in found]
        raise BadInput("ambiguous_name", f"{options.order} has several open reclaims. Give --id: {listed(each, 8)}.")
    return found[0]


def _add_order(parser: ArgumentParser) -> None:
    parser.add_argument("order", metavar="ORDER", help="its reference")


def _add_hardware(parser: ArgumentParser) -> None:
    parser.add_argument("--unit", help="its name or id")
    add_gpus(parser, "those that the order has, or with --unit and no --server all of that unit's")


def _hardware(portal: Portal, options: Namespace) -> dict[str, Any]:
    if not options.unit:
        if options.gpus or options.server:
            raise BadInput("unit_needed", "--gpus and --server need --unit.")
        return {}
    gpus = named(portal, "unit", options.unit)["gpus"]
    if options.gpus:
        return {"gpus": gpu_ids(gpus, options.gpus)}
    return {} if options.server else {"gpus": [gpu["id"] for gpu in gpus]}


def _servers(portal: Portal, options: Namespace) -> list[Any]:
    return list(portal.each(f"units/{named(portal, 'unit', options.unit)['id']}/servers/"))


def _tell_delivery(portal: Portal, options: Namespace, delivery: Any) -> int:
    commands = [] if options.json else [each["command"] for each in portal.get(order_path(options))["connections"]]
    return tell(options, delivery, f"{delivery['order']} is delivered on {delivery['unit_name']}.", *commands)
