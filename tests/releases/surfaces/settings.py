"""The environment variables that the portal reads, the values that it takes and refuses, and where they end up."""

import json
import re
import subprocess
import sys

from tests.support.portal import clean_environment

# Nothing connects to these addresses: the settings are only loaded and printed.
GOOD = {
    "DATABASE_URL": "postgres://sample@127.0.0.1:1/a-database",
    "REDIS_URL": "rediss://127.0.0.1:1/7",
    "RACKPROOF_URL": "https://portal.example.com",
    "RACKPROOF_SECRET_KEY": "a-sample-secret-key-that-protects-nothing-0123456789",
    "RACKPROOF_ENCRYPTION_KEY": "a-sample-encryption-key-that-protects-nothing-0123456789",
    "RACKPROOF_S3_BUCKET": "a-bucket",
    "RACKPROOF_S3_ACCESS_KEY": "an-access-key",
    "RACKPROOF_S3_SECRET_KEY": "a-bucket-secret",
    "RACKPROOF_S3_ENDPOINT": "http://127.0.0.1:2",
    "RACKPROOF_S3_REGION": "a-region",
    "RACKPROOF_S3_PREFIX": "a-prefix",
    "RACKPROOF_EMAIL_URL": "smtp+tls://sample:a-mail-secret@127.0.0.1:3",
    "RACKPROOF_EMAIL_FROM": "sender@example.com",
    "RACKPROOF_TRUSTED_PROXIES": "127.1.0.0/16",
    "RACKPROOF_WEBHOOK_NETWORKS": "127.2.0.0/16",
    "RACKPROOF_REQUIRE_STAFF_TOTP": "1",
    "RACKPROOF_OIDC_ISSUER": "https://127.0.0.1:4",
    "RACKPROOF_OIDC_CLIENT_ID": "a-client",
    "RACKPROOF_OIDC_CLIENT_SECRET": "a-client-secret",
    "RACKPROOF_OIDC_NAME": "a-provider",
    "RACKPROOF_API_RATE_LIMIT": "987654",
    "RACKPROOF_WORKER_SLOTS": "876543",
    "RACKPROOF_DRIFT_HOURS": "765432",
    "RACKPROOF_METRICS_TOKEN": "a-sample-metrics-token",
    "RACKPROOF_LOG_FORMAT": "plain",
    "RACKPROOF_LOG_REQUESTS": "yes",
}
# One process tries them all, since settings that were refused are read anew.
TRY = """
import contextlib, io, json, os, sys
from portal.cli import main

def attempt(**settings):
    before = dict(os.environ)
    os.environ.update(settings)
    with contextlib.redirect_stdout(io.StringIO()) as said, contextlib.redirect_stderr(said):
        status = main(["manage", "diffsettings", "--all"])
    os.environ.clear()
    os.environ.update(before)
    return status, said.getvalue()

print(json.dumps([attempt(**settings) for settings in json.loads(sys.argv[1])]))
"""
TAKE_ANYTHING = ("EMAIL_FROM", "S3_BUCKET", "ACCESS_KEY", "S3_SECRET_KEY", "REGION", "PREFIX", "_ID", "_SECRET", "NAME")


def observe(folder):
    good = GOOD | {"RACKPROOF_DATA_DIR": str(folder.resolve() / "a-folder")}
    checked = [name for name in GOOD if not name.endswith(TAKE_ANYTHING)]
    attempts = json.dumps([*({name: "wrong"} for name in checked), {}])
    done = subprocess.run([sys.executable, "-c", TRY, attempts], env=clean_environment(**good), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    *refusals, (status, printed) = json.loads(done.stdout)
    assert status == 0, printed
    values = set(re.findall(r"[^\s'\"(),]+", printed))
    found = {name: ["is used"] * (value in values and len(value) > 5) for name, value in good.items()}
    for name, (status, said) in zip(checked, refusals, strict=True):
        found[name] += [f"wrong exits {status}", *["is named when wrong"] * (name in said)]
    return found
