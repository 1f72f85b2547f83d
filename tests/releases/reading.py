"""Read all of a restored sample. It runs as a process of its own, with that installation's settings."""

import hashlib
import io
import json
import os
import sys
import zipfile
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock

import asyncssh
from django.apps import apps
from django.conf import settings
from django.contrib.auth import get_user_model
from django.db import connection
from django.test import Client
from pypdf import PdfReader

from common import envelopes
from common.encryption import decrypt
from portal.processes.startup import load_django
from tests.releases import PASSWORD

# Each new model adds to the first two, and an order that was never opened gains its environment.
GROWING = ("auth_permission", "django_content_type", "acceptance_environment")
RENAMED = {"accounts_tenant": "accounts_team", "inspections_measurement": "inspections_reportedgpu"}


@contextmanager
def at(moment):
    """Stop the portal's clock, so that nothing depends on the day of the test."""

    class Stopped(datetime):
        @classmethod
        def now(cls, tz=None):
            return moment.astimezone(tz)

    with mock.patch("django.utils.timezone.datetime", Stopped):
        yield


def digest(content):
    return hashlib.sha256(content).hexdigest()


def rows_of(model):
    rows = list(apps.get_model(model).objects.all())
    assert rows, model
    return rows


class Portal:
    def __init__(self, tokens):
        self.tokens, self.browsers = tokens, {}

    def call(self, role, path):
        headers = {"Authorization": f"Bearer {self.tokens[role]}"}
        return Client(HTTP_HOST="127.0.0.1").get(f"/api/v1/{path}", headers=headers)

    def open(self, role, path):
        if role not in self.browsers:
            self.browsers[role] = Client(HTTP_HOST="127.0.0.1")
            user = get_user_model().objects.get(email=f"{role}@example.com")
            self.browsers[role].force_login(user, settings.AUTHENTICATION_BACKENDS[0])
        response = self.browsers[role].get(path, follow=True)
        assert response.status_code == 200 and "/login/" not in response.request["PATH_INFO"], (role, path, response)

    def answer(self, role, path):
        """What must stay of an answer. What is long and may never change is kept as a digest."""
        response = self.call(role, path)
        content = response.getvalue()
        assert response.status_code == 200, (role, path, content)
        if response["Content-Type"] == "application/pdf":  # its layout may change, but it must show its subject
            text = "".join(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)
            return {"shows_its_id": path.split("/")[1] in "".join(text.split())}
        if path.endswith(("/record/", ".dsse.json")):
            return {"sha256": digest(json.dumps(json.loads(content), sort_keys=True).encode())}
        if "/files/" in path or path.endswith("/evidence/"):
            return {"sha256": digest(content)}
        found = json.loads(content)
        if "results" in found:
            found = {"results": self.every_page(role, found)}
        if path.endswith("/events/"):
            events = [[event[key] for key in ("number", "step", "kind", "data", "at")] for event in found["results"]]
            return {"events": len(events), "sha256": digest(json.dumps(events, sort_keys=True).encode())}
        return found

    def every_page(self, role, page):
        following = page["next"] and self.call(role, page["next"].partition("/api/v1/")[2]).json()
        return page["results"] + (self.every_page(role, following) if following else [])


