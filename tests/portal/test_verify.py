import base64
import copy
import json

import pytest
from cryptography.hazmat.primitives import serialization

from common.envelopes import ACCEPTANCE_RECORD, PAYLOAD_TYPE, new_key_pair, open_envelope, seal, statement
from portal.cli import main

PRIVATE, PUBLIC = new_key_pair()
PREDICATE = {"title": "Acceptance record", "simulated": False, "summary": [["Accepted by", "Zoë"]]}
STATEMENT = statement({"manifest": "ab" * 32}, ACCEPTANCE_RECORD, PREDICATE)
ENVELOPE = seal(STATEMENT, PRIVATE)


def encoded(data):
    return base64.b64encode(data if isinstance(data, bytes) else json.dumps(data).encode()).decode()


def signed_by_hand(content, payload_type=PAYLOAD_TYPE):
    """DSSE as its specification has it, without the library."""
    payload = base64.b64decode(encoded(content))
    message = b"DSSEv1 %d %b %d %b" % (len(payload_type), payload_type.encode(), len(payload), payload)
    signature = serialization.load_pem_private_key(PRIVATE.encode(), None).sign(message)
    return {"payload": encoded(payload), "payloadType": payload_type, "signatures": [{"sig": encoded(signature)}]}


@pytest.fixture
def verify(tmp_path, capsys):
    def run(record=ENVELOPE, key=PUBLIC, *options, encoding="utf-8", newline="\n"):
        text = record if isinstance(record, str) else json.dumps(record, indent=2)
        (tmp_path / "record.json").write_text(text, encoding=encoding, newline=newline)
        (tmp_path / "key.pem").write_text(key, encoding=encoding, newline=newline)
        status = main(["verify", str(tmp_path / "record.json"), "--key", str(tmp_path / "key.pem"), *options])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_genuine_record_verifies_however_it_was_saved(verify, encoding, newline):
    status, said = verify(encoding=encoding, newline=newline)
    assert status == 0 and said.startswith("Genuine. Acceptance record")
    assert "Zoë" in said and "ab" * 32 in said and "not that the host told the truth" in said
    assert "SIMULATED" not in said


def test_the_envelope_is_plain_dsse_and_opening_leaves_it_whole(verify):
    by_hand = signed_by_hand(base64.b64decode(ENVELOPE["payload"]))
    assert by_hand["signatures"][0]["sig"] == ENVELOPE["signatures"][0]["sig"]
    assert json.loads(verify(by_hand, PUBLIC, "--json")[1])["statement"] == STATEMENT
    envelope = copy.deepcopy(ENVELOPE)
    assert open_envelope(envelope, PUBLIC) == STATEMENT and envelope == ENVELOPE


def test_a_simulated_record_says_so_and_its_text_stays_text(verify):
    predicate = PREDICATE | {"simulated": True, "summary": [["Reason", "\x1b[2Jfine\nGenuine. Real hardware"]]}
    status, said = verify(seal(STATEMENT | {"predicate": predicate}, PRIVATE))
    assert status == 0 and "SIMULATED" in said and "\x1b" not in said and "\nGenuine" not in said


@pytest.mark.parametrize(
    "record, says",
    [
        (ENVELOPE | {"payload": encoded(STATEMENT | {"subject": []})}, "changed after signing"),
        (ENVELOPE | {"payload": "é" + ENVELOPE["payload"]}, "changed after signing"),
        (ENVELOPE | {"signatures": [{"sig": "AAAA"}, None, {"sig": 1}]}, "changed after signing"),
        (ENVELOPE | {"signatures": []}, "this one has 0"),
        (seal(STATEMENT, new_key_pair()[0]), "This key did not sign"),
        (signed_by_hand(STATEMENT, "text/plain"), "does not hold an in-toto statement"),
        (signed_by_hand(b"hello"), "not JSON"),
        (signed_by_hand(STATEMENT | {"_type": "other"}), "version 1"),
        (signed_by_hand(STATEMENT | {"predicateType": "urn:other"}), "neither"),
        (signed_by_hand(STATEMENT | {"subject": []}), "subjects"),
        (signed_by_hand(STATEMENT | {"subject": [{"name": "a", "digest": {"sha256": "ab"}}]}), "subjects"),
        (signed_by_hand(STATEMENT | {"predicate": {"title": "a", "summary": []}}), "simulated"),
    ],
)
def test_a_record_that_is_not_genuine_exits_1_and_is_not_shown(verify, record, says):
    status, said = verify(record)
    assert status == 1 and said.startswith("Not genuine.") and says in said and "Zoë" not in said


@pytest.mark.parametrize(
    "record, key, says",
    [
        (json.dumps(ENVELOPE)[:-9], PUBLIC, "cut short"),
        ("%PDF-1.7", PUBLIC, "is a PDF"),
        ("[" * 100_000, PUBLIC, "not a signed record"),
        (STATEMENT, PUBLIC, "not a signed record"),
        ('{"payload": "", ' + json.dumps(ENVELOPE)[1:], PUBLIC, "twice"),
        (ENVELOPE, "hello", "PEM"),
        (ENVELOPE, PRIVATE, "private key"),
    ],
    ids=range(7),
)
def test_bad_input_exits_2(verify, record, key, says):
    status, said = verify(record, key)
    assert status == 2 and says in said


def test_an_absent_file_exits_2(tmp_path, capsys):
    assert main(["verify", str(tmp_path / "absent.json"), "--key", str(tmp_path)]) == 2
    assert "absent.json cannot be read: No such file" in capsys.readouterr().err


def test_nothing_is_signed_that_would_not_verify():
    with pytest.raises(ValueError, match="subjects"):
        seal(statement({"inputs": ""}, ACCEPTANCE_RECORD, PREDICATE), PRIVATE)
