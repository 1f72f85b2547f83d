"""What is named at start, and what is safe without being asked for."""

import json
import logging
import re
from pathlib import Path

import pytest
from django.urls import reverse

from portal.config import environment
from portal.config.logs import Formatter
from tests.portal.test_isolation import routes
from tests.support.programs import free_port

pytestmark = pytest.mark.slow

CLOSED = f"postgres://rackproof:sample-password@127.0.0.1:{free_port()}/portal"
OIDC = {"RACKPROOF_OIDC_CLIENT_ID": "portal", "RACKPROOF_OIDC_CLIENT_SECRET": "sample"}


@pytest.mark.parametrize(
    "settings, named",
    [
        ({"REDIS_URL": "redis://127.0.0.1:1"}, "so DATABASE_URL must be set too"),
        ({"DATABASE_URL": CLOSED}, "(DATABASE_URL) cannot be used: connection failed"),
        ({"DATABASE_URL": "postgres://rackproof:sample-password/@127.0.0.1/portal"}, "DATABASE_URL is not a URL"),
        ({"RACKPROOF_URL": "https://portal.example.com/rackproof"}, "RACKPROOF_URL takes only"),
        ({"RACKPROOF_SECRET_KEY": "changeme"}, "RACKPROOF_SECRET_KEY needs 50"),
        ({"RACKPROOF_TRUSTED_PROXIES": "*"}, "RACKPROOF_TRUSTED_PROXIES must list"),
        ({"RACKPROOF_REQUIRE_STAFF_TOTP": "always"}, "RACKPROOF_REQUIRE_STAFF_TOTP must be one of"),
        ({"RACKPROOF_REQUIRE_STAFF_OTP": "1"}, "Did you mean RACKPROOF_REQUIRE_STAFF_TOTP?"),
        ({"RACKPROOF_S3_PREFIX": "portal"}, "RACKPROOF_S3_BUCKET and"),
        (OIDC, "RACKPROOF_OIDC_ISSUER must be set too"),
        (OIDC | {"RACKPROOF_OIDC_ISSUER": "http://id.example.com"}, "must start with https://"),
    ],
)
def test_a_wrong_setting_is_named_at_start(rackproof, settings, named):
    refused = rackproof("serve", "--port", 0, **settings)
    assert refused.returncode == 2 and named in refused.stderr, refused.stderr
    assert "Traceback" not in refused.stderr and "sample-password" not in refused.stderr


def test_several_processes_need_redis(rackproof):
    assert "--workers needs" in rackproof("serve", "--port", 0, "--workers", 2).stderr


def test_the_deploy_check_is_clean_on_https(rackproof):
    check = ("manage", "check", "--deploy", "--fail-level", "WARNING")
    done = rackproof(*check, RACKPROOF_URL="https://portal.example.com")
    assert "no issues (0 silenced)" in done.stdout, done.stderr


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "running.md").read_text()
    assert len(environment.KNOWN) > 20
    assert environment.KNOWN - set(re.findall(r"`(\w+)", page)) == {"RACKPROOF_DEMO"}


@pytest.mark.parametrize("as_json", [True, False])
def test_logs_hold_no_secrets(as_json, caplog):
    secret = "s3cr3t"
    links = []
    for name, route in routes():
        parameters = set(route.pattern.regex.groupindex)
        if parameters & {"secret", "token", "signed"} or ("key" in parameters and name.startswith("account_")):
            links.append(reverse(name, kwargs={key: "a.pdf" if key == "name" else secret for key in parameters}))
    assert len(links) >= 7
    texts = [
        *links,
        f"/accounts/login/?next=%2Finvitations%2F{secret}%2F",
        f"/accounts/oidc/sso/login/callback/?code={secret}",
        f"postgres://rackproof:p@{secret}@db/portal",
        f"Authorization: Bearer {secret}",
        f"rpt_{secret} whsec_{secret} password={secret}",
        f"the configured-{secret} key",
        f"-----BEGIN OPENSSH PRIVATE KEY-----\n{secret}\n-----END OPENSSH PRIVATE KEY-----",
    ]
    for text in texts:
        try:
            raise ValueError(text)
        except ValueError:
            logging.getLogger("sample").exception("Failed at /orders/: %s", text, extra={"path": text})
    lines = [Formatter(as_json, [f"configured-{secret}", None]).format(record) for record in caplog.records]
    assert len(lines) == len(texts)
    for line in lines:
        assert secret not in line and "Failed at /orders/" in line and "Traceback" in line
        assert not as_json or ("\n" not in line and json.loads(line)["level"] == "error")


def test_metrics_are_not_public_and_name_no_team(client, cast, signed_in, settings):
    assert client.get("/metrics", HTTP_AUTHORIZATION="Bearer ").status_code == 404
    settings.METRICS_TOKEN = "sample-metrics-token"
    assert signed_in(cast.operator).get("/metrics").status_code == 401
    signed_in(cast.admin).get(cast.team.get_absolute_url())
    metrics = client.get("/metrics", HTTP_AUTHORIZATION="Bearer sample-metrics-token").text
    assert 'view="team"' in metrics and 'rackproof_jobs{state="running"} 0.0' in metrics
    assert not [word for word in (str(cast.team.pk), cast.team.name, "example.com") if word in metrics]


def test_an_untrusted_proxy_is_named_rather_than_redirected_for_ever(client, settings):
    settings.SECURE_SSL_REDIRECT = True
    assert client.get("/offers/").status_code == 301
    assert "RACKPROOF_TRUSTED_PROXIES" in client.get("/offers/", HTTP_X_FORWARDED_PROTO="https").text
    assert client.get("/healthz", HTTP_HOST="192.0.2.1").status_code == 200
