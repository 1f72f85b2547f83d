import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone
from rest_framework.parsers import MultiPartParser
from rest_framework.response import Response
from rest_framework.test import APIRequestFactory, force_authenticate

from accounts.actions import remove_member
from accounts.api.base import ApiView
from accounts.models import StoredAnswer, Team
from accounts.tasks import forget_expired

TEAMS = "/api/v1/teams/"
KEY = {"Idempotency-Key": "one"}


def made():
    return Team.objects.filter(name="New").count()


def test_a_repeated_post_acts_once_and_answers_the_same(api, cast):
    client = api(cast.customer)
    first, again = (client.post(TEAMS, {"name": "New"}, headers=KEY) for _ in range(2))
    assert (again.status_code, again.content, again["Content-Type"]) == (201, first.content, first["Content-Type"])
    assert again["Idempotent-Replayed"] == "true"
    assert made() == 1


def test_without_a_key_or_by_another_user_each_post_acts(api, cast):
    api(cast.customer).post(TEAMS, {"name": "New"}, headers=KEY)
    api(cast.outsider).post(TEAMS, {"name": "New"}, headers=KEY)
    api(cast.customer).post(TEAMS, {"name": "New"})
    assert made() == 3


@pytest.mark.parametrize("path, name", [(TEAMS, "Other"), ("/api/v1/tokens/", "New")])
def test_another_request_under_the_key_is_refused(api, cast, path, name):
    client = api(cast.customer)
    client.post(TEAMS, {"name": "New"}, headers=KEY)
    response = client.post(path, {"name": name}, headers=KEY)
    assert (response.status_code, response.json()["code"]) == (409, "idempotency_key_reused")


def test_a_refusal_leaves_the_key_free(api, cast):
    client = api(cast.customer)
    assert client.post(TEAMS, {}, headers=KEY).status_code == 400
    assert client.post(TEAMS, {"name": "New"}, headers=KEY).status_code == 201


def test_a_crash_after_the_work_undoes_it_and_frees_the_key(api, cast, monkeypatch):
    client = api(cast.customer)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(ApiView, "one", lambda *args: 1 / 0)
        client.post(TEAMS, {"name": "New"}, headers=KEY)
    assert made() == 0
    assert client.post(TEAMS, {"name": "New"}, headers=KEY).status_code == 201
    assert made() == 1


def test_duplicates_sent_together_act_once(transactional_db, api, cast):
    clients = [api(cast.customer) for _ in range(4)]
    together = threading.Barrier(len(clients))

    def send(client):
        together.wait()
        try:
            return client.post(TEAMS, {"name": "New"}, headers=KEY)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(clients)) as pool:
        answers = list(pool.map(send, clients))
    assert {(answer.status_code, answer.json()["id"]) for answer in answers} == {
        (201, str(Team.objects.get(name="New").pk))
    }


@pytest.mark.parametrize("field", ["secret", "link"])
def test_a_replay_holds_no_secret(api, cast, field):
    path = "/api/v1/tokens/" if field == "secret" else f"{TEAMS}{cast.team.pk}/invitations/"
    client, body = api(cast.admin), {"name": "CI", "email": "new@example.com", "role": "member"}
    first, again = (client.post(path, body, headers=KEY).json() for _ in range(2))
    assert again == first | {field: None}
    assert first[field].encode() not in bytes(StoredAnswer.objects.get().body)


def test_someone_who_lost_access_gets_no_replay(api, cast, order):
    client, path = api(cast.customer), f"/api/v1/orders/{order.code}/signal-payment/"
    assert [client.post(path, headers=KEY).status_code for _ in range(2)] == [200, 200]
    remove_member(actor=cast.admin, membership=cast.customer.memberships.get())
    response = client.post(path, headers=KEY)
    assert response.status_code == 404
    assert order.code not in response.text


def test_an_upload_is_told_apart_by_its_content(cast):
    class Upload(ApiView):
        parser_classes = [MultiPartParser]

        def post(self, request):
            return Response({"read": request.data["file"].read().decode()}, status=201)

    def send(content):
        body = {"file": SimpleUploadedFile("a.txt", content)}
        request = APIRequestFactory().post("/", body, format="multipart", headers=KEY)
        force_authenticate(request, cast.customer)
        return Upload.as_view()(request)

    assert send(b"one").data == {"read": "one"}
    assert send(b"one")["Idempotent-Replayed"] == "true"
    assert send(b"two").status_code == 409


@pytest.mark.parametrize("key", ["", "k" * 256, "é"])
def test_an_unusable_key_is_named(api, cast, key):
    response = api(cast.customer).post(TEAMS, {"name": "New"}, headers={"Idempotency-Key": key})
    assert (response.status_code, response.json()["code"], made()) == (400, "invalid_idempotency_key", 0)


def test_only_old_answers_are_forgotten(api, cast):
    for key in ("old", "new"):
        api(cast.customer).post(TEAMS, {"name": "New"}, headers={"Idempotency-Key": key})
    StoredAnswer.objects.filter(key="old").update(created_at=timezone.now() - timedelta(days=8))
    forget_expired()
    assert StoredAnswer.objects.get().key == "new"


BODIES = {
    "clean": (b'{"name": "New"}', 201, None),
    "byte-order mark": (b'\xef\xbb\xbf{"name": "New"}\r\n', 201, None),
    "utf-16": ('{"name": "New"}'.encode("utf-16"), 201, None),
    "32 levels": (b'{"name": "New", "a": ' + b"[" * 31 + b"]" * 31 + b"}", 201, None),
    "33 levels": (b'{"name": "New", "a": ' + b"[" * 32 + b"]" * 32 + b"}", 400, "too_deep"),
    "bottomless": (b"[" * 200_000, 400, "too_deep"),
    "list": (b"[1]", 400, "not_an_object"),
    "null": (b"null", 400, "not_an_object"),
    "cut": (b'{"name": ', 400, "parse_error"),
    "binary": (b'{"name": "\xff"}', 400, "parse_error"),
    "nan": (b'{"name": NaN}', 400, "parse_error"),
    "overflow": (b'{"name": 1e999}', 400, "parse_error"),
    "nul": (b'{"name": "a\\u0000"}', 400, "invalid"),
    "surrogate": (b'{"name": "\\ud800"}', 400, "invalid"),
    "large": (b'{"name": "' + b"a" * 2**21 + b'"}', 413, "too_large"),
}


@pytest.mark.parametrize("case", BODIES)
def test_bodies(api, cast, case):
    body, status, code = BODIES[case]
    response = api(cast.customer).post(TEAMS, body, content_type="application/json", headers=KEY)
    assert (response.status_code, response.json().get("code")) == (status, code)


def test_the_schema_documents_the_key_and_the_problems(client, db):
    schema = client.get("/api/v1/schema/").json()
    call = schema["paths"]["/api/v1/orders/{reference}/signal-payment/"]["post"]
    assert "Idempotency-Key" in [parameter["name"] for parameter in call["parameters"]]
    refused = schema["components"]["responses"][call["responses"]["409"]["$ref"].rpartition("/")[2]]
    assert "application/problem+json" in refused["content"]
    assert schema["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
