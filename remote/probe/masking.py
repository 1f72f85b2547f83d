"""Keep declared secrets, and characters that no database takes, out of what leaves the host."""

from __future__ import annotations

import codecs
import json
import os
import re
from typing import Any, Iterable, Mapping

from . import limits

MASK = "***"
SHORTEST = 4  # masking anything shorter would hide nothing and garble every number
_UNMISTAKABLE = 12  # from this length on, a secret does not turn up inside a digest by chance

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_HEX = re.compile("[0-9a-f]+")
_DIGEST = re.compile("[0-9a-f]{32,}")


def storable(text: str) -> str:
    """Spell out NUL and the undecodable bytes of a file name, so that different names stay different."""
    return _UNSTORABLE.sub(lambda found: f"\\x{ord(found.group()) & 0xFF:02x}", text)


class Masker:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        forms = set()
        for secret in secrets:
            decoded = os.fsencode(secret).decode(errors="replace")
            forms |= {secret, secret.strip(), decoded, json.dumps(secret)[1:-1]} if len(secret) >= SHORTEST else set()
            forms |= {line.strip() for line in decoded.splitlines() if len(line.strip()) >= _UNMISTAKABLE}
        self.forms = sorted((form for form in forms if len(form) >= SHORTEST), key=len, reverse=True)
        self._like_digests = {form for form in self.forms if len(form) < _UNMISTAKABLE and _HEX.fullmatch(form)}

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the secrets are, in order, with overlapping ones joined."""
        found = []
        for form in self.forms:
            start = text.find(form)
            while start >= 0:
                if form not in self._like_digests or not _in_digest(text, start):
                    found.append((start, start + len(form)))
                start = text.find(form, start + 1)
        joined: list[tuple[int, int]] = []
        for start, stop in sorted(found):
            if joined and start < joined[-1][1]:
                joined[-1] = (joined[-1][0], max(stop, joined[-1][1]))
            else:
                joined.append((start, stop))
        return joined

    def text(self, text: str) -> str:
        parts, position = [], 0
        for start, stop in self.spans(text) if self.forms else ():
            parts += [text[position:start], MASK]
            position = stop
        return "".join(parts) + text[position:]

    def data(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, (str, os.PathLike)):
            return storable(self.text(os.fspath(value)))
        if value is None or isinstance(value, (int, float)):
            return value
        if depth >= limits.DEPTH:
            raise limits.PastLimit(f"An observation is nested past the limit of {limits.DEPTH} levels.")
        if isinstance(value, (list, tuple)):
            return [self.data(inner, depth + 1) for inner in value]
        if isinstance(value, Mapping):
            return {self.data(key): self.data(inner, depth + 1) for key, inner in value.items()}
        raise TypeError(f"An observation cannot hold a {type(value).__name__}.")

    def file(self, content: bytes) -> bytes:
        """Keeps the length, and leaves short secrets alone: binary files hold those by chance."""
        for form in self.file_forms():
            content = content.replace(form, b"*" * len(form))
        return content

    def file_forms(self) -> list[bytes]:
        return [form for form in map(os.fsencode, self.forms) if len(form) >= 8]

    def safe_length(self, text: str) -> int:
        """How much of `text` is masked the same way whatever follows it."""
        length = len(text)
        if self._like_digests:
            length = max(len(text.rstrip("0123456789abcdef")), length - 256)
        for form in self.forms:
            start = text.find(form[0], max(0, len(text) - len(form) + 1))
            while 0 <= start < length and not form.startswith(text[start:]):
                start = text.find(form[0], start + 1)
            if 0 <= start < length:
                length = start
        for start, stop in self.spans(text):
            if start < length < stop:
                return start if len(text) - start < limits.MIB else stop
        return length


class MaskedStream:
    """Bytes in, masked text out. It holds back only what may be the start of a secret."""

    def __init__(self, masker: Masker) -> None:
        self._masker = masker
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = ""

    def feed(self, chunk: bytes, last: bool = False) -> str:
        text = self._held + self._decoder.decode(chunk, last)
        length = len(text) if last else self._masker.safe_length(text)
        self._held = text[length:]
        return self._masker.text(text[:length]).replace("\0", "\ufffd")


def _in_digest(text: str, position: int) -> bool:
    start = max(0, position - 32)
    return any(found.start() <= position < found.end() for found in _DIGEST.finditer(text, start, position + 32))
