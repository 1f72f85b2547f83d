"""Questions to the provider."""

from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from acceptance.access import question_for, run_for
from acceptance.actions.questions import answer_customer, ask_about_check, ask_provider
from acceptance.api.handover import TextSerializer
from acceptance.listings import QuestionFilter
from acceptance.models import Question
from accounts.api.base import ApiView
from orders.access import order_for


class AnswerSerializer(serializers.Serializer):
    text = serializers.CharField()
    answered_by = serializers.CharField(source="answered_by.email")
    created_at = serializers.DateTimeField()


class QuestionSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    run = serializers.UUIDField(source="run_id", allow_null=True)
    check = serializers.CharField(source="check_key")
    subject = serializers.CharField()
    expected = serializers.CharField()
    observed = serializers.CharField()
    text = serializers.CharField()
    asked_by = serializers.CharField(source="asked_by.email")
    created_at = serializers.DateTimeField()
    answer = AnswerSerializer(allow_null=True)


class NewQuestionSerializer(TextSerializer):
    subject = serializers.CharField(max_length=200)


class CheckQuestionSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=4000, required=False, help_text="Default: a question made from the check.")


class Questions(ApiView):
    queryset = Question.objects.none()  # for the schema
    filterset_class = QuestionFilter

    @extend_schema(responses=QuestionSerializer(many=True))
    def get(self, request: Request, reference: str) -> Response:
        """An order's questions to the provider, newest first."""
        questions = order_for(self.actor, reference).questions
        return self.page(QuestionSerializer, questions.select_related("asked_by", "answer__answered_by"))

    @extend_schema(request=NewQuestionSerializer, responses={201: QuestionSerializer})
    def post(self, request: Request, reference: str) -> Response:
        """Ask the provider a question."""
        order = order_for(self.actor, reference)
        question = ask_provider(actor=self.actor, order=order, **self.body(NewQuestionSerializer))
        return self.one(QuestionSerializer, question, 201)


class AskAboutCheck(ApiView):
    @extend_schema(request=CheckQuestionSerializer, responses={201: QuestionSerializer})
    def post(self, request: Request, pk: UUID, key: str) -> Response:
        """Turn a discrepancy into a question to the provider, with what was expected and observed."""
        run = run_for(self.actor, pk)
        question = ask_about_check(actor=self.actor, run=run, key=key, **self.body(CheckQuestionSerializer))
        return self.one(QuestionSerializer, question, 201)


class OneQuestion(ApiView):
    @extend_schema(responses=QuestionSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """A question and its answer."""
        return self.one(QuestionSerializer, question_for(self.actor, pk))


class AnswerQuestion(ApiView):
    @extend_schema(request=TextSerializer, responses={201: QuestionSerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        """Answer a customer's question. For staff."""
        answer_customer(actor=self.actor, question=question_for(self.actor, pk), **self.body(TextSerializer))
        return self.one(QuestionSerializer, question_for(self.actor, pk), 201)
