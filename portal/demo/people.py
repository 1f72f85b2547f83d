"""The demo's sample accounts. None has a password: each signs in by a link that only this demo can make."""

import json
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core import signing
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from rest_framework.exceptions import AuthenticationFailed

from accounts.actions import create_team, create_token
from accounts.api.authentication import token_in
from accounts.models import Membership, Team, User

_SALT = "demo sign-in"


@dataclass(frozen=True)
class People:
    customer: User
    colleague: User
    approver: User
    operator: User
    outsider: User

    @property
    def by_role(self) -> dict[str, User]:
        return dict(vars(self))


def _person(role: str, **staff_roles: bool) -> User:
    email = f"{role}@example.com"
    known = User.objects.filter(email=email).first()
    return known or User.objects.create_user(email, None, name=f"Sample {role.capitalize()}", **staff_roles)


def team_of(user: User) -> Team:
    return user.memberships.earliest("created_at").team


@transaction.atomic
def sample_people() -> People:
    new = not User.objects.exists()
    people = People(
        customer=_person("customer"),
        colleague=_person("colleague"),
        approver=_person("approver", is_approver=True),
        operator=_person("operator", is_operations=True, is_billing=True),
        outsider=_person("outsider"),
    )
    if new:
        lab = create_team(actor=people.customer, name="Sample Imaging Lab")
        Membership.objects.create(team=lab, user=people.colleague, role=Membership.Role.MEMBER)
        create_team(actor=people.outsider, name="Sample Render Studio")
    return people


def sample_tokens(people: People, kept_in: Path) -> dict[str, str]:
    """The same tokens as at the last start, while they are valid."""
    tokens = json.loads(kept_in.read_text()) if kept_in.exists() else {}
    for role, user in people.by_role.items():
        try:
            token_in(f"Bearer {tokens.get(role, 'none')}")
        except AuthenticationFailed:
            _, tokens[role] = create_token(actor=user, name="Demo")
    write_privately(kept_in, tokens)
    return tokens


def write_privately(path: Path, data: object) -> None:
    """All at once or not at all, and for this user's eyes only."""
    draft = path.with_suffix(".part")
    draft.touch(mode=0o600)
    draft.write_text(json.dumps(data, indent=2) + "\n")
    draft.replace(path)


def sign_in_link(user: User) -> str:
    signed = signing.Signer(salt=_SALT).sign(user.email.partition("@")[0])
    return settings.SITE_URL + reverse("demo-sign-in", args=[signed])


@login_not_required
def sign_in(request: HttpRequest, signed: str) -> HttpResponse:
    if not settings.DEMO:
        raise Http404
    try:
        role = signing.Signer(salt=_SALT).unsign(signed)
    except signing.BadSignature:
        raise Http404 from None
    user = get_object_or_404(User, email=f"{role}@example.com")
    login(request, user, backend=settings.AUTHENTICATION_BACKENDS[0])
    return redirect("home")
