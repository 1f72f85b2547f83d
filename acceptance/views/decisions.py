"""The pages on which people decide. Each shows the evidence above its form."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from acceptance import files, forms
from acceptance.access import run_for
from acceptance.actions import decisions, switches
from acceptance.status.changes import changes_in_run
from acceptance.status.decider import Decider, refuse
from acceptance.status.numbers import numbers_of
from acceptance.status.standing import CheckStanding, Standing
from acceptance.status.summary import summary_of
from acceptance.steps.context import LOOSENED
from acceptance.views.environments import rights
from accounts.roles import actor_of
from common.errors import Problem
from common.pages import ReasonForm, form_page


def _standing(request: HttpRequest, pk: UUID) -> Standing:
    return Standing(run_for(actor_of(request), pk))


def _about_run(
    request: HttpRequest,
    standing: Standing,
    why_not: Callable[[Decider], Problem | None],
    action: Callable[..., object],
    form: Any = ReasonForm,
    **page: Any,
) -> HttpResponse:
    actor, run = actor_of(request), standing.run
    return form_page(
        request,
        form,
        lambda data: action(actor=actor, run=run, **data),
        back=run.get_absolute_url(),
        template="acceptance/decide_run.html",
        context={
            "run": run,
            "standing": standing,
            "summary": summary_of(standing),
            "numbers": numbers_of(standing),
            "changes": changes_in_run(run),
        },
        require=lambda: refuse(why_not(Decider(actor, standing))),
        **page,
    )


def accept(request: HttpRequest, pk: UUID) -> HttpResponse:
    standing = _standing(request, pk)
    return _about_run(
        request,
        standing,
        Decider.why_not_accept,
        decisions.accept_run,
        title=_("Accept run %(number)s") % {"number": standing.run.number},
        intro=_("Accepting signs a record that this run is good enough. Adopting its version is a later decision."),
        button=_("Accept"),
        done=_("The run is accepted and its record is signed."),
    )


def accept_baseline(request: HttpRequest, pk: UUID) -> HttpResponse:
    standing = _standing(request, pk)
    return _about_run(
        request,
        standing,
        Decider.why_not_accept_baseline,
        decisions.accept_baseline,
        title=_("Accept run %(number)s as the baseline") % {"number": standing.run.number},
        intro=_("You pass these first values and sign a record. Once it is adopted, later runs are held to them."),
        button=_("Accept"),
        done=_("The run is accepted and its record is signed."),
    )


def reject(request: HttpRequest, pk: UUID) -> HttpResponse:
    standing = _standing(request, pk)
    title = _("Reject run %(number)s") % {"number": standing.run.number}
    return _about_run(request, standing, Decider.why_not_reject, decisions.reject_run, title=title, button=_("Reject"))


def adopt(request: HttpRequest, pk: UUID) -> HttpResponse:
    standing = _standing(request, pk)
    run, current = standing.run, standing.run.environment.current_switch
    return _about_run(
        request,
        standing,
        Decider.why_not_adopt,
        switches.adopt_run,
        forms.AdoptWithWaiverForm if standing.needs_waiver else forms.AdoptForm,
        title=_("Adopt version %(number)s") % {"number": run.version.number},
        intro=_("From now on it is the reference for the tasks that you name. Nothing changes on the host."),
        button=_("Adopt"),
        done=_("Version %(number)s is the reference.") % {"number": run.version.number},
        initial={"tasks": "\n".join(current.tasks) if current else ""},
    )


def decline(request: HttpRequest, pk: UUID) -> HttpResponse:
    standing = _standing(request, pk)
    page = {"title": _("Decline version %(number)s") % {"number": standing.run.version.number}, "button": _("Decline")}
    return _about_run(request, standing, Decider.why_not_decline, switches.decline_run, **page)


def _check_context(standing: Standing, key: str) -> dict[str, Any]:
    one = decisions.check_of(standing, key)
    return {"run": standing.run, "one": one, "sheet": files.contact_sheet(standing.run, one.check.files)}


def _about_check(
    request: HttpRequest,
    standing: Standing,
    key: str,
    why_not: Callable[[Decider, CheckStanding], Problem | None],
    form: Any,
    action: Callable[..., object],
    **page: Any,
) -> HttpResponse:
    return form_page(
        request,
        form,
        lambda data: action(actor=actor_of(request), run=standing.run, key=key, **data),
        back=standing.run.get_absolute_url(),
        template="acceptance/decide_check.html",
        context=_check_context(standing, key),
        require=lambda: refuse(why_not(Decider(actor_of(request), standing), decisions.check_of(standing, key))),
        **page,
    )


def check(request: HttpRequest, pk: UUID, key: str) -> HttpResponse:
    standing = _standing(request, pk)
    return render(
        request, "acceptance/check.html", rights(request, standing.run.environment) | _check_context(standing, key)
    )


def review(request: HttpRequest, pk: UUID, key: str) -> HttpResponse:
    standing = _standing(request, pk)
    loosened = decisions.check_of(standing, key).check.step == LOOSENED
    return _about_check(
        request,
        standing,
        key,
        Decider.why_not_review,
        forms.SignOffForm if loosened else forms.ReviewForm,
        decisions.review_check,
        title=_("Sign off a loosened criterion") if loosened else _("Review a check"),
        intro=_("This version asks less than an earlier one. If you refuse, this run cannot be accepted.")
        if loosened
        else _("Only a person can judge this check. The run cannot be accepted while it is open."),
        button=_("Record the answer") if loosened else _("Record the review"),
    )


def gap(request: HttpRequest, pk: UUID, key: str) -> HttpResponse:
    return _about_check(
        request,
        _standing(request, pk),
        key,
        Decider.why_not_sign_gap,
        ReasonForm,
        decisions.accept_gap,
        title=_("Accept a gap"),
        intro=_("You go on although this check did not pass. The record lists it as a gap, with your name and reason."),
        button=_("Accept the gap"),
    )


def reassign(request: HttpRequest, pk: UUID, key: str) -> HttpResponse:
    standing = _standing(request, pk)
    order = standing.run.order
    members = standing.owners.possible.filter(memberships__team=order.team).order_by("email")
    return _about_check(
        request,
        standing,
        key,
        Decider.why_not_reassign,
        forms.ReassignForm,
        decisions.reassign_check,
        title=_("Reassign a check"),
        button=_("Reassign"),
        people=[(user.email, str(user)) for user in members],
    )
