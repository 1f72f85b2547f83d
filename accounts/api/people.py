"""Calls on the caller's own account and tokens, and on the staff."""

from uuid import UUID

from django.db.models import prefetch_related_objects
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import actions
from accounts.access import staff_history
from accounts.actions.staff import staff
from accounts.api.base import ApiView
from accounts.api.serializers import (
    AddedStaffSerializer,
    CreatedTokenSerializer,
    HistoryEntrySerializer,
    MeSerializer,
    NewStaffSerializer,
    NewTokenSerializer,
    StaffSerializer,
    TokenSerializer,
)
from accounts.listings import SEARCH, matching_people
from accounts.models import HistoryEntry, Token, User
from accounts.roles import require_staff


class Me(ApiView):
    @extend_schema(summary="Who the caller is", responses=MeSerializer)
    def get(self, request: Request) -> Response:
        prefetch_related_objects([self.actor], "memberships")
        return self.one(MeSerializer, self.actor)

    @extend_schema(summary="Change your name or time zone", request=MeSerializer, responses=MeSerializer)
    def patch(self, request: Request) -> Response:
        body = self.body(MeSerializer, partial=True)
        actions.set_time_zone(actor=self.actor, time_zone=body.get("time_zone", self.actor.time_zone))
        actions.rename(actor=self.actor, name=body.get("name", self.actor.name))
        return self.get(request)


class Tokens(ApiView):
    queryset = Token.objects.none()
    shown_once = ("secret",)

    @extend_schema(summary="List your tokens", responses=TokenSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(TokenSerializer, self.actor.tokens.all())

    @extend_schema(summary="Create a token", request=NewTokenSerializer, responses={201: CreatedTokenSerializer})
    def post(self, request: Request) -> Response:
        # Otherwise a leaked token could keep itself alive for ever.
        not_after = request.auth.expires_at if isinstance(request.auth, Token) else None
        token, secret = actions.create_token(actor=self.actor, not_after=not_after, **self.body(NewTokenSerializer))
        return Response({**CreatedTokenSerializer(token).data, "secret": secret}, status=201)


class RevokeToken(ApiView):
    @extend_schema(summary="Revoke a token", request=None, responses={200: TokenSerializer})
    def post(self, request: Request, token_id: UUID) -> Response:
        token = get_object_or_404(self.actor.tokens, pk=token_id)
        return self.one(TokenSerializer, actions.revoke_token(actor=self.actor, token=token))


class Staff(ApiView):
    queryset = User.objects.none()
    shown_once = ("link",)

    @extend_schema(summary="List the staff", parameters=[SEARCH], responses=StaffSerializer(many=True))
    def get(self, request: Request) -> Response:
        require_staff(self.actor)
        return self.page(StaffSerializer, matching_people(staff(), request.query_params))

    @extend_schema(summary="Add to the staff", request=NewStaffSerializer, responses={201: AddedStaffSerializer})
    def post(self, request: Request) -> Response:
        require_staff(self.actor)
        body = self.body(NewStaffSerializer)
        emailed: list[bool] = []
        user, link = actions.add_staff(actor=self.actor, roles=body.pop("staff_roles"), emailed=emailed.append, **body)
        return Response(
            {**AddedStaffSerializer(user).data, "link": link, "emailed": next(iter(emailed), None)}, status=201
        )


class OneOfStaff(ApiView):
    @extend_schema(summary="Set a colleague's staff roles", request=StaffSerializer, responses=StaffSerializer)
    def put(self, request: Request, user_id: UUID) -> Response:
        require_staff(self.actor)
        user = get_object_or_404(staff(), pk=user_id)
        roles = self.body(StaffSerializer)["staff_roles"]
        return self.one(StaffSerializer, actions.set_staff_roles(actor=self.actor, user=user, roles=roles))


class StaffHistory(ApiView):
    queryset = HistoryEntry.objects.none()

    @extend_schema(summary="Who gave and took staff roles", responses=HistoryEntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(HistoryEntrySerializer, staff_history(self.actor))
