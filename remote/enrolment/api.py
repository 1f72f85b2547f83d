"""Calls on enrolment commands, and on the machines that wait to become hosts."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from accounts.api.serializers import PersonSerializer
from accounts.models import StaffRole
from accounts.roles import require_staff
from remote.access import enrolled_machines_for, enrolments_for
from remote.api import FingerprintField, HostChangeSerializer, HostSerializer
from remote.enrolment import actions
from remote.models import EnrolledMachine, Enrolment

about_hosts = extend_schema(tags=["hosts"])


class EnrolmentSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text="`active`, `expired` or `revoked`.")
    made_by = PersonSerializer()

    class Meta:
        model = Enrolment
        fields = ["id", "hint", "state", "made_by", "created_at", "expires_at"]


class EnrolmentWithCommandSerializer(EnrolmentSerializer):
    command = serializers.CharField(allow_null=True, help_text="Shown once. Null in a replay.")

    class Meta(EnrolmentSerializer.Meta):
        fields = [*EnrolmentSerializer.Meta.fields, "command"]


class NewEnrolmentSerializer(serializers.Serializer):
    hours = serializers.IntegerField(min_value=1, max_value=actions.MAX_HOURS, default=actions.USUAL_HOURS)


class MachineReportSerializer(serializers.Serializer):
    token = serializers.CharField(max_length=200)
    name = serializers.CharField(max_length=100)
    address = serializers.CharField(max_length=253)
    port = serializers.IntegerField(min_value=1, max_value=65535)
    login = serializers.CharField(max_length=64)
    python = serializers.CharField(max_length=200, default="python3")
    host_key = serializers.CharField(max_length=10_000)


class KeyToAdmitSerializer(serializers.Serializer):
    public_key = serializers.CharField()


class EnrolledMachineSerializer(serializers.ModelSerializer):
    port = serializers.IntegerField()
    fingerprint = FingerprintField(source="host_key", help_text="Of the host key that it reported.")

    class Meta:
        model = EnrolledMachine
        fields = ["id", "name", "address", "port", "login", "python", "fingerprint", "called_from", "created_at"]


class ConfirmedMachineSerializer(HostChangeSerializer):
    """Whatever is left out stays as the machine reported it."""

    name = serializers.CharField(max_length=100, required=False)
    address = serializers.CharField(max_length=253, required=False)
    port = serializers.IntegerField(min_value=1, max_value=65535, required=False)
    login = serializers.CharField(max_length=64, required=False)
    python = serializers.CharField(max_length=200, required=False)


@about_hosts
class Enrolments(ApiView):
    queryset = Enrolment.objects.none()
    shown_once = ("command",)

    @extend_schema(summary="List enrolment commands (operations)", responses=EnrolmentSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(EnrolmentSerializer, enrolments_for(self.actor))

    @extend_schema(
        summary="Make an enrolment command (operations)",
        request=NewEnrolmentSerializer,
        responses={201: EnrolmentWithCommandSerializer},
    )
    def post(self, request: Request) -> Response:
        require_staff(self.actor, StaffRole.OPERATIONS)
        enrolment, command = actions.start_enrolment(actor=self.actor, **self.body(NewEnrolmentSerializer))
        return Response({**EnrolmentSerializer(enrolment).data, "command": command}, status=201)


@about_hosts
class Revoke(ApiView):
    @extend_schema(summary="Revoke an enrolment command (operations)", request=None, responses=EnrolmentSerializer)
    def post(self, request: Request, enrolment_id: UUID) -> Response:
        enrolment = get_object_or_404(enrolments_for(self.actor), pk=enrolment_id)
        return self.one(EnrolmentSerializer, actions.revoke_enrolment(actor=self.actor, enrolment=enrolment))


@about_hosts
class Report(ApiView):
    permission_classes = [AllowAny]  # the enrolment's token is in the body
    safe_to_repeat = True

    @extend_schema(summary="Report a machine", request=MachineReportSerializer, responses={201: KeyToAdmitSerializer})
    def post(self, request: Request) -> Response:
        """The enrolment command makes this call. The machine then waits for staff to confirm it."""
        called_from = request.META.get("REMOTE_ADDR") or ""
        machine = actions.report_machine(called_from=called_from, **self.body(MachineReportSerializer))
        return self.one(KeyToAdmitSerializer, machine, 201)


@about_hosts
class Machines(ApiView):
    queryset = EnrolledMachine.objects.none()

    @extend_schema(summary="List the machines that wait (operations)", responses=EnrolledMachineSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(EnrolledMachineSerializer, enrolled_machines_for(self.actor))


@about_hosts
class OneMachine(ApiView):
    @extend_schema(summary="Dismiss an enrolled machine (operations)", responses={204: None})
    def delete(self, request: Request, machine_id: UUID) -> Response:
        machine = get_object_or_404(enrolled_machines_for(self.actor), pk=machine_id)
        actions.dismiss_machine(actor=self.actor, machine=machine)
        return Response(status=204)


@about_hosts
class Confirm(ApiView):
    @extend_schema(
        summary="Add an enrolled machine as a host (operations)",
        request=ConfirmedMachineSerializer,
        responses={201: HostSerializer},
    )
    def post(self, request: Request, machine_id: UUID) -> Response:
        """Pins the host key that it reported. A worker then tests the connection."""
        machine = get_object_or_404(enrolled_machines_for(self.actor), pk=machine_id)
        host = actions.confirm_machine(actor=self.actor, machine=machine, **self.body(ConfirmedMachineSerializer))
        return self.one(HostSerializer, host, 201)
