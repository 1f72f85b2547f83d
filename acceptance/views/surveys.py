"""The pages of surveys and drift checks."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from acceptance import forms
from acceptance.access import environment_for, run_for, survey_for
from acceptance.actions.runs import cancel, live_delivery
from acceptance.actions.surveys import check_drift, survey_host
from acceptance.status.standing import Standing
from acceptance.views.environments import rights
from accounts.roles import actor_of, require_member
from common.pages import button_press, form_page


def new_survey(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    actor = actor_of(request)
    environment = environment_for(actor, reference, name)
    require_member(actor, environment.order.team_id)
    return form_page(
        request,
        forms.SurveyForm,
        lambda data: survey_host(actor=actor, environment=environment, **data),
        title=_("Survey this host"),
        intro=_("Rackproof reads the system, driver and packages that are really there, and drafts a manifest."),
        button=_("Survey"),
        back=environment.get_absolute_url(),
        require=lambda: live_delivery(environment.order),
    )


@require_POST
def drift(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = run_for(actor_of(request), pk)
    back = run.environment.get_absolute_url()
    return button_press(request, lambda: check_drift(actor=actor_of(request), run=run), back=back)


def survey(request: HttpRequest, pk: UUID) -> HttpResponse:
    survey = survey_for(actor_of(request), pk)
    standing = Standing(survey.against) if survey.against and survey.drifted else None
    context = {"survey": survey, "checks": survey.job.checks.all(), "standing": standing}
    return render(request, "acceptance/survey.html", rights(request, survey.environment) | context)


@require_POST
def cancel_survey(request: HttpRequest, pk: UUID) -> HttpResponse:
    survey = survey_for(actor_of(request), pk)
    return button_press(request, lambda: cancel(actor=actor_of(request), work=survey), back=survey.get_absolute_url())
