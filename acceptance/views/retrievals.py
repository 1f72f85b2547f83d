"""The pages of final retrievals."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from acceptance import forms
from acceptance.access import environment_for, retrieval_for
from acceptance.actions import retrievals
from acceptance.actions.runs import cancel
from acceptance.steps.retrieval import OFF_HOST
from acceptance.views.environments import rights
from accounts.roles import actor_of, require_member
from common.pages import button_press, form_page
from orders.access import acceptance_owner, require_acceptance_owner


def plan_retrieval(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    actor = actor_of(request)
    environment = environment_for(actor, reference, name)
    require_member(actor, environment.order.team_id)
    return form_page(
        request,
        forms.FolderForm,
        lambda data: retrievals.plan_retrieval(actor=actor, environment=environment, **data),
        title=_("Plan the final retrieval"),
        intro=_(
            "Name the folder that holds your results. Nothing is copied yet: "
            "the next page shows how to download it to your own machine."
        ),
        button=_("Plan"),
        back=f"{environment.get_absolute_url()}#retrieval",
    )


@require_POST
def start_retrieval(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    actor = actor_of(request)
    environment = environment_for(actor, reference, name)
    back = environment.get_absolute_url()
    return button_press(request, lambda: retrievals.start_retrieval(actor=actor, environment=environment), back=back)


def retrieval(request: HttpRequest, pk: UUID) -> HttpResponse:
    retrieval = retrieval_for(actor_of(request), pk)
    exported = retrieval.method == retrieval.Method.EXPORT
    confirms = exported and retrieval.awaits_receipt and actor_of(request) == acceptance_owner(retrieval.order)
    checks = retrieval.job.checks.all()
    if hasattr(retrieval, "receipt"):  # the page shows it in place of the check that it settles
        checks = checks.exclude(key=OFF_HOST.key)
    context = {"retrieval": retrieval, "checks": checks, "confirms": confirms}
    return render(request, "acceptance/retrieval.html", rights(request, retrieval.environment) | context)


@require_POST
def cancel_retrieval(request: HttpRequest, pk: UUID) -> HttpResponse:
    work = retrieval_for(actor_of(request), pk)
    return button_press(request, lambda: cancel(actor=actor_of(request), work=work), back=work.get_absolute_url())


def confirm(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor = actor_of(request)
    work = retrieval_for(actor, pk)
    require_acceptance_owner(actor, work.order)
    return form_page(
        request,
        forms.DestinationForm,
        lambda data: retrievals.confirm_retrieval(actor=actor, retrieval=work, **data),
        title=_("Say where the results went"),
        intro=_("Confirm only a place that outlasts the rented host. The reminders then stop."),
        button=_("Confirm"),
        back=work.get_absolute_url(),
    )
