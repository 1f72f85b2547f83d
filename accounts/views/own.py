"""A person's own name, time zone and API tokens."""

from uuid import UUID

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts import actions, forms
from accounts.roles import actor_of
from accounts.views.shown_once import shown_once
from common.pages import button_press, form_page, page_of


def rename(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    return form_page(
        request,
        forms.NameForm,
        lambda data: actions.rename(actor=actor, **data),
        title=_("Your name"),
        button=_("Save"),
        back=reverse("account_email"),
        initial={"name": actor.name},
    )


def time_zone(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    return form_page(
        request,
        forms.TimeZoneForm,
        lambda data: actions.set_time_zone(actor=actor, **data),
        title=_("Your time zone"),
        intro=_("Pages show times in this zone. Signed records and the API always use UTC."),
        button=_("Save"),
        back=reverse("account_email"),
        initial={"time_zone": actor.time_zone},
    )


@require_safe
def tokens(request: HttpRequest) -> HttpResponse:
    page = page_of(request, actor_of(request).tokens.order_by("-created_at"))
    return render(request, "accounts/tokens.html", {"page": page})


def create_token(request: HttpRequest) -> HttpResponse:
    secrets: list[str] = []
    response = form_page(
        request,
        forms.TokenForm,
        lambda data: secrets.append(actions.create_token(actor=actor_of(request), **data)[1]),
        title=_("New API token"),
        intro=_("A token counts as you, in every team and role that you have."),
        button=_("Create the token"),
        back=reverse("tokens"),
    )
    if not secrets:
        return response
    return shown_once(
        request,
        secrets[0],
        title=_("Your new token"),
        intro=_("Keep it like a password."),
        back=reverse("tokens"),
        usage=f'curl -H "Authorization: Bearer $TOKEN" {settings.SITE_URL}{reverse("api:me")}',
    )


@require_POST
def revoke_token(request: HttpRequest, token_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    token = get_object_or_404(actor.tokens, pk=token_id)
    return button_press(
        request,
        lambda: actions.revoke_token(actor=actor, token=token),
        back=reverse("tokens"),
        done=_("The token no longer works."),
    )
