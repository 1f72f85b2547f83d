"""Calls on a team's SSH keys."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import team_for
from accounts.api.base import ApiView
from accounts.roles import require_member
from orders import actions
from orders.api.rentals import NewSshKeysSerializer, SshKeySerializer
from orders.models import TeamKey


class TeamKeySerializer(SshKeySerializer):
    class Meta:
        model = TeamKey
        fields = SshKeySerializer.Meta.fields


class AddedTeamKeysSerializer(serializers.Serializer):
    added = TeamKeySerializer(many=True)


class TeamKeys(ApiView):
    queryset = TeamKey.objects.none()

    @extend_schema(summary="A team's SSH keys", responses=TeamKeySerializer(many=True))
    def get(self, request: Request, team_id: UUID) -> Response:
        return self.page(TeamKeySerializer, team_for(self.actor, team_id).ssh_keys.select_related("added_by"))

    @extend_schema(
        summary="Add SSH keys to a team and its orders",
        request=NewSshKeysSerializer,
        responses={201: AddedTeamKeysSerializer},
    )
    def post(self, request: Request, team_id: UUID) -> Response:
        team = team_for(self.actor, team_id)
        require_member(self.actor, team.pk)
        added = actions.add_team_keys(actor=self.actor, team=team, **self.body(NewSshKeysSerializer))
        return self.one(AddedTeamKeysSerializer, {"added": added}, 201)


class OneTeamKey(ApiView):
    @extend_schema(summary="Remove an SSH key from a team and its orders", responses={204: None})
    def delete(self, request: Request, team_id: UUID, team_key_id: UUID) -> Response:
        key = get_object_or_404(team_for(self.actor, team_id).ssh_keys, pk=team_key_id)
        actions.remove_ssh_key(actor=self.actor, key=key)
        return Response(status=204)
