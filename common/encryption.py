"""Keep private keys unreadable to someone who has only the database."""

import base64
import hashlib

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings


class CannotDecrypt(RuntimeError):
    """The text was encrypted with another key, or is damaged."""


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(token: str, key: str = "") -> str:
    """With the installation's key, unless given an earlier one."""
    try:
        return _cipher(key).decrypt(token.encode()).decode()
    except InvalidToken:
        raise CannotDecrypt(
            "A stored key cannot be decrypted: RACKPROOF_ENCRYPTION_KEY is not the one that it was saved with."
        ) from None


def _cipher(key: str = "") -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256((key or settings.ENCRYPTION_KEY).encode()).digest()))
