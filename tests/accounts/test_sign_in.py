import re
import time
from io import StringIO

import pytest
from allauth.account.models import EmailAddress
from allauth.mfa.totp.internal import auth as totp
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.test import Client

from accounts.actions import create_token
from accounts.models import HistoryEntry, Team, User
from tests.support.programs import free_port

PASSWORD = "a sample pass phrase"
SIGN_UP = {"name": "Sample Person", "team_name": "New Lab", "email": "New@Example.com", "password1": PASSWORD}


@pytest.fixture(autouse=True)
def fresh_rate_limits(db):
    cache.clear()


def link_in(text):
    return re.search(r"https?://[^/]+(/\S+)", text)[1]


def set_password(client, link, password):
    form = client.get(link, follow=True)
    return client.post(form.request["PATH_INFO"], {"password1": password, "password2": password})


def signs_in(email, password):
    client = Client()
    client.post("/accounts/login/", {"login": email, "password": password})
    return client.get("/api/v1/me/").status_code == 200


def test_signing_up_makes_a_team_with_an_admin_and_no_staff(client):
    page = client.post("/accounts/signup/", SIGN_UP | {"is_operations": "on"}, follow=True)
    me = client.get("/api/v1/me/").json()
    assert "No orders yet" in page.text
    assert (me["email"], me["name"], me["staff_roles"]) == ("new@example.com", "Sample Person", [])
    assert [(m["team"], m["role"]) for m in me["memberships"]] == [(str(Team.objects.get().pk), "admin")]
    assert signs_in("NEW@example.com", PASSWORD)
    assert not signs_in("new@example.com", "wrong")


@pytest.mark.parametrize("change", [{"email": "CUSTOMER@example.com"}, {"password1": "short"}, {"team_name": " "}])
def test_a_refused_sign_up_makes_nothing(client, cast, change):
    assert "field-error" in client.post("/accounts/signup/", SIGN_UP | change).text
    assert not Team.objects.filter(name="New Lab").exists()


