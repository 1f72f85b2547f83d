"""Calls on a host's tunnel."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from remote.access import host_for
from remote.models import Tunnel
from remote.tunnels.actions import set_up_tunnel
from remote.tunnels.instructions import instructions_for


class NewTunnelSerializer(serializers.Serializer):
    jump_address = serializers.CharField(max_length=253)
    jump_port = serializers.IntegerField(min_value=1, max_value=65535, default=22)
    jump_login = serializers.CharField(max_length=64, help_text="The portal's login on the jump host.")
    jump_host_key = serializers.CharField(max_length=10_000, required=False, help_text="Unless another host has it.")
    login = serializers.CharField(max_length=32, default="tunnel", help_text="The tunnel's login on the jump host.")
    port = serializers.IntegerField(
        min_value=1024, max_value=65535, required=False, help_text="On the jump host. Unless given, a free one."
    )
    ssh_port = serializers.IntegerField(
        min_value=1, max_value=65535, required=False, help_text="On the machine. Unless given, the host's port so far."
    )
    public = serializers.BooleanField(default=True, help_text="Customers connect straight to `port`.")


class TunnelSerializer(serializers.Serializer):
    login = serializers.CharField()
    jump_login = serializers.CharField()
    unit = serializers.CharField(help_text="The systemd unit for the machine.")
    unit_path = serializers.CharField()
    known_hosts = serializers.CharField()
    authorized_keys_line = serializers.CharField(help_text="For `login` on the jump host.")
    portal_authorized_keys_line = serializers.CharField(help_text="For `jump_login` on the jump host.")
    sshd_config = serializers.CharField(help_text="For the end of the jump host's sshd_config.")


class TunnelWithCommandsSerializer(TunnelSerializer):
    install = serializers.CharField(
        allow_null=True, help_text="Commands for root on the machine, with the private key. Null in a replay."
    )


class HostTunnel(ApiView):
    shown_once = ("install",)

    @extend_schema(summary="Read a host's tunnel", responses=TunnelSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        tunnel = get_object_or_404(Tunnel, host=host_for(self.actor, pk))
        return self.one(TunnelSerializer, instructions_for(tunnel))

    @extend_schema(
        summary="Set up a host's tunnel", request=NewTunnelSerializer, responses={201: TunnelWithCommandsSerializer}
    )
    def post(self, request: Request, pk: UUID) -> Response:
        """Routes the host through the jump host, and makes a new key for the tunnel."""
        host = host_for(self.actor, pk, change=True)
        tunnel, commands = set_up_tunnel(actor=self.actor, host=host, **self.body(NewTunnelSerializer))
        return self.one(TunnelWithCommandsSerializer, {**vars(instructions_for(tunnel)), "install": commands}, 201)
