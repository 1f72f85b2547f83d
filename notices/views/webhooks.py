"""Webhooks and their delivery logs: a team's for its admins, and the provider's for operations staff."""

from uuid import UUID

from django.db.models import OuterRef, Subquery
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.roles import actor_of
from accounts.views.shown_once import shown_once
from common.pages import button_press, form_page, page_of
from notices.access import kept_team, webhook_for, webhooks_of
from notices.forms import WebhookForm
from notices.models import Webhook, WebhookAttempt, WebhookMessage
from notices.webhooks import actions


@require_safe
def webhooks(request: HttpRequest, team_id: UUID | None = None) -> HttpResponse:
    team = kept_team(actor_of(request), team_id)
    last = WebhookAttempt.objects.filter(message__webhook=OuterRef("pk"))
    rows = webhooks_of(team).annotate(last_error=Subquery(last.values("error")[:1])).order_by("created_at")
    return render(request, "notices/webhooks.html", {"team": team, "webhooks": rows})


@require_safe
def webhook(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    webhook = webhook_for(actor_of(request), webhook_id)
    messages = webhook.messages.prefetch_related("attempts").order_by("-created_at")
    if (state := request.GET.get("state")) in WebhookMessage.State.values:
        messages = messages.filter(state=state)
    page = page_of(request, messages)
    return render(request, "notices/webhook.html", {"webhook": webhook, "page": page, "state": state})


def _secret_page(request: HttpRequest, webhook: Webhook, secret: str) -> HttpResponse:
    return shown_once(
        request,
        secret,
        title=_("The secret of “%(name)s”") % {"name": webhook.name},
        intro=_("Give it to the receiver. Any Standard Webhooks library checks the signatures with it."),
        back=webhook.get_absolute_url(),
    )


def add(request: HttpRequest, team_id: UUID | None = None) -> HttpResponse:
    actor = actor_of(request)
    team = kept_team(actor, team_id)
    added: list[tuple[Webhook, str]] = []
    response = form_page(
        request,
        WebhookForm,
        lambda data: added.append(actions.add_webhook(actor=actor, team=team, **data)),
        title=_("New webhook"),
        intro=_("Rackproof posts a signed message to it when something happens on an order of %(team)s.")
        % {"team": team.name}
        if team
        else _("Rackproof posts a signed message to it when something happens on any order, or in the fleet."),
        button=_("Add the webhook"),
        back=Webhook(team=team).list_url,
        team=team,
        template="notices/webhook_form.html",
    )
    return _secret_page(request, *added[0]) if added else response


def edit(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    webhook = webhook_for(actor, webhook_id)
    return form_page(
        request,
        WebhookForm,
        lambda data: actions.change_webhook(actor=actor, webhook=webhook, **data),
        title=_("Edit “%(name)s”") % {"name": webhook.name},
        button=_("Save"),
        back=webhook.get_absolute_url(),
        template="notices/webhook_form.html",
        team=webhook.team,
        initial={name: getattr(webhook, name) for name in WebhookForm.base_fields},
    )


def replace_secret(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    webhook = webhook_for(actor, webhook_id)
    secrets: list[str] = []
    response = form_page(
        request,
        Form,
        lambda _data: secrets.append(actions.replace_secret(actor=actor, webhook=webhook)),
        title=_("New secret for “%(name)s”") % {"name": webhook.name},
        intro=_("For 24 hours messages are signed with the old one too, so that the receiver can change over."),
        button=_("Make a new secret"),
        back=webhook.get_absolute_url(),
    )
    return _secret_page(request, webhook, secrets[0]) if secrets else response


def remove(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    webhook = webhook_for(actor, webhook_id)
    return form_page(
        request,
        Form,
        lambda _data: actions.remove_webhook(actor=actor, webhook=webhook),
        title=_("Remove “%(name)s”") % {"name": webhook.name},
        intro=_("Its log goes with it, and so does whatever has not been delivered yet."),
        button=_("Remove the webhook"),
        done=_("The webhook is removed."),
        back=webhook.list_url,
    )


@require_POST
def send_test(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    webhook = webhook_for(actor, webhook_id)
    return button_press(
        request,
        lambda: actions.send_test(actor=actor, webhook=webhook),
        back=webhook.get_absolute_url(),
        done=_("A test event is on its way."),
    )


@require_POST
def resend(request: HttpRequest, webhook_id: UUID, message_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    webhook = webhook_for(actor, webhook_id)
    message = get_object_or_404(webhook.messages, pk=message_id)
    return button_press(
        request,
        lambda: actions.resend(actor=actor, message=message),
        back=webhook.get_absolute_url(),
        done=_("It is on its way again."),
    )
