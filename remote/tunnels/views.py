"""The staff page that sets up a host's tunnel."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _

from accounts.roles import actor_of
from common.pages import form_page
from remote.access import host_for
from remote.forms import TunnelForm
from remote.models import Host, Tunnel
from remote.tunnels.actions import set_up_tunnel
from remote.tunnels.instructions import instructions_for


def set_up(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor = actor_of(request)
    host = host_for(actor, pk, change=True)
    made: list[tuple[Tunnel, str]] = []
    response = form_page(
        request,
        TunnelForm,
        lambda data: made.append(set_up_tunnel(actor=actor, host=host, **data)),
        title=_("A tunnel for %(host)s") % {"host": host},
        intro=_("The portal then reaches this host through the jump host. Each set-up makes a new key for the tunnel."),
        button=_("Set up the tunnel"),
        back=host.get_absolute_url(),
        initial=_likely(host),
    )
    if made:
        [(tunnel, commands)] = made
        shown = {"title": _("Install the tunnel"), "host": host, "tunnel": instructions_for(tunnel)}
        response = render(request, "remote/tunnel.html", shown | {"commands": commands}, status=201)
        add_never_cache_headers(response)
    return response


def _likely(host: Host) -> dict[str, Any]:
    """What it has, or else the jump host of the latest tunnel."""
    own = getattr(host, "tunnel", None)
    likely: dict[str, Any] = {"port": host.port, "ssh_port": own.ssh_port} if own else {"ssh_port": host.port}
    if like := own or Tunnel.objects.order_by("created_at").last():
        jump = ("jump_address", "jump_port", "jump_login", "jump_host_key")
        likely |= {"login": like.login, "public": like.public, **{name: getattr(like.host, name) for name in jump}}
    return likely
