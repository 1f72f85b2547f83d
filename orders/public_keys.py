"""Read pasted SSH public keys. No message repeats any of the text, which may be a secret."""

import re
from dataclasses import dataclass

import asyncssh
from cryptography.hazmat.primitives.serialization import load_ssh_public_key

from common.errors import BadInput, TooLarge

MAX_CHARACTERS = 50_000
LEAST_RSA_BITS = 2048
KINDS = (
    *("ssh-ed25519", "ssh-rsa", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521"),
    *("sk-ssh-ed25519@openssh.com", "sk-ecdsa-sha2-nistp256@openssh.com"),
)
_PRIVATE = re.compile(r"PRIVATE KEY|PuTTY-User-Key-File|Private-Lines|b3BlbnNzaC1rZXktdjE", re.IGNORECASE)
_PUTTY_PUBLIC = re.compile(r"(?ms)^---- BEGIN SSH2 PUBLIC KEY ----$.*?^---- END SSH2 PUBLIC KEY ----$")


@dataclass(frozen=True, kw_only=True)
class PublicKey:
    key: str
    comment: str
    fingerprint: str


def read_public_keys(typed: str) -> list[PublicKey]:
    """Lines of a .pub file, or PuTTY's block. Each key is written anew, so nothing else reaches authorized_keys."""
    if len(typed) > MAX_CHARACTERS:
        raise TooLarge("too_large", f"Paste at most {MAX_CHARACTERS:,} characters of keys at once.")
    if _PRIVATE.search(typed):
        raise BadInput(
            "private_key",
            "That is a private key. It was not kept, but it has left your machine, so make a new pair. "
            "Give only the public key, from the file that ends in .pub.",
        )
    text = _PUTTY_PUBLIC.sub(_as_line, "\n".join(line.strip() for line in typed.lstrip("\ufeff").splitlines()))
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line and not line.startswith("#")]
    keys = {key.fingerprint: key for key in (_read(number, line) for number, line in lines)}
    if not keys:
        raise BadInput("invalid_ssh_key", "Paste a public key. It looks like: ssh-ed25519 AAAAC3Nza... name@laptop")
    return list(keys.values())


def _as_line(block: re.Match[str]) -> str:
    try:
        line = asyncssh.import_public_key(block[0].encode() + b"\n").export_public_key().decode().strip()
    except ValueError:
        return block[0]
    return line + "\n" * block[0].count("\n")  # later lines keep their numbers


def _read(number: int, line: str) -> PublicKey:
    def refuse(cause: str) -> BadInput:
        return BadInput("invalid_ssh_key", f"Line {number} {cause}")

    kind, *rest = line.split()
    if kind not in KINDS:
        if kind == "ssh-dss" or kind.endswith("-cert-v01@openssh.com"):
            raise refuse("is a DSA key or a certificate. Give an Ed25519, ECDSA or RSA key.")
        if set(rest) & set(KINDS):
            raise refuse("has options or other text before the key. Start the line with its type, such as ssh-ed25519.")
        raise refuse("is not an SSH public key. One looks like: ssh-ed25519 AAAAC3Nza... name@laptop")
    if set(rest) & set(KINDS):
        raise refuse("holds more than one key. Give each its own line.")
    try:
        bare = f"{kind} {rest[0]}".encode("ascii")
        key = asyncssh.import_public_key(bare)
        bits = getattr(load_ssh_public_key(bare), "key_size", 0) if kind == "ssh-rsa" else LEAST_RSA_BITS
    except (IndexError, ValueError, OverflowError):
        raise refuse("is cut short or damaged. Copy the key again, as one line.") from None
    if bits < LEAST_RSA_BITS:
        raise refuse(f"is an RSA key of {bits} bits. It needs at least {LEAST_RSA_BITS}.")
    # Staff paste these lines into a shell, so a comment keeps no character that means something there.
    comment = re.sub(r"[^\w@.+=:, -]", "", " ".join(rest[1:]))[:100].strip()
    return PublicKey(key=key.export_public_key().decode().strip(), comment=comment, fingerprint=key.get_fingerprint())
