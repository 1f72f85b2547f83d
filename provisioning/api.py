"""Calls on scripts, rules and logins. All are for operations."""

from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from common.api import NoMisspeltKeys, ReasonSerializer
from inspections.live import MAX_BURN_SECONDS
from orders.access import order_for
from provisioning import access
from provisioning.actions import carrying_on, preparing
from provisioning.actions.scripts import (
    MAX_CHARACTERS,
    MAX_GRACE_HOURS,
    MAX_SECONDS,
    USUAL_SECONDS,
    save_script,
    set_rule,
)
from provisioning.models import Login, Rule, Script
from remote.events_api import EventsView
from remote.models import Job

tagged = extend_schema(tags=["provisioning"])


class ScriptSerializer(NoMisspeltKeys):
    id = serializers.UUIDField(read_only=True)
    name = serializers.SlugField(max_length=50)
    version = serializers.IntegerField(read_only=True)
    prepare = serializers.CharField(max_length=MAX_CHARACTERS)
    revoke = serializers.CharField(max_length=MAX_CHARACTERS, allow_blank=True, default="")
    wipe = serializers.CharField(max_length=MAX_CHARACTERS)
    timeout_seconds = serializers.IntegerField(min_value=1, max_value=MAX_SECONDS, default=USUAL_SECONDS)
    created_at = serializers.DateTimeField(read_only=True)


class ProvisioningRuleSerializer(NoMisspeltKeys):
    script = serializers.SlugField(
        max_length=50, allow_blank=True, help_text="A saved script's name, `unix-user` or `container`."
    )
    prepare_once_paid = serializers.BooleanField(default=False)
    grace_hours = serializers.IntegerField(min_value=0, max_value=MAX_GRACE_HOURS, default=48)
    burn_seconds = serializers.IntegerField(min_value=1, max_value=MAX_BURN_SECONDS, allow_null=True, default=None)
    variables = serializers.DictField(child=serializers.CharField(max_length=4000, allow_blank=True), default=dict)


class LoginJobSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    stage = serializers.CharField(help_text="`prepare`, `check`, `revoke` or `wipe`.")
    script = serializers.UUIDField(source="script_id", allow_null=True, help_text="The version that ran.")
    outcome = serializers.CharField(help_text="`queued`, `running`, `passed` or `failed`.")
    cause = serializers.CharField(source="why_not")
    checks = serializers.ListField(source="found.checks", child=serializers.DictField(), default=list)
    created_at = serializers.DateTimeField()


class LoginSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    order = serializers.CharField(source="order.code")
    unit = serializers.UUIDField(source="server.unit_id")
    server = serializers.UUIDField(source="server_id")
    host = serializers.UUIDField(source="host_id")
    script = serializers.CharField()
    state = serializers.CharField(help_text=", ".join(f"`{state}`" for state in Login.State.values))
    failure = serializers.CharField(help_text="Why it was never delivered.")
    problem = serializers.CharField(help_text="Why it waits for a person.")
    keep_until = serializers.DateTimeField(allow_null=True)
    jobs = LoginJobSerializer(many=True)
    created_at = serializers.DateTimeField()


class PreparingSerializer(serializers.Serializer):
    logins = LoginSerializer(many=True)


@tagged
class Scripts(ApiView):
    queryset = Script.objects.none()

    @extend_schema(responses=ScriptSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Every version of every provisioning script, newest first."""
        return self.page(ScriptSerializer, access.scripts_for(self.actor))

    @extend_schema(request=ScriptSerializer, responses={201: ScriptSerializer})
    def post(self, request: Request) -> Response:
        """Save a script, or the next version of one."""
        access.scripts_for(self.actor)
        return self.one(ScriptSerializer, save_script(actor=self.actor, **self.body(ScriptSerializer)), 201)


@tagged
class OneScript(ApiView):
    @extend_schema(responses=ScriptSerializer)
    def get(self, request: Request, script_id: UUID) -> Response:
        """One version."""
        return self.one(ScriptSerializer, access.script_for(self.actor, script_id))


@tagged
class ProvisioningRule(ApiView):
    @extend_schema(responses=ProvisioningRuleSerializer)
    def get(self, request: Request, **route: UUID) -> Response:
        """How its rentals are prepared. `script` is empty where it has no rule of its own."""
        rule = getattr(access.subject_for(self.actor, **route), "provisioning_rule", Rule())
        return self.one(ProvisioningRuleSerializer, rule)

    @extend_schema(request=ProvisioningRuleSerializer, responses=ProvisioningRuleSerializer)
    def put(self, request: Request, **route: UUID) -> Response:
        """Set the whole rule. It acts with your rights. An empty `script` removes it."""
        subject = access.subject_for(self.actor, **route)
        rule = set_rule(actor=self.actor, subject=subject, **self.body(ProvisioningRuleSerializer))
        return self.one(ProvisioningRuleSerializer, rule or Rule())


@tagged
class PrepareByScript(ApiView):
    @extend_schema(request=None, responses={201: PreparingSerializer})
    def post(self, request: Request, reference: str) -> Response:
        """Prepare, check and deliver an order, paid or not. Gives a login for each of its servers."""
        order = preparing.prepare_by_script(actor=self.actor, order=order_for(self.actor, reference))
        return self.one(PreparingSerializer, {"logins": order.logins.filter(state__in=Login.UNDELIVERED)}, 201)


@tagged
class Logins(ApiView):
    queryset = Login.objects.none()

    @extend_schema(
        parameters=[OpenApiParameter("order", description="Its reference.")], responses=LoginSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """The logins that scripts have made, newest first."""
        logins = access.logins_for(self.actor).prefetch_related("jobs__job")
        if reference := request.query_params.get("order"):
            logins = logins.filter(order=order_for(self.actor, reference))
        return self.page(LoginSerializer, logins)


@tagged
class OneLogin(ApiView):
    @extend_schema(responses=LoginSerializer)
    def get(self, request: Request, login_id: UUID) -> Response:
        """Where it stands, with each of its jobs."""
        return self.one(LoginSerializer, access.login_for(self.actor, login_id))


@tagged
class TryAgain(ApiView):
    @extend_schema(request=None, responses=LoginSerializer)
    def post(self, request: Request, login_id: UUID) -> Response:
        """Go on with the script's newest version. After a failure, this releases the GPUs and prepares anew."""
        login = access.login_for(self.actor, login_id)
        return self.one(LoginSerializer, carrying_on.try_again(actor=self.actor, login=login))


@tagged
class WipeNow(ApiView):
    @extend_schema(request=ReasonSerializer, responses=LoginSerializer)
    def post(self, request: Request, login_id: UUID) -> Response:
        """End its grace period."""
        login = access.login_for(self.actor, login_id)
        return self.one(
            LoginSerializer, carrying_on.wipe_now(actor=self.actor, login=login, **self.body(ReasonSerializer))
        )


@tagged
class TakeOver(ApiView):
    @extend_schema(request=ReasonSerializer, responses=LoginSerializer)
    def post(self, request: Request, login_id: UUID) -> Response:
        """Run no more scripts for it, and reclaim it by hand."""
        login = access.login_for(self.actor, login_id)
        return self.one(
            LoginSerializer, carrying_on.take_over(actor=self.actor, login=login, **self.body(ReasonSerializer))
        )


@tagged
class LoginJobEvents(EventsView):
    def job_for(self, **route: Any) -> Job:
        return access.login_job_for(self.actor, route["login_job_id"]).job
