"""Launch reviews, handovers and final retrievals."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from acceptance.access import environment_for, launch_question_for, retrieval_for, version_for
from acceptance.actions import handover
from acceptance.actions.runs import cancel
from acceptance.api import serializers as out
from acceptance.models import LaunchNote
from acceptance.status.handover import FinalRetrieval, LaunchReview
from accounts.api.base import ApiView
from remote.events_api import EventsView
from remote.models import Job


class TextSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=4000)


class FolderSerializer(serializers.Serializer):
    folder = serializers.CharField(max_length=1000, help_text="On the host; a relative path starts at `workdir`.")


class OneLaunchReview(ApiView):
    @extend_schema(responses=out.LaunchReviewSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """The review of a version's launch procedure."""
        return self.one(out.LaunchReviewSerializer, LaunchReview(version_for(self.actor, pk)))


def launch_call(action: Callable[..., LaunchNote], summary: str) -> Any:
    class Write(ApiView):
        @extend_schema(request=TextSerializer, responses={201: out.LaunchNoteSerializer}, description=summary)
        def post(self, request: Request, pk: UUID) -> Response:
            note = action(actor=self.actor, version=version_for(self.actor, pk), **self.body(TextSerializer))
            return self.one(out.LaunchNoteSerializer, note, 201)

    return Write.as_view()


ask = launch_call(handover.ask_about_launch, "Ask about the launch procedure. An open question holds the handover.")
approve = launch_call(handover.approve_launch, "Approve the launch procedure. Not for the manifest's author.")
hand_over = launch_call(handover.hand_over, "Hand the reference over to the team. For the acceptance owner.")


class Answer(ApiView):
    @extend_schema(request=TextSerializer, responses={201: out.LaunchNoteSerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        """Answer a question on a launch procedure."""
        question = launch_question_for(self.actor, pk)
        note = handover.answer_about_launch(actor=self.actor, question=question, **self.body(TextSerializer))
        return self.one(out.LaunchNoteSerializer, note, 201)


class PlanRetrieval(ApiView):
    @extend_schema(request=FolderSerializer, responses={201: out.FinalRetrievalSerializer})
    def post(self, request: Request, reference: str, name: str) -> Response:
        """Name the folder that must be off the host before the rental ends."""
        environment = environment_for(self.actor, reference, name)
        handover.plan_retrieval(actor=self.actor, environment=environment, **self.body(FolderSerializer))
        return self.one(out.FinalRetrievalSerializer, FinalRetrieval.of(environment), 201)


class Retrievals(ApiView):
    @extend_schema(request=None, responses={201: out.RetrievalSerializer})
    def post(self, request: Request, reference: str, name: str) -> Response:
        """Export the planned folder and verify it from its destination."""
        retrieval = handover.start_retrieval(actor=self.actor, environment=environment_for(self.actor, reference, name))
        return self.one(out.RetrievalSerializer, retrieval, 201)


class OneRetrieval(ApiView):
    @extend_schema(responses=out.RetrievalSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """A final retrieval with its checks."""
        return self.one(out.RetrievalSerializer, retrieval_for(self.actor, pk))


class RetrievalEvents(EventsView):
    def job_for(self, **route: Any) -> Job:
        return retrieval_for(self.actor, route["pk"]).job


class CancelRetrieval(ApiView):
    @extend_schema(request=None, responses=out.RetrievalSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        """Ask to cancel a final retrieval."""
        cancel(actor=self.actor, work=retrieval_for(self.actor, pk))
        return self.one(out.RetrievalSerializer, retrieval_for(self.actor, pk))
