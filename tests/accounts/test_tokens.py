import re
from datetime import timedelta

import pytest
from django.core import serializers
from django.test import Client
from django.utils import timezone

from accounts.models import HistoryEntry, Team, Token, User

ME = "/api/v1/me/"


def test_a_token_made_on_the_page_is_shown_once_and_counts_as_its_owner(signed_in, cast):
    browser = signed_in(cast.customer)
    made = browser.post("/tokens/add/", {"name": "CI", "days": 30})
    secret = re.search(r"rpt_[0-9a-f]{48}", made.text)[0]

    assert "no-store" in made["Cache-Control"]
    assert Client().get(ME, headers={"Authorization": f"bearer {secret}"}).json()["email"] == cast.customer.email
    assert secret not in browser.get("/tokens/").text
    assert secret not in serializers.serialize("json", [*Token.objects.all(), *HistoryEntry.objects.all()])


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer rpt_unknown", "Basic abc", "Bearer a b", "Bearer é"])
def test_no_usable_token_is_401(db, header):
    response = Client().get(ME, headers={"Authorization": header} if header else {})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert response["Content-Type"] == "application/problem+json"


@pytest.mark.parametrize(
    "change, code", [("revoke", "token_revoked"), ("age", "token_expired"), ("bar", "invalid_token")]
)
def test_a_token_stops_at_once(api, cast, change, code):
    client = api(cast.customer)
    assert client.get(ME).status_code == 200
    if change == "revoke":
        assert api(cast.customer).post(f"/api/v1/tokens/{client.token.pk}/revoke/").json()["state"] == "revoked"
    elif change == "age":
        Token.objects.update(expires_at=timezone.now())
    else:
        User.objects.update(is_active=False)
    response = client.get(ME)
    assert (response.status_code, response.json()["code"]) == (401, code)


def test_another_persons_token_looks_absent(api, signed_in, cast):
    token = api(cast.customer).token
    assert api(cast.admin).post(f"/api/v1/tokens/{token.pk}/revoke/").status_code == 404
    assert signed_in(cast.operator).post(f"/tokens/{token.pk}/revoke/").status_code == 404
    assert str(token.pk) not in api(cast.admin).get("/api/v1/tokens/").text
    assert signed_in(cast.customer).post(f"/tokens/{token.pk}/revoke/").status_code == 302
    assert Token.objects.get(pk=token.pk).state == "revoked"


@pytest.mark.parametrize("read_only, status", [(False, 201), (True, 403)])
def test_a_read_only_token_only_reads(api, cast, read_only, status):
    client = api(cast.customer, read_only=read_only)
    assert client.get(ME).status_code == 200
    assert client.post("/api/v1/teams/", {"name": "New"}).status_code == status
    assert Team.objects.filter(name="New").exists() != read_only


def test_a_token_cannot_make_one_that_outlives_it(api, cast):
    made = api(cast.customer, days=2).post("/api/v1/tokens/", {"name": "child", "days": 300}).json()
    assert Token.objects.get(pk=made["id"]).expires_at <= timezone.now() + timedelta(days=2)


def test_a_session_reads_freely_and_writes_only_with_the_csrf_token(cast):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(cast.customer)
    browser.get("/tokens/")
    call = {"path": "/api/v1/teams/", "data": {"name": "New"}, "content_type": "application/json"}

    assert browser.get(ME).status_code == 200
    assert browser.get(ME, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert browser.post(**call).status_code == 403
    assert browser.post(**call, headers={"X-CSRFToken": browser.cookies["csrftoken"].value}).status_code == 201
