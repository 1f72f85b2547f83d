"""Launch reviews and handovers."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from acceptance.access import launch_question_for, version_for
from acceptance.actions import handover
from acceptance.api import serializers as out
from acceptance.models import LaunchNote
from acceptance.status.handover import LaunchReview
from accounts.api.base import ApiView


class TextSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=4000)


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
