"""Routing a host through a reverse tunnel."""

import re
from itertools import count

from django.db import transaction

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import BadInput, Refused
from remote import keys
from remote.actions import TUNNEL_END, edit_host, refuse_taken_tunnel_port, take_turn_at_addresses
from remote.models import Host, Tunnel
from remote.tunnels.instructions import install_commands

FIRST_PORT = 22001
_LOGIN = re.compile(r"[a-z_][a-z0-9_-]{0,31}")  # it goes unquoted into a unit file and sshd_config


@transaction.atomic
def set_up_tunnel(
    *,
    actor: User,
    host: Host,
    jump_address: str,
    jump_login: str,
    jump_port: int = 22,
    jump_host_key: str = "",
    login: str = "tunnel",
    port: int | None = None,
    ssh_port: int | None = None,
    public: bool = True,
) -> tuple[Tunnel, str]:
    """Gives the tunnel and the commands that install it. They hold its new private key, which is not kept."""
    require_staff(actor, StaffRole.OPERATIONS)
    host = Host.objects.select_for_update(no_key=True).get(pk=host.pk)
    take_turn_at_addresses()
    if not _LOGIN.fullmatch(login):
        raise BadInput("invalid_tunnel", "The tunnel's login must be a user name in lower case, such as tunnel.")
    if login in (jump_login.strip(), host.customer_jump_login):
        raise BadInput("invalid_tunnel", "The tunnel needs a login of its own on the jump host.")
    jump_address, old = jump_address.strip().strip("[]"), Tunnel.objects.filter(host=host).first()
    behind = Host.objects.filter(jump_address__iexact=jump_address, jump_port=jump_port, made_on=None)
    jump_host_key = _jump_host_key(
        jump_host_key, set(behind.filter(retired_at=None).values_list("jump_host_key", flat=True))
    )
    taken = set(behind.exclude(pk=host.pk).values_list("port", flat=True))
    port = port or (host.port if old else next(free for free in count(FIRST_PORT) if free not in taken))
    ssh_port = ssh_port or (old.ssh_port if old else host.port)
    route = {"jump_address": jump_address, "jump_port": jump_port, "jump_login": jump_login, "port": port}
    way_in = {"public_address": jump_address if public else "", "public_port": None}
    unmoved = old and (old.public, host.jump_address, host.port) == (public, jump_address, port)
    host = edit_host(actor=actor, host=host, address=TUNNEL_END, **route, **({} if unmoved else way_in))
    refuse_taken_tunnel_port(host)
    host.jump_host_key = jump_host_key
    host.save(update_fields=["jump_host_key"])
    private_key, public_key = keys.new_key_pair(f"rackproof-tunnel-{host.pk}")
    settings = {"login": login, "ssh_port": ssh_port, "public": public, "public_key": public_key}
    tunnel, _ = Tunnel.objects.update_or_create(host=host, defaults=settings)
    tunnel.host = host
    summary = f"Set up a tunnel to port {port} of {host.jump_address}, whose key is {keys.fingerprint(jump_host_key)}."
    add_history(actor, "host.tunnel_set_up", summary, subject=host.pk, fingerprint=keys.fingerprint(public_key))
    return tunnel, install_commands(tunnel, private_key)


def _jump_host_key(typed: str, pinned: set[str]) -> str:
    """A pinned key changes only when staff accept the new one, with a reason."""
    key, pinned = keys.read_host_key(typed), pinned - {""}
    if key and pinned and key not in pinned:
        message = "Another key is pinned for this jump host. Test a host behind it, and accept its new key there."
        raise Refused("jump_host_key_differs", message)
    if not key and len(pinned) != 1:
        raise BadInput("invalid_host_key", "Give the jump host's key, from its /etc/ssh/ssh_host_ed25519_key.pub.")
    return key or pinned.pop()
