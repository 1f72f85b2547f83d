"""Runs, their evidence, and the decisions on them."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from acceptance import files
from acceptance.access import environment_for, run_for, version_for
from acceptance.actions import decisions, switches
from acceptance.actions.runs import cancel, start_run
from acceptance.api import serializers as out
from acceptance.listings import RunFilter
from acceptance.models import Decision, Run
from acceptance.records import record_of, record_pdf, run_evidence
from acceptance.status.changes import changes_in_run
from acceptance.status.overview import runs_with_state
from acceptance.steps.plan import step_names
from accounts.api.base import ApiView
from common.api import NoMisspeltKeys, ReasonSerializer
from remote.events_api import EventsView
from remote.models import Job


class NewRunSerializer(NoMisspeltKeys):
    steps = serializers.ListField(
        child=serializers.ChoiceField(step_names()),
        required=False,
        help_text="Only these and what they need: a diagnostic run.",
    )
    input = serializers.CharField(
        source="only_input", max_length=255, required=False, help_text="Only this input: a diagnostic run."
    )
    trial = serializers.BooleanField(
        required=False, help_text="A full run that cannot be accepted, and holds no later version to its criteria."
    )


class ReviewSerializer(ReasonSerializer):
    verdict = serializers.ChoiceField(["passed", "failed"])


class ReassignSerializer(ReasonSerializer):
    owner = serializers.EmailField()


class AdoptSerializer(ReasonSerializer):
    tasks = serializers.ListField(child=serializers.CharField(max_length=100), min_length=1, max_length=100)
    waive_rollback = serializers.CharField(
        max_length=4000,
        required=False,
        allow_blank=True,
        help_text="Why to go on when the rollback check did not pass.",
    )


class VersionRuns(ApiView):
    @extend_schema(responses=out.RunSummarySerializer(many=True))
    def get(self, request: Request, pk: UUID) -> Response:
        """A version's runs, newest first."""
        return self.page(out.RunSummarySerializer, runs_with_state(version_for(self.actor, pk).runs.all()))

    @extend_schema(request=NewRunSerializer, responses={201: out.RunSerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        """Start a run on the order's host. With an empty body it is a full run."""
        version = version_for(self.actor, pk)
        return self.one(
            out.RunSerializer, start_run(actor=self.actor, version=version, **self.body(NewRunSerializer)), 201
        )


class EnvironmentRuns(ApiView):
    queryset = Run.objects.none()  # for the schema
    filterset_class = RunFilter

    @extend_schema(responses=out.RunSummarySerializer(many=True))
    def get(self, request: Request, reference: str, name: str) -> Response:
        """An environment's runs, newest first."""
        runs = environment_for(self.actor, reference, name).runs.all()
        return self.page(out.RunSummarySerializer, runs_with_state(runs))


class OneRun(ApiView):
    @extend_schema(responses=out.RunSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """A run with its steps, checks and decisions."""
        return self.one(out.RunSerializer, run_for(self.actor, pk))


class RunEvents(EventsView):
    def job_for(self, **route: Any) -> Job:
        return run_for(self.actor, route["pk"]).job


class RunChanges(ApiView):
    @extend_schema(responses=out.ChangeRecordSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """What this run found changed, compared with the reference that it started from."""
        return self.one(out.ChangeRecordSerializer, changes_in_run(run_for(self.actor, pk)))


class CancelRun(ApiView):
    @extend_schema(request=None, responses=out.RunSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        """Ask to cancel. The run stays `running` until the host confirms."""
        cancel(actor=self.actor, work=run_for(self.actor, pk))
        return self.one(out.RunSerializer, run_for(self.actor, pk))


def decision_call(action: Callable[..., Decision], body: type[serializers.Serializer], summary: str) -> Any:
    class Decide(ApiView):
        @extend_schema(request=body, responses={201: out.DecisionSerializer}, description=summary)
        def post(self, request: Request, pk: UUID, **check: str) -> Response:
            run = run_for(self.actor, pk)
            return self.one(out.DecisionSerializer, action(actor=self.actor, run=run, **check, **self.body(body)), 201)

    return Decide.as_view()


accept = decision_call(decisions.accept_run, ReasonSerializer, "Accept a run. For the acceptance owner.")
accept_baseline = decision_call(
    decisions.accept_baseline, ReasonSerializer, "Accept a run that `can_be_baseline`, passing its first values."
)
reject = decision_call(decisions.reject_run, ReasonSerializer, "Reject a run. For the acceptance owner.")
decline = decision_call(switches.decline_run, ReasonSerializer, "Decline to adopt a run. For the switch owner.")
review = decision_call(decisions.review_check, ReviewSerializer, "Review a check, or sign off a loosened criterion.")
accept_gap = decision_call(decisions.accept_gap, ReasonSerializer, "Sign for going on despite a check.")
reassign = decision_call(decisions.reassign_check, ReassignSerializer, "Give a check another owner. For team admins.")


class Adopt(ApiView):
    @extend_schema(request=AdoptSerializer, responses={201: out.SwitchSerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        """Make an accepted run's version the reference for named tasks. For the switch owner."""
        run = run_for(self.actor, pk)
        return self.one(
            out.SwitchSerializer, switches.adopt_run(actor=self.actor, run=run, **self.body(AdoptSerializer)), 201
        )


class Record(ApiView):
    @extend_schema(responses=out.SignedRecordSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """The signed record of an accepted run: an in-toto statement in a DSSE envelope."""
        return Response(record_of(run_for(self.actor, pk)).envelope)


class RecordPdf(ApiView):
    @extend_schema(responses={(200, "application/pdf"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: UUID) -> FileResponse:
        """The acceptance record, for reading."""
        run = run_for(self.actor, pk)
        return files.as_download(record_pdf(record_of(run)), files.record_name(run, "pdf"), "application/pdf")


class RecordEvidence(ApiView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: UUID) -> FileResponse:
        """The exact bytes whose SHA-256 the record gives as its `run` subject."""
        run = run_for(self.actor, pk)
        record_of(run)
        return files.as_download(run_evidence(run), files.record_name(run, "evidence.json"), "application/json")


class RunFile(ApiView):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: UUID, file: str) -> FileResponse:
        """A file that a check lists in `files`."""
        return files.download(run_for(self.actor, pk), file)
