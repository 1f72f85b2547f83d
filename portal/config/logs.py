"""Log lines, as JSON or plain text, with no secrets in them."""

import json
import logging
import re
from collections.abc import Iterable
from datetime import UTC, datetime

HIDDEN = "[hidden]"
# Whoever holds one of these links is let in.
_LINKS = "setup|invitations|shared|demo/sign-in|accounts/confirm-email|accounts/password/reset/key"
_SECRETS = [
    re.compile(pattern)
    for pattern in (
        rf"(/(?:{_LINKS})/+)[^/\s\"']+",
        r"(://)[^/\s]+(?=@)",  # a URL's user and password
        r"([\w/]\?)[^\s\"']+",  # a query: sign-in codes, presigned addresses, and `next=` with a link in it
        r"(?i)(\bbearer\s+)[^\s\"']+",
        r"(rpt_|whsec_)[\w+/=-]+",
        r"(?i)(\bpassword=)\S+",
        r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*?(?=-----END|\Z)",
    )
]
_FIELDS = ("method", "path", "view", "status", "milliseconds", "client", "user")


def without_secrets(text: str, known: Iterable[str] = ()) -> str:
    for secret in known:
        text = text.replace(secret, HIDDEN)
    for pattern in _SECRETS:
        text = pattern.sub(rf"\1{HIDDEN}", text)
    return text


class Formatter(logging.Formatter):
    def __init__(self, as_json: bool, secrets: Iterable[str | None] = ()) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s %(message)s")
        self._as_json = as_json
        self._known = [secret for secret in secrets if secret and len(secret) >= 10]  # a shorter one may be a word

    def format(self, record: logging.LogRecord) -> str:
        if not self._as_json:
            return without_secrets(super().format(record), self._known)
        line: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **{name: getattr(record, name) for name in _FIELDS if hasattr(record, name)},
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        clean = {k: without_secrets(v, self._known) if isinstance(v, str) else v for k, v in line.items()}
        return json.dumps(clean, default=lambda value: without_secrets(str(value), self._known))
