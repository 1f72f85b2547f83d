"""References that are unguessable and easy to read aloud, such as RP-7KQ4-M2XH-9TCE."""

import re
import secrets
import unicodedata

# No 0/O, 1/I/L or U/V: 12 of these hold 58 bits.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTWXYZ"
_LENGTH = 12


def new_reference(prefix: str) -> str:
    return _grouped(prefix, "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH)))


def tidy_reference(prefix: str, typed: str) -> str:
    """The stored form of a reference typed in any case or spacing, with or without its prefix."""
    letters = re.sub(r"[^0-9A-Z]", "", unicodedata.normalize("NFKC", typed).upper())
    return _grouped(prefix, letters.removeprefix(prefix) if len(letters) > _LENGTH else letters)


def _grouped(prefix: str, letters: str) -> str:
    return "-".join([prefix, *(letters[start : start + 4] for start in range(0, len(letters), 4))])