def test_sign_up_survives_a_mail_server_that_is_down(client, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    assert client.post("/accounts/signup/", SIGN_UP).status_code == 302
    assert client.get("/orders/").status_code == 200


def test_a_reset_by_mail_sets_the_password_and_revokes_tokens(client, api, cast, mailoutbox):
    own, other = api(cast.customer), api(cast.colleague)
    client.post("/accounts/password/reset/", {"email": cast.customer.email})
    set_password(client, link_in(mailoutbox[0].body), PASSWORD)
    assert signs_in(cast.customer.email, PASSWORD)
    assert [token.get("/api/v1/me/").status_code for token in (own, other)] == [401, 200]


def test_with_an_authenticator_the_password_alone_is_not_enough(client, mailoutbox):
    client.post("/accounts/signup/", SIGN_UP)
    client.post(link_in(mailoutbox[0].body))
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    secret = client.get("/accounts/2fa/totp/activate/").context["form"].secret
    code = totp.format_hotp_value(totp.hotp_value(secret, next(totp.yield_hotp_counters_from_time())))
    recovery = client.post("/accounts/2fa/totp/activate/", {"code": code}, follow=True).context["unused_codes"][0]

    later = Client()
    later.post("/accounts/login/", {"login": "new@example.com", "password": PASSWORD})
    assert later.get("/api/v1/me/").status_code == 401
    later.post("/accounts/2fa/authenticate/", {"code": recovery})
    assert later.get("/api/v1/me/").status_code == 200


@pytest.mark.django_db(transaction=True)  # allauth tells of a new authenticator after the commit
@pytest.mark.parametrize("ticked, status", [({"revoke_tokens": "on"}, 401), ({}, 200)])
def test_setting_up_an_authenticator_offers_to_revoke_tokens(client, api, cast, mailoutbox, ticked, status):
    address = "/accounts/2fa/totp/activate/"
    client.post("/accounts/signup/", SIGN_UP)
    client.post(link_in(mailoutbox[0].body))
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    assert "Also revoke" not in client.get(address).text
    user = User.objects.get(email="new@example.com")
    own, other = api(user), api(cast.customer)
    create_token(actor=user, name="<b>nightly</b>")
    page = client.get(address)
    assert "Also revoke my API tokens" in page.text and "“&lt;b&gt;nightly&lt;/b&gt;”" in page.text
    assert "Incorrect code" in client.post(address, {"code": "wrong", **ticked}).text
    assert own.get("/api/v1/me/").status_code == 200
    code = totp.format_hotp_value(totp.hotp_value(page.context["form"].secret, int(time.time()) // 30))
    assert client.post(address, {"code": code, **ticked}).status_code == 302
    assert [token.get("/api/v1/me/").status_code for token in (own, other)] == [status, 200]
    assert HistoryEntry.objects.filter(action="token.revoked", actor=user).count() == (2 if ticked else 0)


def test_an_account_cannot_take_on_another_address(signed_in, cast):
    page = signed_in(cast.customer).post("/accounts/email/", {"action_add": "", "email": "owner@example.com"})
    assert "keeps the address" in page.text
    assert not EmailAddress.objects.filter(email="owner@example.com").exists()


def add_staff(*arguments):
    out = StringIO()
    call_command("add_staff", *arguments, stdout=out)
    return out.getvalue()


def test_add_staff_prints_a_link_that_sets_the_password_once(client):
    link = link_in(add_staff("First@example.com", "--role", "billing", "--role", "operations"))
    set_password(client, link, PASSWORD)
    set_password(Client(), link, "another sample phrase")
    assert signs_in("first@example.com", PASSWORD)
    assert User.objects.get().staff_roles == ["billing", "operations"]
    assert HistoryEntry.objects.filter(action="staff.role_given", actor=None).count() == 2


def test_add_staff_doubts_an_account_that_never_confirmed_its_address(cast):
    with pytest.raises(CommandError, match="not confirmed"):
        add_staff(cast.outsider.email, "--role", "approver")
    assert "approver" in add_staff(cast.outsider.email, "--role", "approver", "--trust-address")


@pytest.mark.parametrize("who, status", [("billing", 201), ("operator", 403), ("superuser", 403), ("admin", 403)])
def test_a_staff_role_is_given_only_by_a_holder(api, cast, who, status):
    body = {"email": "second@example.com", "staff_roles": ["billing"]}
    assert api(getattr(cast, who)).post("/api/v1/staff/", body).status_code == status
    assert User.objects.filter(email="second@example.com").exists() == (status == 201)


def test_staff_change_colleagues_roles_and_never_their_own(api, signed_in, cast):
    billing = api(cast.billing)
    own, other = (f"/api/v1/staff/{user.pk}/" for user in (cast.billing, cast.operator))
    assert billing.put(own, {"staff_roles": ["billing", "approver"]}).json()["code"] == "own_roles"
    assert billing.put(own, {"staff_roles": []}).json()["code"] == "own_roles"
    assert billing.put(other, {"staff_roles": ["billing"]}).json()["code"] == "role_not_held"
    signed_in(cast.billing).post(f"/staff/{cast.operator.pk}/", {"roles": ["billing", "operations"]})
    assert api(cast.operator).get("/api/v1/me/").json()["staff_roles"] == ["billing", "operations"]
    assert "Gave the billing role to operator@example.com." in signed_in(cast.approver).get("/staff/").text
    assert signed_in(cast.admin).get("/staff/").status_code == 403


def test_with_open_sign_up_off_only_an_invitation_makes_an_account(client, cast, api, settings):
    settings.REQUIRE_INVITATION = True
    form = {"name": "New", "team_name": "Own", "email": "new@example.com", "password1": "a sample pass phrase"}
    assert "By invitation only" in client.post("/accounts/signup/", form).text
    assert not User.objects.filter(email=form["email"]).exists() and "Sign up" not in client.get("/offers/").text
    invited = {"email": form["email"], "role": "member"}
    invitation = api(cast.admin).post(f"/api/v1/teams/{cast.team.pk}/invitations/", invited).json()
    sign_up = f"/accounts/signup/?invitation={invitation['id']}"
    assert "By invitation only" in client.post(sign_up, form).text  # the id is no secret; the link is
    client.get(invitation["link"])
    assert "By invitation only" in client.post("/accounts/signup/", form).text
    client.post(sign_up, form)
    assert User.objects.get(email=form["email"]).memberships.get().team == cast.team
