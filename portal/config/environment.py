"""Read settings from the environment, and name the one that is wrong."""

import ipaddress
import os
import secrets
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

from django.core.exceptions import ImproperlyConfigured

PREFIX = "RACKPROOF_"
KNOWN: set[str] = set()  # every variable that the settings have asked for


def text(name: str, default: str = "") -> str:
    KNOWN.add(name)
    return os.environ.get(name, "").strip() or default


def url(name: str, schemes: tuple[str, ...], default: str = "", *, needs_host: bool = True) -> SplitResult | None:
    if not (value := text(name, default)):
        return None
    try:
        parts = urlsplit(value)
        parts.port  # noqa: B018  (raises on a port that is no number)
    except ValueError:  # its message would quote part of a password
        raise ImproperlyConfigured(f"{name} is not a URL. Check its port, and percent-encode any password.") from None
    if parts.scheme not in schemes:
        raise ImproperlyConfigured(f"{name} must start with {' or '.join(f'{s}://' for s in schemes)}.")
    if needs_host and not parts.hostname:
        raise ImproperlyConfigured(f"{name} names no host.")
    return parts


def origin(name: str, default: str) -> SplitResult:
    """As a browser would write it."""
    parts = url(name, ("http", "https"), default)
    assert parts is not None
    if parts.path.strip("/") or parts.query or parts.username:
        raise ImproperlyConfigured(f"{name} takes only a scheme, host and port, such as https://portal.example.com.")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return urlsplit(f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}")


def whole_number(name: str, default: int, least: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or len(value) > 12 or int(value) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def choice(name: str, choices: tuple[str, ...], default: str) -> str:
    if (value := text(name, default).lower()) not in choices:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def flag(name: str) -> bool:
    yes, no = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
    return choice(name, yes + no, "0") in yes


def networks(name: str, default: str = "") -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    try:
        return [ipaddress.ip_network(item, strict=False) for item in text(name, default).replace(",", " ").split()]
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must list addresses or networks, such as 10.0.0.0/24: {error}.") from None


def together(*names: str, extras: tuple[str, ...] = ()) -> bool:
    """Whether these are set. Some without the rest, or an extra without them, is a mistake."""
    given = [name for name in (*names, *extras) if text(name)]
    if given and (missing := [name for name in names if name not in given]):
        raise ImproperlyConfigured(f"{given[0]} is set, so {' and '.join(missing)} must be set too.")
    return bool(given)


def secret(name: str, shortest: int) -> str:
    if (value := text(name)) and (len(value) < shortest or len(set(value)) < 5):
        raise ImproperlyConfigured(f"{name} needs {shortest} or more random characters. Try `openssl rand -hex 32`.")
    return value


def kept_secret(name: str, path: Path) -> str:
    """The variable's value, else a random one that is made once and kept in a private file."""
    if value := secret(name, 50):
        return value
    if not path.exists():
        keep(path, secrets.token_urlsafe(48))
    if not (value := path.read_text().strip()):
        raise ImproperlyConfigured(f"{name} is not set and {path} is empty. Put the key back from a backup.")
    return value


def keep(path: Path, value: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{secrets.token_hex(8)}")
    draft.touch(mode=0o600)
    try:
        with draft.open("w") as file:
            file.write(value)
            file.flush()
            os.fsync(file.fileno())  # a power cut must not leave a database without its key
        os.link(draft, path)  # of two processes that start together, one wins
    except FileExistsError:
        pass
    finally:
        draft.unlink()


def refuse_misspellings() -> None:
    """Other tools set RACKPROOF_ variables too, so only a near miss is refused."""
    known = [name.removeprefix(PREFIX) for name in KNOWN]
    for name in sorted(os.environ.keys() - KNOWN):
        if name.startswith(PREFIX) and (close := get_close_matches(name.removeprefix(PREFIX), known, 1, 0.87)):
            meant = close[0] if close[0] in KNOWN else PREFIX + close[0]
            raise ImproperlyConfigured(f"{name} is not a setting. Did you mean {meant}?")
