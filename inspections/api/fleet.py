"""Calls on the fleet. All are for staff."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from inspections import fleet
from inspections.layout.released import measurements_of
from inspections.listings import FleetGpuFilter, FleetUnitFilter
from orders.models import Gpu, Unit

TAGS = ["fleet"]
VERDICT = "passed, needs_review, not_checked, failed, or not_inspected when the unit's current report lacks it."


class GpuFlagSerializer(serializers.Serializer):
    key = serializers.CharField()
    text = serializers.CharField()
    needs_review = serializers.BooleanField()


class EccCountsSerializer(serializers.Serializer):
    volatile_corrected = serializers.IntegerField(allow_null=True)
    volatile_uncorrected = serializers.IntegerField(allow_null=True)
    aggregate_corrected = serializers.IntegerField(allow_null=True)
    aggregate_uncorrected = serializers.IntegerField(allow_null=True)


class MeasuredValueSerializer(serializers.Serializer):
    key = serializers.CharField()
    value = serializers.FloatField()
    unit = serializers.CharField(help_text="Empty for a count.")


class GpuResultSerializer(serializers.Serializer):
    """Null is not measured."""

    reason = serializers.CharField(help_text="Why it did not pass.")
    flags = GpuFlagSerializer(many=True)
    ecc_counts = EccCountsSerializer()
    gflops = serializers.FloatField(allow_null=True)
    max_temperature_c = serializers.IntegerField(allow_null=True)
    measurements = serializers.SerializerMethodField(help_text="What was not measured is left out.")

    @extend_schema_field(MeasuredValueSerializer(many=True))
    def get_measurements(self, result: dict[str, Any]) -> list[dict[str, Any]]:
        return measurements_of(result)


class FleetSlotSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    index = serializers.IntegerField()
    uuid = serializers.CharField()
    serial = serializers.CharField()
    state = serializers.CharField(help_text="available, reserved, rented, reclaiming or quarantined.")
    verdict = serializers.CharField(help_text=VERDICT)
    flagged = serializers.BooleanField()
    result = GpuResultSerializer(allow_null=True)


class FleetGpuSerializer(FleetSlotSerializer):
    unit = serializers.UUIDField(source="unit_id")
    unit_name = serializers.CharField()
    report = serializers.CharField(allow_null=True, help_text="The reference of the unit's current report.")
    simulated = serializers.BooleanField()


class FleetUnitSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    name = serializers.CharField()
    gpu_model = serializers.CharField(source="offer.gpu_model")
    verdict = serializers.CharField(help_text=VERDICT)
    report = serializers.CharField(allow_null=True)
    issued_at = serializers.DateTimeField(allow_null=True)
    simulated = serializers.BooleanField()
    draft = serializers.UUIDField(allow_null=True)
    gpus = FleetSlotSerializer(many=True, source="slots")


class MeasurementSerializer(serializers.Serializer):
    report = serializers.CharField(source="reference")
    inspected_on = serializers.DateField()
    unit = serializers.UUIDField(source="unit_id")
    unit_name = serializers.CharField()
    index = serializers.IntegerField()
    present = serializers.BooleanField()
    verdict = serializers.CharField()
    simulated = serializers.BooleanField()
    corrected = serializers.BooleanField(help_text="A later report corrects this one.")
    result = GpuResultSerializer()


class CardHistorySerializer(serializers.Serializer):
    uuid = serializers.CharField()
    model = serializers.CharField()
    serial = serializers.CharField()
    slot = FleetGpuSerializer(allow_null=True, help_text="Where it is on record now.")
    history = MeasurementSerializer(many=True, help_text="Newest first.")


class FleetUnits(ApiView):
    queryset = Unit.objects.none()
    filterset_class = FleetUnitFilter
    page_order = ("name",)

    @extend_schema(tags=TAGS, responses=FleetUnitSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Units by name, with the state and latest result of each GPU."""
        return self.page(FleetUnitSerializer, fleet.units_for(self.actor))


class FleetGpus(ApiView):
    queryset = Gpu.objects.none()
    filterset_class = FleetGpuFilter
    page_order = ("unit_name", "index")

    @extend_schema(tags=TAGS, responses=FleetGpuSerializer(many=True))
    def get(self, request: Request) -> Response:
        """GPUs by unit and number."""
        return self.page(FleetGpuSerializer, fleet.gpus_for(self.actor))


class OneGpu(ApiView):
    @extend_schema(tags=TAGS, responses=CardHistorySerializer)
    def get(self, request: Request, uuid: str) -> Response:
        """One GPU's results in every issued report, whichever unit it was in."""
        return self.one(CardHistorySerializer, fleet.history_for(self.actor, uuid))
