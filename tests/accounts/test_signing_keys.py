import pytest

from accounts.models import HistoryEntry, SigningKey
from accounts.signing import current_key, rotate_key, sign
from common.envelopes import INSPECTION_REPORT, NotGenuine, open_envelope, statement
from common.errors import Refused

STATEMENT = statement({"evidence": "0" * 64}, INSPECTION_REPORT, {"title": "Report", "simulated": True, "summary": []})


def test_the_first_key_is_made_once_and_kept_encrypted(db):
    assert sign(STATEMENT) == sign(STATEMENT)
    key = SigningKey.objects.get()
    assert key.encrypted_private_key and "PRIVATE KEY" not in key.encrypted_private_key


def test_old_records_verify_after_a_rotation(cast, api):
    old = sign(STATEMENT)
    rotated = api(cast.operator).post("/api/v1/signing-keys/rotate/")
    new = sign(STATEMENT)
    current, retired = api(None).get("/api/v1/signing-keys/").json()["results"]
    assert (rotated.status_code, rotated.json()) == (201, current)
    assert set(current) == {"key_id", "number", "public_key_pem", "current", "created_at", "retired_at"}
    for envelope, key in ((old, retired), (new, current)):
        assert envelope["signatures"][0]["keyid"] == key["key_id"]
        assert open_envelope(envelope, key["public_key_pem"]) == STATEMENT
    with pytest.raises(NotGenuine, match=retired["key_id"]):
        open_envelope(old, current["public_key_pem"])
    assert not retired["current"] and SigningKey.objects.get(number=1).encrypted_private_key == ""
    assert HistoryEntry.objects.get(action="signing_key.rotated").actor == cast.operator


@pytest.mark.parametrize("who", ["operator", "approver", "billing", "admin", "superuser"])
def test_only_operations_rotates(cast, api, signed_in, who):
    user, allowed = getattr(cast, who), who == "operator"
    assert ("Rotate the key" in signed_in(user).get("/signing-keys/").text) == allowed
    assert api(user).post("/api/v1/signing-keys/rotate/").status_code == (201 if allowed else 403)
    assert signed_in(user).post("/signing-keys/rotate/").status_code == (302 if allowed else 403)
    assert current_key().number == (3 if allowed else 1)


def test_anyone_gets_the_public_keys_but_only_staff_see_who_rotated(cast, api, client, signed_in):
    key = rotate_key(actor=cast.operator)
    page = client.get("/signing-keys/").text
    assert key.key_id in page and cast.operator.email not in page
    assert cast.operator.email in signed_in(cast.approver).get("/signing-keys/").text
    assert client.get(f"/signing-keys/{key.key_id}.pem").text == key.public_key_pem
    assert api(None).post("/api/v1/signing-keys/rotate/").status_code == 401


def test_a_rotation_recovers_from_a_lost_encryption_key(cast, settings):
    sign(STATEMENT)
    settings.ENCRYPTION_KEY = "another"
    with pytest.raises(Refused, match="cannot read its signing key"):
        sign(STATEMENT)
    key = rotate_key(actor=cast.operator)
    assert open_envelope(sign(STATEMENT), key.public_key_pem) == STATEMENT
