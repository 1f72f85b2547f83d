"""From a file as someone saved it to the clean text that is stored and hashed."""

import re

from acceptance.manifest.errors import error_at, line_of
from common.errors import TooLarge
from common.text import decode

MAX_BYTES = 256 * 1024
# UTF-32 with CRLF is the most that saving can add to a manifest within the limit.
MAX_SAVED_BYTES = 8 * MAX_BYTES + 4

# Controls, and characters that break or reorder a line: with them a reviewer would not see the command that runs.
UNREADABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffd-\uffff]")


def read_source(data: bytes | str) -> str:
    """The same text whatever the encoding, byte-order mark and line ends."""
    if len(data) > MAX_SAVED_BYTES:
        raise _too_large()
    text = data if isinstance(data, str) else decode(data)
    text = re.sub(r"\r\r?\n|\r", "\n", text.lstrip("\ufeff"))
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise _too_large()
    if found := UNREADABLE.search(text):
        raise error_at(line_of(text, found.start()), unreadable(found[0]))
    return text


def unreadable(character: str) -> str:
    if character == "\x00":
        return "This holds a NUL character. A manifest is plain text, in YAML or JSON."
    if character >= "\ud800":
        return "A character here is damaged. Type it again and save the file as UTF-8."
    return f"This holds an invisible control character (U+{ord(character):04X}). Remove it."


def _too_large() -> TooLarge:
    return TooLarge("manifest_too_large", f"A manifest can be at most {MAX_BYTES // 1024} KiB.", limit=MAX_BYTES)
