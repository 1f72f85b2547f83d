"""Surveys and drift checks."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from acceptance.access import environment_for, run_for, survey_for
from acceptance.actions.runs import cancel
from acceptance.actions.surveys import check_drift, survey_host
from acceptance.api.serializers import SurveySerializer
from accounts.api.base import ApiView


class NewSurveySerializer(serializers.Serializer):
    workdir = serializers.CharField(max_length=1000, required=False, allow_blank=True)
    activate = serializers.CharField(max_length=1000, required=False, allow_blank=True)


class Surveys(ApiView):
    @extend_schema(responses=SurveySerializer(many=True))
    def get(self, request: Request, reference: str, name: str) -> Response:
        """An environment's surveys and drift checks, newest first."""
        surveys = environment_for(self.actor, reference, name).surveys.filter(job__leader=None)
        return self.page(SurveySerializer, surveys.select_related("job", "started_by"))

    @extend_schema(request=NewSurveySerializer, responses={201: SurveySerializer})
    def post(self, request: Request, reference: str, name: str) -> Response:
        """Survey the host, to draft a manifest from what is really there."""
        environment = environment_for(self.actor, reference, name)
        survey = survey_host(actor=self.actor, environment=environment, **self.body(NewSurveySerializer))
        return self.one(SurveySerializer, survey, 201)


class CheckDrift(ApiView):
    @extend_schema(request=None, responses={201: SurveySerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        """Repeat an accepted run's scope and inventory now, without waiting for the schedule."""
        return self.one(SurveySerializer, check_drift(actor=self.actor, run=run_for(self.actor, pk)), 201)


class OneSurvey(ApiView):
    @extend_schema(responses=SurveySerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """A survey with its draft, or a drift check with its differences."""
        return self.one(SurveySerializer, survey_for(self.actor, pk))


class CancelSurvey(ApiView):
    @extend_schema(request=None, responses=SurveySerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        """Ask to cancel a survey."""
        cancel(actor=self.actor, work=survey_for(self.actor, pk))
        return self.one(SurveySerializer, survey_for(self.actor, pk))
