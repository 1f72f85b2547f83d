"""Required second factors, single sign-on and rate limits."""

import base64
import hashlib
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal import auth as totp
from allauth.socialaccount.models import SocialAccount
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from cryptography.hazmat.primitives.asymmetric import rsa
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client

from accounts.api import throttling
from accounts.models import User
from portal.asgi import application
from portal.config import services
from portal.urls import sockets
from tests.support.programs import free_port

PASSWORD = "a sample pass phrase"
SIGN_UP = {"name": "Sample Person", "team_name": "New Lab", "email": "new@example.com", "password1": PASSWORD}
ACTIVATE = "/accounts/2fa/totp/activate/"


def with_password(user):
    user.set_password(PASSWORD)
    user.save()
    EmailAddress.objects.create(user=user, email=user.email, primary=True, verified=True)


def sign_in(user, password=PASSWORD):
    client = Client()
    return client, client.post("/accounts/login/", {"login": user.email, "password": password})


def set_up_app(client):
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    secret = client.get(ACTIVATE).context["form"].secret
    code = totp.format_hotp_value(totp.hotp_value(secret, int(time.time()) // 30))
    assert client.post(ACTIVATE, {"code": code}).status_code == 302
    return secret


@async_to_sync
async def socket_opens(header, value):
    [path] = [f"/{route.pattern}" for route in sockets if route.name == "inspections-socket"]
    scope = {"type": "websocket", "path": path, "headers": [(header.encode(), value.encode())]}
    socket = ApplicationCommunicator(application, scope)
    await socket.send_input({"type": "websocket.connect"})
    answer = await socket.receive_output(60)
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(60)
    return answer["type"] == "websocket.accept"


@pytest.mark.django_db(transaction=True)
def test_staff_get_nowhere_until_they_have_an_authenticator_app(cast, api, signed_in, settings):
    with_password(cast.operator)
    (client, _), (other_session, _), script = sign_in(cast.operator), sign_in(cast.operator), api(cast.operator)

    def doors():
        statuses = [client.get("/staff/"), client.get("/api/v1/staff/"), script.get("/api/v1/staff/")]
        headers = {
            "cookie": f"sessionid={client.cookies['sessionid'].value}",
            "authorization": f"Bearer {script.secret}",
        }
        return [response.status_code for response in statuses] + [socket_opens(*item) for item in headers.items()]

    open_doors, shut_doors = [200, 200, 200, True, True], [302, 403, 403, False, False]
    assert doors() == open_doors
    settings.REQUIRE_STAFF_TOTP = True
    assert doors() == shut_doors
    assert client.post("/tokens/add/", {"name": "CI", "days": 7}).url == ACTIVATE
    assert signed_in(cast.customer).get("/orders/").status_code == 200

    secret = set_up_app(client)
    assert doors() == open_doors
    assert other_session.get("/api/v1/staff/").status_code == 401  # it never gave a code
    stored = [*Authenticator.objects.values_list("data"), *(row.get_decoded() for row in Session.objects.all())]
    assert secret not in str(stored)
    assert sign_in(cast.operator)[1].url == "/accounts/2fa/authenticate/"

    call_command("remove_second_factor", cast.operator.email)
    assert doors() == shut_doors


def test_guessing_passwords_is_stopped(cast):
    with_password(cast.customer)
    with_password(cast.colleague)
    for _ in range(5):
        sign_in(cast.customer, "a wrong guess")
    assert "Too many failed login attempts" in sign_in(cast.customer)[1].text
    assert sign_in(cast.colleague)[1].status_code == 302
    answers = [Client().post("/accounts/login/") for _ in range(31)]
    assert (answers[-1].status_code, "Too many attempts" in answers[-1].text) == (429, True)


def test_another_host_header_gives_no_new_guesses_and_steers_no_link(cast, settings, mailoutbox):
    with_password(cast.customer)
    for port, password in enumerate(["a wrong guess"] * 5 + [PASSWORD], 1):
        client = Client(HTTP_HOST=f"localhost:{port}", REMOTE_ADDR=f"192.0.2.{port}")
        answer = client.post("/accounts/login/", {"login": cast.customer.email, "password": password})
    assert "Too many failed login attempts" in answer.text

    client.post("/accounts/password/reset/", {"email": cast.customer.email})
    client.post("/accounts/signup/", SIGN_UP)
    links = [re.search(r"http\S+/accounts/", mail.body)[0] for mail in mailoutbox]
    assert links == [f"{settings.SITE_URL}/accounts/"] * 2


def test_an_address_is_confirmed_only_by_whoever_holds_both_the_link_and_the_account(db, mailoutbox):
    holder = Client()
    holder.post("/accounts/signup/", SIGN_UP)
    link = re.search(r"/accounts/confirm-email/\S+", mailoutbox[0].body)[0]
    assert Client().post(link).url.startswith("/accounts/login/?next=/accounts/confirm-email/")
    assert not EmailAddress.objects.get().verified
    holder.post(link)
    assert EmailAddress.objects.get().verified


def test_a_look_alike_address_gets_no_account(through_provider):
    look_alike = "new@ma\N{LATIN SMALL LETTER DOTLESS I}l.example.com"
    assert "ASCII" in Client().post("/accounts/signup/", SIGN_UP | {"email": look_alike}).text
    assert through_provider(look_alike)[0].status_code == 403
    assert not User.objects.exists()


def test_calls_with_a_bad_token_are_limited_by_address(cast, api, settings, monkeypatch):
    monkeypatch.setattr(throttling, "time", SimpleNamespace(time=lambda: 615.0))
    settings.API_RATE_LIMIT = 3
    tokens = ["Bearer rpt_wrong", "", "nonsense", "Bearer rpt_other", ""]
    answers = [Client().get("/api/v1/me/", HTTP_AUTHORIZATION=token) for token in tokens]
    assert [answer.status_code for answer in answers] == [401, 401, 401, 429, 429]
    assert Client(REMOTE_ADDR="192.0.2.1").get("/api/v1/me/").status_code == 401
    assert api(cast.customer).get("/api/v1/me/").status_code == 200


def test_the_api_limits_each_person_for_a_minute(cast, api, settings, monkeypatch):
    assert settings.API_RATE_LIMIT >= 10 * 10 * 60  # ten scripts that each poll ten times a second
    clock = SimpleNamespace(time=lambda: 615.0)
    monkeypatch.setattr(throttling, "time", clock)
    settings.API_RATE_LIMIT = 3
    answers = [api(cast.customer).get("/api/v1/me/") for _ in range(4)]  # a new token gives no new allowance
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert (answers[3]["Content-Type"], answers[3]["Retry-After"]) == ("application/problem+json", "45")
    assert answers[3].json()["code"] == "throttled"
    assert api(cast.colleague).get("/api/v1/me/").status_code == 200
    strangers = [Client().get("/api/v1/signing-keys/", HTTP_X_FORWARDED_FOR=f"192.0.2.{n}") for n in range(4)]
    assert [answer.status_code for answer in strangers] == [200, 200, 200, 429]
    clock.time = lambda: 660.0
    assert api(cast.customer).get("/api/v1/me/").status_code == 200


def test_a_read_only_token_changes_nothing(cast, api):
    reader = api(cast.admin, read_only=True)
    assert reader.get("/api/v1/me/").status_code == 200
    for method, path in (("post", "tokens/"), ("patch", "me/"), ("post", "teams/")):
        assert getattr(reader, method)(f"/api/v1/{path}", {"name": "x"}).json()["code"] == "read_only_token"


class Provider(BaseHTTPRequestHandler):
    """Discovery, a token endpoint that checks the client's secret and PKCE, and user info."""

    def do_GET(self):
        url = self.server.url
        endpoints = {f"{name}_endpoint": f"{url}/{name}" for name in ("authorization", "token", "userinfo")}
        discovery = {"issuer": url, "jwks_uri": f"{url}/keys", **endpoints}
        self.answer(200, self.server.claims if self.path == "/userinfo" else discovery)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if (form["client_secret"], form["code"], proof.decode()) != ("sample-secret", "right", self.server.challenge):
            return self.answer(400, {"error": "invalid_grant"})
        claims = {"iss": self.server.url, "aud": "portal", "exp": int(time.time()) + 600} | self.server.claims
        self.answer(200, {"access_token": "sample", "id_token": jwt.encode(claims, self.server.key, "RS256")})

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


def use_provider(url, settings, monkeypatch):
    for name, value in {"ISSUER": url, "CLIENT_ID": "portal", "CLIENT_SECRET": "sample-secret"}.items():
        monkeypatch.setenv(f"RACKPROOF_OIDC_{name}", value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": services.sign_in_providers()}}


@pytest.fixture
def through_provider(db, settings, monkeypatch):
    """Sign in with these claims. Gives the portal's answer, and the address that is then signed in."""
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        server.url, server.key = f"http://127.0.0.1:{server.server_port}", rsa.generate_private_key(65537, 2048)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        use_provider(server.url, settings, monkeypatch)

        def go(email, code="right", state=None, opening="/offers/", **claims):
            (client := Client()).get(opening)
            assert 'href="/accounts/oidc/sso/login/"' in client.get("/accounts/login/").text
            asked = dict(parse_qsl(urlsplit(client.get("/accounts/oidc/sso/login/").url).query))
            server.challenge = asked["code_challenge"]
            server.claims = {"sub": "1", "email": email, "email_verified": True, "name": "Sample Person"} | claims
            answer = client.get(urlsplit(asked["redirect_uri"]).path, {"code": code, "state": state or asked["state"]})
            return answer, client.get("/api/v1/me/").json().get("email")

        yield go
        server.shutdown()


def test_single_sign_on_makes_an_account_once_and_gives_it_no_role(through_provider):
    answer, who = through_provider("New@example.com")
    assert (answer.url, who) == ("/teams/add/", "new@example.com")
    assert through_provider("new@example.com")[1] == "new@example.com"
    user = User.objects.get()
    assert (user.name, user.is_staff, user.has_usable_password()) == ("Sample Person", False, False)


def test_with_open_sign_up_off_single_sign_on_admits_only_the_invited_address(through_provider, cast, api, settings):
    settings.REQUIRE_INVITATION = True
    invited = {"email": "new@example.com", "role": "member"}
    link = api(cast.admin).post(f"/api/v1/teams/{cast.team.pk}/invitations/", invited).json()["link"]
    assert through_provider("new@example.com")[1] is None
    assert through_provider("stranger@example.com", opening=link)[1] is None
    assert through_provider("new@example.com", opening=link)[1] == "new@example.com"


def test_an_account_is_joined_only_when_both_sides_confirmed_its_address(through_provider, cast):
    with_password(cast.operator)
    for email, claims in (
        (cast.operator.email, {"email_verified": False}),
        (cast.operator.email, {"email_verified": "false"}),
        (cast.operator.email, {"email_verified": None}),
        (cast.operator.email, {"aud": "another client"}),
        (cast.operator.email, {"code": "wrong"}),
        (cast.operator.email, {"state": "forged"}),
        ("new@example.com", {"email_verified": False}),
        (cast.customer.email, {}),  # anyone could have made this account
    ):
        answer, who = through_provider(email, **claims)
        assert (answer.status_code in (401, 403), who) == (True, None), claims
    assert not SocialAccount.objects.exists()
    assert through_provider(cast.operator.email)[1] == cast.operator.email
    assert through_provider("someone-else@example.com")[1] is None  # the same subject, from another provider


def test_single_sign_on_still_asks_for_the_second_factor(through_provider, cast):
    with_password(cast.operator)
    set_up_app(sign_in(cast.operator)[0])
    answer, who = through_provider(cast.operator.email)
    assert (answer.url, who) == ("/accounts/2fa/authenticate/", None)


def test_a_provider_that_is_away_or_not_set_up_is_no_server_error(db, client, settings, monkeypatch):
    assert client.get("/accounts/oidc/sso/login/").status_code == 404
    assert "/oidc/" not in client.get("/accounts/login/").text
    use_provider(f"http://127.0.0.1:{free_port()}", settings, monkeypatch)
    assert "could not be reached" in client.get("/accounts/oidc/sso/login/").text
