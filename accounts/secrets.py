"""Secrets that are shown once and kept only as a hash."""

import hashlib
import secrets

TOKEN_PREFIX = "rpt_"  # lets secret scanners, and the manifest editor, recognise a token


def new_secret(prefix: str = "") -> str:
    return prefix + secrets.token_hex(24)


def digest_of(secret: str) -> str:
    """A fast hash is enough: 192 random bits cannot be guessed."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
