"""The one door to each of a team's acceptance objects. Another team's looks absent."""

from typing import TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet
from django.shortcuts import get_object_or_404

from acceptance.models import Environment, LaunchNote, ManifestVersion, Question, Retrieval, Run, Survey
from accounts.models import User
from orders.access import order_for
from orders.models import Order

Row = TypeVar("Row", bound=Model)
_WORK = ("job", "environment__order__team", "delivery__host", "started_by")


def environments_of(order: Order) -> QuerySet[Environment]:
    return order.environments.select_related("current_switch__run__version", "current_switch__decided_by")


def environment_for(actor: User, reference: str, name: str) -> Environment:
    return get_object_or_404(environments_of(order_for(actor, reference)), name=name)


def version_for(actor: User, pk: UUID) -> ManifestVersion:
    return _visible(actor, ManifestVersion.objects.select_related("environment__order__team", "written_by"), pk)


def run_for(actor: User, pk: UUID) -> Run:
    return _visible(actor, Run.objects.select_related("version", *_WORK), pk)


def survey_for(actor: User, pk: UUID) -> Survey:
    return _visible(actor, Survey.objects.select_related(*_WORK), pk)


def retrieval_for(actor: User, pk: UUID) -> Retrieval:
    return _visible(actor, Retrieval.objects.select_related("plan", "receipt__given_by", *_WORK), pk)


def launch_question_for(actor: User, pk: UUID) -> LaunchNote:
    return _visible(actor, LaunchNote.objects.filter(kind=LaunchNote.Kind.QUESTION), pk, "version__environment__order")


def question_for(actor: User, pk: UUID) -> Question:
    return _visible(actor, Question.objects.select_related("order", "asked_by", "answer"), pk, "order")


def _visible(actor: User, rows: QuerySet[Row], pk: UUID, order: str = "environment__order") -> Row:
    return get_object_or_404(rows.filter(**{f"{order}__in": Order.objects.visible_to(actor)}), pk=pk)
