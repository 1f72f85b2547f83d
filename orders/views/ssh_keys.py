"""The team gives its SSH public keys, on its own page or an order's, and staff say when a host has them."""

from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from accounts.access import team_for
from accounts.models import Team
from accounts.roles import actor_of, require_member, works_in
from common.pages import button_press, form_page
from orders import actions, forms
from orders.access import order_for
from orders.models import Order, SshKey, TeamKey


@require_safe
def team_keys(request: HttpRequest, team_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    team = team_for(actor, team_id)
    shown = {"team": team, "keys": team.ssh_keys.select_related("added_by"), "works": works_in(actor, team.pk)}
    return render(request, "orders/team_keys.html", shown)


def _keys_of(order: Order) -> str:
    return reverse("order-access", args=[order.code])


def _add(request: HttpRequest, team: Team, action: Callable[..., Any], back: str) -> HttpResponse:
    actor = actor_of(request)
    require_member(actor, team.pk)
    return form_page(
        request,
        forms.SshKeysForm,
        lambda data: action(actor=actor, **data),
        title=_("Add SSH keys"),
        intro=_("They open every host that %(team)s rents, now and later, for as long as you work in the team.")
        % {"team": team.name},
        button=_("Add the keys"),
        back=back,
    )


@sensitive_post_parameters("keys")
def add_to_team(request: HttpRequest, team_id: UUID) -> HttpResponse:
    team = team_for(actor_of(request), team_id)
    return _add(request, team, partial(actions.add_team_keys, team=team), reverse("team-keys", args=[team.pk]))


@sensitive_post_parameters("keys")
def add(request: HttpRequest, reference: str) -> HttpResponse:
    order = order_for(actor_of(request), reference)
    return _add(request, order.team, partial(actions.add_ssh_keys, order=order), _keys_of(order))


def _remove(request: HttpRequest, key: SshKey | TeamKey, back: str) -> HttpResponse:
    return button_press(
        request,
        lambda: actions.remove_ssh_key(actor=actor_of(request), key=key),
        back=back,
        done=_("The key is removed from the team. Each order shows when its host is up to date."),
    )


@require_POST
def remove_from_team(request: HttpRequest, team_id: UUID, team_key_id: UUID) -> HttpResponse:
    team = team_for(actor_of(request), team_id)
    return _remove(request, get_object_or_404(team.ssh_keys, pk=team_key_id), reverse("team-keys", args=[team.pk]))


@require_POST
def remove(request: HttpRequest, reference: str, ssh_key_id: UUID) -> HttpResponse:
    order = order_for(actor_of(request), reference)
    return _remove(request, get_object_or_404(order.ssh_keys, pk=ssh_key_id), _keys_of(order))


@require_POST
def confirm(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order, seen = order_for(actor, reference), request.POST.getlist("fingerprint")

    def confirm_them() -> None:
        actions.confirm_ssh_keys(actor=actor, order=order, fingerprints=seen)

    return button_press(request, confirm_them, back=_keys_of(order))
