"""One small cast across two teams."""

from types import SimpleNamespace

import pytest


@pytest.fixture
def cast(db):
    """`admin`, `customer` (a member), `colleague` and `viewer` work in `team`; `outsider` runs `other_team`."""
    from accounts.models import Membership, Team, User

    def person(name, team=None, role=None, **fields):
        user = User.objects.create_user(f"{name}@example.com", **fields)
        if team:
            Membership.objects.create(team=team, user=user, role=role)
        return user

    team, other_team = Team.objects.create(name="Sample Lab"), Team.objects.create(name="Other Studio")
    return SimpleNamespace(
        team=team,
        other_team=other_team,
        admin=person("admin", team, "admin"),
        customer=person("customer", team, "member"),
        colleague=person("colleague", team, "member"),
        viewer=person("viewer", team, "viewer"),
        outsider=person("outsider", other_team, "admin"),
        billing=person("billing", is_billing=True),
        operator=person("operator", is_operations=True),
        approver=person("approver", is_approver=True),
        superuser=person("superuser", is_superuser=True),
    )


@pytest.fixture
def api(db):
    """`api(user)` is a client that sends a real token of that user; `api(None)` sends none."""
    from rest_framework.test import APIClient

    from accounts.actions import create_token

    def client_of(user, **token_options):
        client = APIClient()
        if user is not None:
            client.token, client.secret = create_token(actor=user, name="tests", **token_options)
            client.credentials(HTTP_AUTHORIZATION=f"Bearer {client.secret}")
        return client

    return client_of


@pytest.fixture
def signed_in(db):
    """`signed_in(user)` is a client for pages, with that user's session."""
    from django.test import Client

    def client_of(user):
        client = Client()
        client.force_login(user)
        return client

    return client_of
