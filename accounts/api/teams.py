"""Calls on teams, their members and invitations."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import actions
from accounts.access import team_for, team_history
from accounts.actions.teams import invitation_for
from accounts.api.base import ApiView
from accounts.api.serializers import (
    HistoryEntrySerializer,
    InvitationSecretSerializer,
    InvitationSerializer,
    MemberSerializer,
    NewTeamSerializer,
    SentInvitationSerializer,
    TeamSerializer,
)
from accounts.listings import SEARCH, matching_teams
from accounts.models import Membership, Team
from accounts.roles import require_admin


class TeamView(ApiView):
    queryset = Team.objects.none()

    def administered(self, team_id: UUID) -> Team:
        team = team_for(self.actor, team_id)
        require_admin(self.actor, team.pk)
        return team


class Teams(TeamView):
    @extend_schema(summary="List teams", parameters=[SEARCH], responses=TeamSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(TeamSerializer, matching_teams(Team.objects.visible_to(self.actor), request.query_params))

    @extend_schema(summary="Create a team", request=NewTeamSerializer, responses={201: TeamSerializer})
    def post(self, request: Request) -> Response:
        return self.one(TeamSerializer, actions.create_team(actor=self.actor, **self.body(NewTeamSerializer)), 201)


class OneTeam(TeamView):
    @extend_schema(summary="Read a team", responses=TeamSerializer)
    def get(self, request: Request, team_id: UUID) -> Response:
        return self.one(TeamSerializer, team_for(self.actor, team_id))

    @extend_schema(summary="Change a team (admin)", request=TeamSerializer, responses=TeamSerializer)
    def patch(self, request: Request, team_id: UUID) -> Response:
        team = self.administered(team_id)
        body = self.body(TeamSerializer, partial=True)
        return self.one(TeamSerializer, actions.change_team(actor=self.actor, team=team, **body))


class TeamHistory(TeamView):
    @extend_schema(summary="A team's history", responses=HistoryEntrySerializer(many=True))
    def get(self, request: Request, team_id: UUID) -> Response:
        return self.page(HistoryEntrySerializer, team_history(team_for(self.actor, team_id)))


class Members(TeamView):
    @extend_schema(summary="List members", responses=MemberSerializer(many=True))
    def get(self, request: Request, team_id: UUID) -> Response:
        return self.page(MemberSerializer, team_for(self.actor, team_id).memberships.select_related("user"))


class OneMember(TeamView):
    def member(self, team_id: UUID, member_id: UUID) -> Membership:
        return get_object_or_404(team_for(self.actor, team_id).memberships, pk=member_id)

    @extend_schema(summary="Change a member's role (admin)", request=MemberSerializer, responses=MemberSerializer)
    def patch(self, request: Request, team_id: UUID, member_id: UUID) -> Response:
        membership = self.member(team_id, member_id)
        role = self.body(MemberSerializer, partial=True).get("role", membership.role)
        return self.one(MemberSerializer, actions.change_role(actor=self.actor, membership=membership, role=role))

    @extend_schema(summary="Remove a member (admin), or leave", responses={204: None})
    def delete(self, request: Request, team_id: UUID, member_id: UUID) -> Response:
        actions.remove_member(actor=self.actor, membership=self.member(team_id, member_id))
        return Response(status=204)


class Invitations(TeamView):
    shown_once = ("link",)

    @extend_schema(summary="List invitations (admin)", responses=InvitationSerializer(many=True))
    def get(self, request: Request, team_id: UUID) -> Response:
        return self.page(InvitationSerializer, self.administered(team_id).invitations.select_related("invited_by"))

    @extend_schema(summary="Invite (admin)", request=InvitationSerializer, responses={201: SentInvitationSerializer})
    def post(self, request: Request, team_id: UUID) -> Response:
        team = self.administered(team_id)
        invitation, link = actions.invite(actor=self.actor, team=team, **self.body(InvitationSerializer))
        return Response({**SentInvitationSerializer(invitation).data, "link": link}, status=201)


class RevokeInvitation(TeamView):
    @extend_schema(summary="Withdraw an invitation (admin)", request=None, responses={200: InvitationSerializer})
    def post(self, request: Request, team_id: UUID, invitation_id: UUID) -> Response:
        invitation = get_object_or_404(self.administered(team_id).invitations, pk=invitation_id)
        return self.one(InvitationSerializer, actions.revoke_invitation(actor=self.actor, invitation=invitation))


class AcceptInvitation(TeamView):
    @extend_schema(
        summary="Join a team", tags=["teams"], request=InvitationSecretSerializer, responses={201: MemberSerializer}
    )
    def post(self, request: Request) -> Response:
        invitation = invitation_for(self.body(InvitationSecretSerializer)["secret"].rstrip("/").rpartition("/")[2])
        return self.one(MemberSerializer, actions.accept_invitation(actor=self.actor, invitation=invitation), 201)