def losses(then, now, where):
    """An object may gain fields, and the inbox kinds. Nothing else may differ."""
    if where == "me/notices/.kinds":
        now = [kind for kind in now if kind in then]
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from losses(value, now.get(key, "(absent)"), f"{where}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for number, pair in enumerate(zip(then, now, strict=True)):
            yield from losses(*pair, f"{where}[{number}]")
    elif then != now or isinstance(then, bool) != isinstance(now, bool):
        yield f"{where} was {then!r:.300} and is {now!r:.300}"


def every_row_is_there(sample):
    with zipfile.ZipFile(sample / "backup.zip") as archive, connection.cursor() as cursor:
        for table, count in json.loads(archive.read("rackproof-backup.json"))["rows"].items():
            cursor.execute(f"SELECT count(*) FROM {RENAMED.get(table, table)}")
            [found] = cursor.fetchone()
            assert found >= count if table in GROWING else found == count, (table, count, found)


def the_inbox_is_still_right():
    from notices.inbox.refreshing import rebuild

    items = apps.get_model("notices.Item").objects.order_by("pk")
    stored = list(items.values())
    assert rebuild() and list(items.values()) == stored


def manifests_are_still_understood():
    for version in rows_of("acceptance.ManifestVersion"):
        assert digest(version.source.encode()) == version.sha256
        assert version.application.startswith(version.manifest.application.name)
    for survey in rows_of("acceptance.Survey"):
        assert survey.manifest.workdir


def files_match_their_hashes():
    for model in ("remote.Attachment", "inspections.Evidence", "inspections.Photo", "inspections.Printout"):
        for row in rows_of(model):
            with row.file.open() as file:
                assert digest(file.read()) == row.sha256, row.file.name


def secrets_open(facts):
    for host in rows_of("remote.Host"):
        private = asyncssh.import_private_key(decrypt(host.encrypted_private_key))
        assert private.public_data == asyncssh.import_public_key(host.public_key).public_data
    assert [decrypt(webhook.encrypted_secret) for webhook in rows_of("notices.Webhook")] == [facts["webhook_secret"]]
    for store in apps.get_model("orders.BtcpayStore").objects.all():
        assert decrypt(store.encrypted_api_key) and decrypt(store.encrypted_webhook_secret)
    [totp] = rows_of("mfa.Authenticator")
    assert decrypt(totp.data["secret"]) == facts["totp_secret"]
    assert totp.user.check_password(PASSWORD)


def signatures_verify(portal):
    from accounts.signing import sign

    keys = {key["key_id"]: key["public_key_pem"] for key in portal.call("customer", "signing-keys/").json()["results"]}
    used = set()

    def subjects(envelope):
        used.add(key_id := envelope["signatures"][0]["keyid"])
        statement = envelopes.open_envelope(envelope, keys[key_id])
        envelopes.open_envelope(again := sign(statement), keys[again["signatures"][0]["keyid"]])  # the key still signs
        return {subject["name"]: subject["digest"]["sha256"] for subject in statement["subject"]}

    for record in rows_of("acceptance.AcceptanceRecord"):
        bound = subjects(record.envelope)
        assert bound["run"] == digest(portal.call("customer", f"runs/{record.run_id}/record/evidence/").getvalue())
        assert bound["manifest"] == digest(record.run.version.source.encode())
    for report in rows_of("inspections.Report"):
        document = portal.call("operator", f"reports/{report.code}/files/report.json").getvalue()
        assert digest(document) in subjects(report.envelope).values()
    assert used == set(keys) and len(keys) == 2


def the_story_reads_as_it_happened(portal, order):
    def listed(what):
        return portal.call("customer", f"orders/{order}/environments/default/{what}/").json()["results"][::-1]

    runs = listed("runs")
    assert [(run["version"], run["verdict"]) for run in runs] == [(1, "passed"), (2, "failed"), (3, "passed")]
    assert "99 of 100 results; 057 is missing" in portal.call("customer", f"runs/{runs[1]['id']}/").text
    switches = [(switch["kind"], switch["version"]) for switch in listed("switches")]
    assert switches == [("adoption", 1), ("adoption", 3), ("rollback", 1)]
    assert portal.call("outsider", f"orders/{order}/").status_code == 404


def main(sample):
    facts = json.loads((sample / "facts.json").read_text())
    os.environ["RACKPROOF_URL"] = facts["url"]  # answers hold it; nothing listens there
    load_django()
    answers = [json.loads(line) for line in (sample / "answers.jsonl").read_bytes().splitlines()]
    moment = datetime.fromisoformat(facts["moment"])

    every_row_is_there(sample)
    manifests_are_still_understood()
    files_match_their_hashes()
    secrets_open(facts)
    with at(moment):
        portal = Portal(facts["tokens"])
        lost = [loss for role, path, then in answers for loss in losses(then, portal.answer(role, path), path)]
        assert not lost, "\n".join(lost)
        the_story_reads_as_it_happened(portal, facts["order"])
        signatures_verify(portal)
        the_inbox_is_still_right()
        for page in facts["pages"]:
            portal.open(*page.split())
    with at(moment + timedelta(days=3650)):  # the rentals are over, and the tokens too
        portal = Portal(facts["tokens"])
        assert portal.call("customer", "me/").json()["code"] == "token_expired"
        for page in facts["pages"]:
            portal.open(*page.split())
        assert Client(HTTP_HOST="127.0.0.1").get(facts["share_link"]).status_code == 200
    print(f"Read {len(answers)} answers and {len(facts['pages'])} pages.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
