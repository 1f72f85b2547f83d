"""Calls on reclaims and the quarantine."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from accounts.api.serializers import PersonSerializer
from accounts.models import StaffRole
from accounts.roles import require_staff
from orders import actions
from orders.api.catalogue import UnitView
from orders.api.serializers import GpuIdsField, GpuSerializer, UnitSerializer
from orders.listings import ReclaimFilter, reclaims_of
from orders.models import Reclaim, ReclaimedGpu, Unit


class ReclaimedGpuSerializer(serializers.ModelSerializer):
    gpu = GpuSerializer()
    result = serializers.CharField(help_text="`pending`, `passed`, `failed`, `undecided`, `cleared` or `kept`.")
    report = serializers.CharField(source="report_reference", help_text="The report behind the result, or empty.")
    cleared_by = PersonSerializer(allow_null=True)

    class Meta:
        model = ReclaimedGpu
        fields = ["gpu", "result", "reason", "report", "cleared_by", "clearing_reason", "released_at"]


class ReclaimSerializer(serializers.ModelSerializer):
    order = serializers.CharField(source="order.code")
    unit = serializers.UUIDField(source="delivery.unit_id")
    unit_name = serializers.CharField(source="unit.name")
    host = serializers.UUIDField(source="delivery.host_id")
    step = serializers.CharField(help_text="What is next: `revoke`, `wipe`, `inspect` or `decide`. Empty once closed.")
    next_step = serializers.CharField(help_text="The same as a sentence.")
    revoked_by = PersonSerializer(allow_null=True)
    wiped_by = PersonSerializer(allow_null=True)
    continued_by = serializers.CharField(source="continued_by.code", allow_null=True)
    kept_for = serializers.CharField(allow_null=True, help_text="A renewal that holds this machine. Do not wipe it.")
    gpus = ReclaimedGpuSerializer(many=True)

    class Meta:
        model = Reclaim
        fields = [
            *("id", "order", "unit", "unit_name", "host", "step", "next_step", "created_at"),
            *("revoked_at", "revoked_by", "revocation_note", "wiped_at", "wiped_by", "wipe_note"),
            *("gpus", "continued_by", "kept_for", "closed_at"),
        ]


class RevocationSerializer(serializers.Serializer):
    note = serializers.CharField(max_length=4000, required=False, allow_blank=True)


class WipeSerializer(serializers.Serializer):
    note = serializers.CharField(max_length=4000, help_text="How it was wiped.")


class GpuDecisionSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=4000)
    gpus = GpuIdsField(required=False, help_text="Unless given, all that the decision can apply to.")


class ReclaimView(ApiView):
    queryset = Reclaim.objects.none()

    def to_operate(self, reclaim_id: UUID) -> Reclaim:
        require_staff(self.actor, StaffRole.OPERATIONS)
        return get_object_or_404(reclaims_of(self.actor), pk=reclaim_id)

    def answer(self, reclaim_id: UUID, status: int = 201) -> Response:
        return self.one(ReclaimSerializer, get_object_or_404(reclaims_of(self.actor), pk=reclaim_id), status)


class Reclaims(ReclaimView):
    filterset_class = ReclaimFilter

    @extend_schema(summary="List reclaims (staff)", responses=ReclaimSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(ReclaimSerializer, reclaims_of(self.actor))


class OneReclaim(ReclaimView):
    @extend_schema(summary="Read a reclaim (staff)", responses=ReclaimSerializer)
    def get(self, request: Request, reclaim_id: UUID) -> Response:
        return self.answer(reclaim_id, 200)


class RevokeAccess(ReclaimView):
    @extend_schema(
        summary="Record the revocation (operations)", request=RevocationSerializer, responses={201: ReclaimSerializer}
    )
    def post(self, request: Request, reclaim_id: UUID) -> Response:
        reclaim = self.to_operate(reclaim_id)
        actions.record_revocation(actor=self.actor, reclaim=reclaim, **self.body(RevocationSerializer))
        return self.answer(reclaim_id)


class RecordWipe(ReclaimView):
    safe_to_repeat = True

    @extend_schema(summary="Record the wipe (operations)", request=WipeSerializer, responses={201: ReclaimSerializer})
    def post(self, request: Request, reclaim_id: UUID) -> Response:
        """Rackproof first removes its own job folders from the host."""
        reclaim = self.to_operate(reclaim_id)
        actions.record_wipe(actor=self.actor, reclaim=reclaim, **self.body(WipeSerializer))
        return self.answer(reclaim_id)


class ClearGpus(ReclaimView):
    @extend_schema(
        summary="Clear GPUs that could not be fully checked (operations)",
        request=GpuDecisionSerializer,
        responses={201: ReclaimSerializer},
    )
    def post(self, request: Request, reclaim_id: UUID) -> Response:
        reclaim = self.to_operate(reclaim_id)
        actions.clear_gpus(actor=self.actor, reclaim=reclaim, **self.body(GpuDecisionSerializer))
        return self.answer(reclaim_id)


class Quarantine(UnitView):
    @extend_schema(
        summary="Quarantine GPUs (operations)", request=GpuDecisionSerializer, responses={201: UnitSerializer}
    )
    def post(self, request: Request, unit_id: UUID) -> Response:
        require_staff(self.actor, StaffRole.OPERATIONS)
        unit = get_object_or_404(Unit, pk=unit_id)
        actions.quarantine(actor=self.actor, unit=unit, **self.body(GpuDecisionSerializer))
        return self.one(UnitSerializer, self.units().get(pk=unit_id), 201)


class Release(UnitView):
    @extend_schema(
        summary="Release GPUs from quarantine (operations)",
        request=GpuDecisionSerializer,
        responses={201: UnitSerializer},
    )
    def post(self, request: Request, unit_id: UUID) -> Response:
        require_staff(self.actor, StaffRole.OPERATIONS)
        unit = get_object_or_404(Unit, pk=unit_id)
        actions.release_from_quarantine(actor=self.actor, unit=unit, **self.body(GpuDecisionSerializer))
        return self.one(UnitSerializer, self.units().get(pk=unit_id), 201)
