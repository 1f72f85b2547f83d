"""`rackproof hosts`, `add-host`, `test-host`, `enrolment`, `enrolled` and `tunnel`."""

from argparse import ArgumentParser, Namespace
from operator import itemgetter
from typing import Any

from common.errors import BadInput
from portal.client.arguments import perform
from portal.client.connection import Portal, segment
from portal.client.exits import Declined, Exit
from portal.client.naming import PAGE, among, given, named
from portal.client.output import Columns, moment, one_line, say, show, show_json, tell, tell_list

_JUMP = ("jump_address", "jump_port", "jump_login", "jump_host_key")


def hosts(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("--search", dest="q", metavar="TEXT", help="in names, addresses and logins")
    parser.add_argument("--state", choices=["unreachable", "untested", "working"])
    parser.add_argument("--retired", action="store_true", help="the retired ones instead")

    def act(portal: Portal, options: Namespace) -> int:
        found = list(portal.each("hosts/", limit=PAGE, **given(options, "q", "state", "retired")))
        columns: Columns = {"Host": itemgetter("name"), "Login": _login, "Last test": _tested, "Id": itemgetter("id")}
        return tell_list(options, sorted(found, key=itemgetter("name")), columns)

    return perform(parser, argv, act)


def add_host(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Prints the line for the login's ~/.ssh/authorized_keys."
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--address", required=True, help="with a jump host, as that sees it")
    parser.add_argument("--port", type=int)
    parser.add_argument("--login", required=True)
    parser.add_argument("--python", metavar="PATH")
    parser.add_argument("--host-key", metavar="KEY", help="otherwise the first test pins what it sees")
    _add_jump(parser)
    parser.add_argument("--public-address", metavar="ADDRESS", help="where customers connect, with no jump host")
    parser.add_argument("--public-port", type=int, metavar="PORT")
    parser.add_argument("--customer-jump-login", metavar="LOGIN")
    fields = ("name", "address", "port", "login", "python", "host_key", *_JUMP)

    def act(portal: Portal, options: Namespace) -> int:
        host = portal.post("hosts/", **given(options, *fields, "public_address", "public_port", "customer_jump_login"))
        return tell(options, host, host["public_key"])

    return perform(parser, argv, act, writes=True)


def check_host(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Exits 1 when the portal cannot log in and run its probe."
    _add_host(parser)

    def act(portal: Portal, options: Namespace) -> int:
        check = portal.post(f"hosts/{named(portal, 'host', options.host)['id']}/test-connection/")
        tell(options, check, check["message"], f"Pinned host key: {check['fingerprint'] or 'none'}")
        return Exit.OK if check["ok"] else Exit.NOT_PASSED

    return perform(parser, argv, act)


def enrolment(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Paste the command on each machine, then see `rackproof enrolled`."
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--hours", type=int, metavar="N", help="until the new command expires (default: 24)")
    what.add_argument("--list", action="store_true", help="list the commands instead")
    what.add_argument("--revoke", metavar="ID", help="revoke one instead")

    def act(portal: Portal, options: Namespace) -> int:
        if options.list:
            columns = {"Token": itemgetter("hint"), "State": itemgetter("state"), "Id": itemgetter("id")}
            found = list(portal.each("host-enrolments/", limit=PAGE))
            return tell_list(options, found, {**columns, "Expires": lambda row: moment(row["expires_at"])})
        if options.revoke is not None:
            return tell(options, portal.post(f"host-enrolments/{segment(options.revoke)}/revoke/"), "It is revoked.")
        made = portal.post("host-enrolments/", **given(options, "hours"))
        say(f"It works until {moment(made['expires_at'])}, or `rackproof enrolment --revoke {made['id']}`.")
        return tell(options, made, _shown_once(made["command"]))

    return perform(parser, argv, act, writes=True)


def enrolled(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Each machine says this of itself, so confirm only those that you know."
    parser.add_argument("--confirm", nargs="+", metavar="MACHINE", help="add these as hosts, by name or id")
    parser.add_argument("--address", help="of the one machine to confirm, in place of what it reported")
    parser.add_argument("--port", type=int, help="likewise")

    def act(portal: Portal, options: Namespace) -> int:
        changes = given(options, "address", "port")
        if changes and len(options.confirm or []) != 1:
            raise BadInput("invalid", "--address and --port go with --confirm and one machine.")
        waiting = sorted(portal.each("enrolled-hosts/", limit=PAGE), key=itemgetter("name"))
        if not options.confirm:
            names = {"Called from": "called_from", "Host key": "fingerprint", "Id": "id"}
            columns = {heading: itemgetter(name) for heading, name in names.items()}
            return tell_list(options, waiting, {"Machine": itemgetter("name"), "Login": _login, **columns})
        added = []
        for machine_id in dict.fromkeys([among(waiting, "machine", typed)["id"] for typed in options.confirm]):
            added.append(portal.post(f"enrolled-hosts/{machine_id}/confirm/", **changes))
            if not options.json:  # at once, since a later one may be refused
                show(one_line(f"Added the host {added[-1]['name']}: {_login(added[-1])}"))
        if options.json:
            show_json(added)
        return Exit.OK

    return perform(parser, argv, act, writes=True)


def tunnel(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "With any of these options it sets the tunnel up, with a new key that is shown once."
    _add_host(parser)
    _add_jump(parser)
    parser.add_argument("--login", help="the tunnel's on the jump host (default: tunnel)")
    parser.add_argument("--port", type=int, help="on the jump host (default: a free one)")
    parser.add_argument("--ssh-port", type=int, metavar="PORT", help="on the machine (default: the host's so far)")
    parser.add_argument(
        "--private", dest="public", action="store_false", default=None, help="open it only within the jump host"
    )

    def act(portal: Portal, options: Namespace) -> int:
        path = f"hosts/{named(portal, 'host', options.host)['id']}/tunnel/"
        asked = given(options, *_JUMP, "login", "port", "ssh_port", "public")
        told = portal.post(path, **asked) if asked else portal.get(path)
        on_machine = _shown_once(told["install"]) if asked else told["unit"]
        if options.json:
            return tell(options, told)
        parts = {
            "On the machine, as root" if asked else f"On the machine, {told['unit_path']}": on_machine,
            f"On the jump host, in authorized_keys of {told['login']}": told["authorized_keys_line"],
            f"On the jump host, in authorized_keys of {told['jump_login']}": told["portal_authorized_keys_line"],
            "On the jump host, once, at the end of sshd_config": told["sshd_config"],
        }
        show("\n\n".join(f"# {where}\n{text.strip()}" for where, text in parts.items()))
        return Exit.OK

    return perform(parser, argv, act, writes=True)


def _add_host(parser: ArgumentParser) -> None:
    parser.add_argument("host", metavar="HOST", help="its name or id")


def _add_jump(parser: ArgumentParser) -> None:
    parser.add_argument("--jump-address", metavar="ADDRESS")
    parser.add_argument("--jump-port", type=int, metavar="PORT")
    parser.add_argument("--jump-login", metavar="LOGIN", help="the portal's on the jump host")
    parser.add_argument("--jump-host-key", metavar="KEY")


def _shown_once(secret: str | None) -> str:
    if secret is None:
        raise Declined("shown_once", "An earlier try made it, and its secret is shown only once. Make another.")
    return secret


def _login(host: Any) -> str:
    return f"{host['login']}@{host['address']}:{host['port']}"


def _tested(host: Any) -> str:
    if host["offered_fingerprint"] or host["offered_jump_fingerprint"]:
        return "host_key_changed"
    return str(host["check_cause"] or "passed") if host["checked_at"] else "none"
