"""Calls on live inspections. All are for staff."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from accounts.models import StaffRole
from accounts.roles import require_staff
from inspections.access import live_run_for
from inspections.actions import live_runs, unattended
from inspections.api import serializers as shapes
from inspections.listings import LiveFilter
from inspections.models import InspectionSchedule, LiveRun
from remote.events_api import EventsView
from remote.models import Job

TAGS = ["inspections"]


class LiveInspections(ApiView):
    queryset = LiveRun.objects.none()
    filterset_class = LiveFilter

    @extend_schema(tags=TAGS, responses=shapes.LiveInspectionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Live inspections, newest first."""
        require_staff(self.actor)
        rows = LiveRun.objects.select_related("job__host", "inspection__unit__offer")
        return self.page(shapes.LiveInspectionSerializer, rows)

    @extend_schema(
        tags=TAGS, request=shapes.NewLiveInspectionsSerializer, responses={201: shapes.StartedLiveInspectionsSerializer}
    )
    def post(self, request: Request) -> Response:
        """Inspect one unit or many. Units that cannot start are listed; if none can, the answer is 409."""
        require_staff(self.actor, StaffRole.OPERATIONS)
        started, refused = live_runs.inspect_many(actor=self.actor, **self.body(shapes.NewLiveInspectionsSerializer))
        reasons = [{"unit": unit.pk, "code": refusal.code, "detail": refusal.message} for unit, refusal in refused]
        return self.one(shapes.StartedLiveInspectionsSerializer, {"started": started, "refused": reasons}, 201)


class OneLiveInspection(ApiView):
    @extend_schema(tags=TAGS, responses=shapes.LiveInspectionSerializer)
    def get(self, request: Request, run_id: UUID) -> Response:
        """How far it has got. The verdicts are in its inspection."""
        return self.one(shapes.LiveInspectionSerializer, live_run_for(self.actor, run_id))


class CancelLive(ApiView):
    @extend_schema(tags=TAGS, request=None, responses=shapes.LiveInspectionSerializer)
    def post(self, request: Request, run_id: UUID) -> Response:
        """Stop it. The report then states what was not completed."""
        run = live_runs.cancel_live(actor=self.actor, run=live_run_for(self.actor, run_id))
        return self.one(shapes.LiveInspectionSerializer, run)


@extend_schema(tags=TAGS)
class LiveEvents(EventsView):
    def job_for(self, **route: Any) -> Job:
        return live_run_for(self.actor, route["run_id"]).job


class Schedule(ApiView):
    @extend_schema(tags=TAGS, responses=shapes.InspectionScheduleSerializer)
    def get(self, request: Request) -> Response:
        """How often idle units are inspected again."""
        require_staff(self.actor)
        return self.one(shapes.InspectionScheduleSerializer, InspectionSchedule.current())

    @extend_schema(
        tags=TAGS, request=shapes.InspectionScheduleSerializer, responses=shapes.InspectionScheduleSerializer
    )
    def put(self, request: Request) -> Response:
        """Replace the schedule. It then acts with your rights."""
        require_staff(self.actor, StaffRole.OPERATIONS)
        schedule = unattended.set_schedule(actor=self.actor, **self.body(shapes.InspectionScheduleSerializer))
        return self.one(shapes.InspectionScheduleSerializer, schedule)
