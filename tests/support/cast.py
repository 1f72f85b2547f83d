"""One small cast across two tenants."""

from types import SimpleNamespace

import pytest


@pytest.fixture
def cast(db):
    """`admin`, `customer` (a member), `colleague` and `viewer` work in `tenant`; `outsider` runs `other_tenant`."""
    from accounts.models import Membership, Tenant, User

    def person(name, tenant=None, role=None, **fields):
        user = User.objects.create_user(f"{name}@example.com", **fields)
        if tenant:
            Membership.objects.create(tenant=tenant, user=user, role=role)
        return user

    tenant, other_tenant = Tenant.objects.create(name="Sample Lab"), Tenant.objects.create(name="Other Studio")
    return SimpleNamespace(
        tenant=tenant,
        other_tenant=other_tenant,
        admin=person("admin", tenant, "admin"),
        customer=person("customer", tenant, "member"),
        colleague=person("colleague", tenant, "member"),
        viewer=person("viewer", tenant, "viewer"),
        outsider=person("outsider", other_tenant, "admin"),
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
