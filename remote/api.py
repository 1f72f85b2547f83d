"""The API for hosts."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from accounts.models import StaffRole
from accounts.roles import require_staff
from common.api import ReasonSerializer
from remote import actions, keys
from remote.access import host_for, listed_hosts
from remote.agent import Cause
from remote.listings import HostFilter
from remote.models import Host, Job


class FingerprintField(serializers.CharField):
    def to_representation(self, value: str) -> str:
        return keys.fingerprint(value)


class HostSerializer(serializers.ModelSerializer):
    port = serializers.IntegerField()
    jump_port = serializers.IntegerField()
    public_port = serializers.IntegerField(allow_null=True)
    made_on = serializers.UUIDField(
        source="made_on_id", allow_null=True, help_text="The host on which a script made this login for one rental."
    )
    fingerprint = FingerprintField(source="host_key", read_only=True, help_text="Of the pinned host key.")
    offered_fingerprint = FingerprintField(source="offered_host_key", read_only=True, help_text="Of a changed key.")
    jump_fingerprint = FingerprintField(source="jump_host_key", read_only=True)
    offered_jump_fingerprint = FingerprintField(source="offered_jump_host_key", read_only=True)

    class Meta:
        model = Host
        fields = [
            "id",
            *actions.EDITABLE_FIELDS,
            "public_key",
            "fingerprint",
            "offered_fingerprint",
            "jump_fingerprint",
            "offered_jump_fingerprint",
            "simulated",
            "made_on",
            "retired_at",
            "checked_at",
            "check_cause",
            "check_message",
            "created_at",
        ]


class HostChangeSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    address = serializers.CharField(max_length=253)
    port = serializers.IntegerField(min_value=1, max_value=65535, default=22)
    login = serializers.CharField(max_length=64)
    python = serializers.CharField(max_length=200, default="python3")
    jump_address = serializers.CharField(max_length=253, allow_blank=True, default="")
    jump_port = serializers.IntegerField(min_value=1, max_value=65535, default=22)
    jump_login = serializers.CharField(max_length=64, allow_blank=True, default="")
    public_address = serializers.CharField(
        max_length=253, allow_blank=True, default="", help_text="Where customers connect, with no jump host."
    )
    public_port = serializers.IntegerField(
        min_value=1, max_value=65535, allow_null=True, default=None, help_text="Null for the same as `port`."
    )
    customer_jump_login = serializers.CharField(max_length=64, allow_blank=True, default="")


class NewHostSerializer(HostChangeSerializer):
    host_key = serializers.CharField(
        max_length=10_000, allow_blank=True, default="", help_text="Left empty, the first test pins what it sees."
    )
    jump_host_key = serializers.CharField(max_length=10_000, allow_blank=True, default="")


class ConnectionCheckSerializer(serializers.Serializer):
    ok = serializers.BooleanField()
    cause = serializers.ChoiceField([cause.value for cause in Cause], allow_blank=True)
    message = serializers.CharField()
    fingerprint = serializers.CharField(allow_blank=True, help_text="Of the pinned host key.")


class ForgottenJobsSerializer(serializers.Serializer):
    jobs = serializers.IntegerField(help_text="How many jobs had their logs and outputs removed from the host.")


class AcceptHostKeySerializer(ReasonSerializer):
    fingerprint = serializers.CharField(max_length=100, help_text="The offered fingerprint that you have checked.")


class JobSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text="queued, running, finished, cancelled or interrupted.")

    class Meta:
        model = Job
        fields = ["id", "kind", "state", "step", "reason", "trouble", "cancel_requested_at", "created_at", "ended_at"]


class Hosts(ApiView):
    queryset = Host.objects.none()
    filterset_class = HostFilter
    filters_unasked = True

    @extend_schema(summary="List hosts", responses=HostSerializer(many=True))
    def get(self, request: Request) -> Response:
        require_staff(self.actor)
        return self.page(HostSerializer, listed_hosts(self.actor))

    @extend_schema(summary="Add a host", request=NewHostSerializer, responses={201: HostSerializer})
    def post(self, request: Request) -> Response:
        require_staff(self.actor, StaffRole.OPERATIONS)
        return self.one(HostSerializer, actions.add_host(actor=self.actor, **self.body(NewHostSerializer)), 201)


class OneHost(ApiView):
    @extend_schema(summary="Get a host", responses=HostSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        return self.one(HostSerializer, host_for(self.actor, pk))

    @extend_schema(summary="Edit a host", request=HostChangeSerializer, responses=HostSerializer)
    def patch(self, request: Request, pk: UUID) -> Response:
        host = host_for(self.actor, pk, change=True)
        changes = self.body(HostChangeSerializer, partial=True)
        return self.one(HostSerializer, actions.edit_host(actor=self.actor, host=host, **changes))


class RetirementSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=4000, required=False, allow_blank=True)


class RetireHost(ApiView):
    @extend_schema(summary="Retire a host", request=RetirementSerializer, responses={201: HostSerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        host = host_for(self.actor, pk, change=True)
        retired = actions.retire_host(actor=self.actor, host=host, **self.body(RetirementSerializer))
        return self.one(HostSerializer, retired, 201)


class BringBackHost(ApiView):
    @extend_schema(summary="Bring a retired host back", request=None, responses={201: HostSerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        host = host_for(self.actor, pk, change=True)
        return self.one(HostSerializer, actions.bring_back_host(actor=self.actor, host=host), 201)


class CheckConnection(ApiView):
    safe_to_repeat = True

    @extend_schema(summary="Test the connection to a host", request=None, responses=ConnectionCheckSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        host = host_for(self.actor, pk, change=True)
        return self.one(ConnectionCheckSerializer, actions.check_connection(actor=self.actor, host=host))


class ForgetJobs(ApiView):
    safe_to_repeat = True

    @extend_schema(summary="Remove earlier jobs' folders from a host", request=None, responses=ForgottenJobsSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        host = host_for(self.actor, pk, change=True)
        return self.one(ForgottenJobsSerializer, {"jobs": actions.forget_jobs(actor=self.actor, host=host)})


class AcceptHostKey(ApiView):
    @extend_schema(
        summary="Accept a changed host key", request=AcceptHostKeySerializer, responses={201: HostSerializer}
    )
    def post(self, request: Request, pk: UUID) -> Response:
        host = host_for(self.actor, pk, change=True)
        accepted = actions.accept_host_key(actor=self.actor, host=host, **self.body(AcceptHostKeySerializer))
        return self.one(HostSerializer, accepted, 201)


class HostJobs(ApiView):
    @extend_schema(summary="List a host's jobs", responses=JobSerializer(many=True))
    def get(self, request: Request, pk: UUID) -> Response:
        return self.page(JobSerializer, host_for(self.actor, pk).jobs.all())


class AbandonJob(ApiView):
    @extend_schema(summary="Give up on a silent host's job", request=ReasonSerializer, responses={201: JobSerializer})
    def post(self, request: Request, pk: UUID, job_id: UUID) -> Response:
        job = get_object_or_404(host_for(self.actor, pk, change=True).jobs, pk=job_id)
        return self.one(
            JobSerializer, actions.abandon_job(actor=self.actor, job=job, **self.body(ReasonSerializer)), 201
        )
