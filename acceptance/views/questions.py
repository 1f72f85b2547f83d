"""The pages of questions to the provider."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from acceptance import forms
from acceptance.access import question_for, run_for
from acceptance.actions.decisions import check_of
from acceptance.actions.questions import answer_customer, ask_about_check, ask_provider, suggested_question
from acceptance.status.standing import Standing
from accounts.roles import actor_of, require_member
from common.pages import form_page
from orders.access import order_for


def ask(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    require_member(actor, order.team_id)
    return form_page(
        request,
        forms.QuestionForm,
        lambda data: ask_provider(actor=actor, order=order, **data),
        title=_("Ask the provider"),
        intro=_("The question and its answer stay on order %(reference)s.") % {"reference": order.code},
        button=_("Ask"),
        back=reverse("questions", args=[order.code]),
    )


def ask_about(request: HttpRequest, pk: UUID, key: str) -> HttpResponse:
    actor = actor_of(request)
    run = run_for(actor, pk)
    require_member(actor, run.order.team_id)
    one = check_of(Standing(run), key)
    return form_page(
        request,
        forms.TextForm,
        lambda data: ask_about_check(actor=actor, run=run, key=key, **data),
        title=_("Ask the provider"),
        intro=_("What was expected and observed goes with your question."),
        button=_("Ask"),
        back=run.get_absolute_url(),
        initial={"text": suggested_question(one.check.reason)},
        template="acceptance/decide_check.html",
        context={"run": run, "one": one},
    )


def question(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor = actor_of(request)
    question = question_for(actor, pk)
    context = {"question": question, "order": question.order}
    if request.method != "POST" and (hasattr(question, "answer") or not actor.is_staff):
        return render(request, "acceptance/question.html", context)
    return form_page(
        request,
        forms.TextForm,
        lambda data: answer_customer(actor=actor, question=question, **data),
        title=_("Answer a question on %(reference)s") % {"reference": question.order.code},
        button=_("Answer"),
        back=reverse("questions", args=[question.order.code]),
        done=_("Your answer is on the order."),
        template="acceptance/answer.html",
        context=context,
    )
