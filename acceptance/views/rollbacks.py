"""The pages on which a rollback is asked for and decided."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from acceptance import forms
from acceptance.access import environment_for
from acceptance.actions import switches
from acceptance.status.changes import changes_in_run
from acceptance.status.run_rows import Owners
from acceptance.status.standing import Standing
from acceptance.turns import switch_party
from accounts.roles import actor_of, require_member
from common.pages import ReasonForm, RefusalRedirect, form_page
from orders.access import require_switch_owner


def rollback(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    actor = actor_of(request)
    environment = environment_for(actor, reference, name)
    require_switch_owner(actor, environment.order)
    current = environment.current_switch
    if current is None or current.way_back is None:
        messages.error(request, _("There is no earlier adoption to restore."))
        return RefusalRedirect(environment.get_absolute_url())
    numbers = {"now": current.run.version.number, "earlier": current.way_back.run.version.number}
    return form_page(
        request,
        forms.RollbackForm,
        lambda data: switches.roll_back(actor=actor, environment=environment, **data),
        title=_("Roll back from version %(now)s to version %(earlier)s") % numbers,
        intro=_("Nothing changes on the host. Scripts that ask which version to use get the earlier one."),
        button=_("Roll back"),
        back=environment.get_absolute_url(),
        done=_("Version %(earlier)s is the reference again.") % numbers,
        initial={"from_switch": current.pk},
        template="acceptance/rollback.html",
        context={
            "restored": Standing(current.way_back.run),
            "left": Standing(current.run),
            "switch": current.way_back,
            "lost_tasks": current.tasks_lost_by_rollback,
            "changes": changes_in_run(current.run),
            "asked": environment.open_rollback_request(),
        },
    )


def ask(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    actor = actor_of(request)
    environment = environment_for(actor, reference, name)
    require_member(actor, environment.order.team_id)
    current = environment.current_switch
    return form_page(
        request,
        ReasonForm,
        lambda data: switches.request_rollback(actor=actor, environment=environment, **data).environment,
        title=_("Ask for a rollback"),
        intro=_("The decision is for %(owner)s.") % {"owner": switch_party(Owners(environment.order)).name},
        button=_("Ask"),
        back=environment.get_absolute_url(),
        template="acceptance/ask_rollback.html",
        context={"lost_tasks": current.tasks_lost_by_rollback if current else []},
        require=lambda: switches.switch_to_ask_about(environment),
    )


def decline(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    actor = actor_of(request)
    environment = environment_for(actor, reference, name)
    require_switch_owner(actor, environment.order)
    return form_page(
        request,
        ReasonForm,
        lambda data: switches.decline_rollback(actor=actor, environment=environment, **data).environment,
        title=_("Decline the rollback"),
        button=_("Decline"),
        require=lambda: switches.request_to_decline(environment),
        back=environment.get_absolute_url(),
    )
