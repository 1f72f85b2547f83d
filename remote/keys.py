"""SSH keys as text."""

import base64
import hashlib

import asyncssh

from common.errors import BadInput


def new_key_pair(comment: str) -> tuple[str, str]:
    """The private and the public key."""
    key = asyncssh.generate_private_key("ssh-ed25519", comment=comment)
    return key.export_private_key().decode(), key.export_public_key().decode().strip()


def as_text(key: asyncssh.SSHKey) -> str:
    return " ".join(key.export_public_key().decode().split()[:2])


def read_host_key(typed: str) -> str:
    """From a .pub file, a known_hosts line or the output of ssh-keyscan. Of several keys, the first counts."""
    if "PRIVATE KEY" in typed:
        raise BadInput(
            "invalid_host_key", "That is a private key. Give the public one, from the file that ends in .pub."
        )
    for line in typed.lstrip("\ufeff").splitlines():
        words = [] if line.lstrip().startswith(("#", "@")) else line.split()
        for start in range(min(2, len(words) - 1)):
            try:
                return as_text(asyncssh.import_public_key(" ".join(words[start : start + 2]).encode()))
            except ValueError:
                continue
    if typed.strip():
        raise BadInput("invalid_host_key", "The host key cannot be read. It looks like: ssh-ed25519 AAAAC3Nza...")
    return ""


def fingerprint(public_key: str) -> str:
    """As `ssh-keygen -l` prints it. Empty for what is no key."""
    try:
        blob = base64.b64decode(public_key.split()[1])
    except (IndexError, ValueError):
        return ""
    # Parsing the key would cost a list of orders more than its queries.
    return "SHA256:" + base64.b64encode(hashlib.sha256(blob).digest()).decode().rstrip("=")
