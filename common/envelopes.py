"""Signed records: an in-toto Statement in a DSSE envelope, signed with Ed25519."""

import base64
import json
import re
from collections.abc import Mapping
from typing import Any

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import CryptoSigner, Signature, SSlibKey

from common.errors import BadInput

# These name formats. Nothing is ever fetched from them.
PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
ACCEPTANCE_RECORD = "urn:rackproof:acceptance-record:v1"
INSPECTION_REPORT = "urn:rackproof:inspection-report:v1"

MAX_SIGNATURES = 16


class NotGenuine(Exception):
    """An envelope that this key did not sign as a Rackproof record. The message says why."""


def statement(subjects: Mapping[str, str], predicate_type: str, predicate: Mapping[str, Any]) -> dict[str, Any]:
    """`subjects` maps a name to a SHA-256. The predicate holds at least `title`, `simulated` and `summary`."""
    return {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": name, "digest": {"sha256": digest}} for name, digest in subjects.items()],
        "predicateType": predicate_type,
        "predicate": dict(predicate),
    }


def new_key_pair() -> tuple[str, str]:
    """The private and the public key, in PEM."""
    key, pem = Ed25519PrivateKey.generate(), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    public = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    return private.decode(), public.decode()


def key_id(public_key_pem: str) -> str:
    return _public_key(public_key_pem).keyid


def seal(statement: Mapping[str, Any], private_key_pem: str) -> dict[str, Any]:
    """Ed25519 is deterministic: one statement and one key always give one envelope."""
    payload = json.dumps(statement, sort_keys=True, separators=(",", ":"), allow_nan=False).encode()
    if flaw := _flaw(json.loads(payload)):
        raise ValueError(f"This statement would never verify. {flaw}")
    envelope = Envelope(payload, PAYLOAD_TYPE, {})
    envelope.sign(CryptoSigner(serialization.load_pem_private_key(private_key_pem.encode(), password=None)))
    return envelope.to_dict()


def open_envelope(envelope: Any, public_key_pem: str) -> dict[str, Any]:
    """The statement, once it has proved genuine. Raises BadInput for what is no envelope or no key, else NotGenuine."""
    key = _public_key(public_key_pem)
    match envelope:
        case {"payload": str(encoded), "payloadType": str(payload_type), "signatures": list(signatures)}:
            pass
        case _:
            raise BadInput("not_a_record", "This is not a signed record: it needs payload, payloadType and signatures.")
    if payload_type != PAYLOAD_TYPE:
        raise NotGenuine("The envelope does not hold an in-toto statement.")
    if not 0 < len(signatures) <= MAX_SIGNATURES:
        raise NotGenuine(f"A record carries from 1 to {MAX_SIGNATURES} signatures; this one has {len(signatures)}.")
    payload = _unbase64(encoded)
    if not any(_signed(payload, signature, key) for signature in signatures):
        raise NotGenuine(_why_unsigned(signatures, key))
    try:
        found = json.loads(payload)
    except (ValueError, RecursionError):
        raise NotGenuine("What was signed is not JSON.") from None
    if flaw := _flaw(found):
        raise NotGenuine(flaw)
    return dict(found)


def _public_key(pem: str) -> SSlibKey:
    if "PRIVATE KEY" in pem:
        raise BadInput("not_a_public_key", "This is a private key. Keep it secret, and give the public key.")
    try:
        # A key copied out of the API's JSON still has its line breaks spelt as \n.
        key = serialization.load_pem_public_key(pem.replace("\\n", "\n").encode())
    except (ValueError, UnsupportedAlgorithm):
        raise BadInput("not_a_public_key", "The key is not in PEM form, which starts with BEGIN PUBLIC KEY.") from None
    if not isinstance(key, Ed25519PublicKey):
        raise BadInput("not_a_public_key", "Records are signed with Ed25519, and this key is of another kind.")
    return SSlibKey.from_crypto(key)


def _unbase64(text: str) -> bytes:
    """DSSE allows both alphabets. Damaged text gives nothing, which no signature fits."""
    try:
        return base64.b64decode(text.replace("-", "+").replace("_", "/") + "=" * (-len(text) % 4), validate=True)
    except ValueError:
        return b""


def _signed(payload: bytes, signature: Any, key: SSlibKey) -> bool:
    if not isinstance(signature, dict) or not isinstance(signature.get("sig"), str):
        return False
    # In DSSE the key id is an unsigned hint and may be absent, but the library insists that it matches.
    ours = Signature(key.keyid, _unbase64(signature["sig"]).hex())
    try:
        Envelope(payload, PAYLOAD_TYPE, {key.keyid: ours}).verify([key], threshold=1)
    except VerificationError:
        return False
    return True


def _why_unsigned(signatures: list[Any], key: SSlibKey) -> str:
    named = [signature.get("keyid") for signature in signatures if isinstance(signature, dict)]
    others = [name for name in named if isinstance(name, str) and re.fullmatch(r"[0-9a-f]{64}", name)]
    if others and key.keyid not in others:
        return f"This key did not sign the record. The record names key {others[0]}; this is key {key.keyid}."
    return "The signature does not fit the record: one of them was changed after signing."


def _flaw(found: Any) -> str:
    if not isinstance(found, dict) or found.get("_type") != STATEMENT_TYPE:
        return "What was signed is not an in-toto statement, version 1."
    if found.get("predicateType") not in (ACCEPTANCE_RECORD, INSPECTION_REPORT):
        return "What was signed is neither an acceptance record nor an inspection report."
    subjects = found.get("subject")
    if not isinstance(subjects, list) or not subjects or not all(map(_is_subject, subjects)):
        return "The statement does not bind its subjects by name and SHA-256."
    if len({subject["name"] for subject in subjects}) < len(subjects):
        return "The statement names one subject twice."
    match found.get("predicate"):
        case {"title": str(), "simulated": bool(), "summary": list(rows)} if all(map(_is_row, rows)):
            return ""
    return "The statement lacks its title, its summary, or whether it is simulated."


def _is_subject(subject: Any) -> bool:
    match subject:
        case {"name": str(name), "digest": {"sha256": str(digest)}}:
            return bool(name and re.fullmatch(r"[0-9a-f]{64}", digest))
    return False


def _is_row(row: Any) -> bool:
    return isinstance(row, list) and len(row) == 2 and all(isinstance(cell, str) for cell in row)
