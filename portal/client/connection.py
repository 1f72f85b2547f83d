"""Calls to a portal that outlast its restarts, act once however often they are sent, and keep the token to it."""

import hashlib
import ipaddress
import re
import ssl
import time
import uuid
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any, NoReturn
from urllib.parse import parse_qsl, quote, urlsplit

import httpx

from common.errors import BadInput, Problem
from portal.client.exits import Declined, Unreachable
from portal.client.output import say

# A portal that has never answered is more likely a wrong address than a restart.
FIRST_PATIENCE, PATIENCE = 15, 300
_MAX_PAUSE = 5


def segment(typed: str) -> str:
    """Someone's text as one part of an address, so that it cannot lead to another call."""
    if not typed.strip(". "):
        raise BadInput("invalid_name", f"“{typed}” is not a name.")
    return quote(typed, safe="", errors="replace")


class _Answer(dict[str, Any]):
    def __missing__(self, name: str) -> NoReturn:
        raise Unreachable(
            "not_a_portal", f"The answer has no `{name}`, so it is not Rackproof's API. Check the address."
        )


class Portal:
    def __init__(
        self, url: str, token: str = "", *, retry_for: float | None = None, key: str = "", allow_http: bool = False
    ) -> None:
        address = _address(url)
        local = _is_loopback(address.host)
        if token and address.scheme == "http" and not (local or allow_http):
            message = f"Over http:// the token would go to {address.host} unencrypted. Use https://, or --allow-http."
            raise BadInput("unencrypted", message)
        if token and not re.fullmatch(r"[!-~]+", token):
            raise BadInput("invalid_token", "The token holds a space or another character that no token has.")
        self.url = str(address).rstrip("/").removesuffix("/api/v1")
        self._token, self._retry_for, self._answered = token, retry_for, False
        self._key = key or str(uuid.uuid4())
        headers = {"User-Agent": f"rackproof/{version('rackproof')}"}
        try:
            self._http = httpx.Client(
                base_url=f"{self.url}/api/v1/",
                headers=headers | ({"Authorization": f"Bearer {token}"} if token else {}),
                timeout=httpx.Timeout(60, connect=10),
                follow_redirects=False,
                trust_env=address.scheme == "https" or not local,  # a proxy would read what was meant for this machine
            )
        except (OSError, ValueError, ImportError) as error:
            message = f"A proxy or certificate setting of this shell cannot be used ({type(error).__name__})."
            raise BadInput("invalid_setting", f"{message} See HTTPS_PROXY and SSL_CERT_FILE.") from None

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, **query: Any) -> Any:
        return self._json(self._send("GET", path, params=query))

    def each(self, path: str, **query: Any) -> Iterator[Any]:
        """Every page of a list. Only the query of `next` is used: the token goes to no address that an answer names."""
        while True:
            page = self.get(path, **query)
            yield from page["results"]
            if not page["next"]:
                return
            following: dict[str, Any] = {}
            for name, value in parse_qsl(urlsplit(page["next"]).query):
                following.setdefault(name, []).append(value)
            if following == query:
                raise Unreachable("not_a_portal", f"{self.url} gives the same page again and again.")
            query = following

    def post(self, path: str, *, once_for: str = "", **body: Any) -> Any:
        """With one key the portal acts once for each `once_for`, which is the path unless it is given."""
        return self._write("POST", path, once_for or path, json=body)

    def _write(self, method: str, path: str, once_for: str, **request: Any) -> Any:
        key = hashlib.sha256(f"{self._key}\n{once_for}".encode(errors="replace")).hexdigest()
        try:
            return self._json(self._send(method, path, headers={"Idempotency-Key": key}, **request))
        except UnicodeEncodeError:
            raise BadInput("invalid_text", "An argument is not text in this terminal's encoding.") from None
        except Unreachable as error:
            advice = f"It may have acted. To try again without acting twice, add --idempotency-key {self._key}"
            raise Unreachable(error.code, f"{error.message} {advice}", idempotency_key=self._key) from None

    def patch(self, path: str, **body: Any) -> Any:
        """It sets values, so a retry does no more than the first."""
        return self._write("PATCH", path, path, json=body)

    def upload(self, path: str, name: str, content: bytes, **fields: str) -> Any:
        """One file, byte for byte."""
        file = name.encode(errors="replace").decode(), content
        once_for = f"{path}\n{name}\n{hashlib.sha256(content).hexdigest()}"
        return self._write("POST", path, once_for, data=fields, files={"file": file})

    def download(self, path: str, media_type: str) -> bytes:
        response = self._send("GET", path)
        if not response.headers.get("Content-Type", "").startswith(media_type):
            raise self._stranger(response)
        return response.content

    def stream(self, path: str, **query: Any) -> Generator[bytes, None, None]:
        """As much of a download as arrives. After a break the caller asks for the rest."""
        with closing(self._send("GET", path, stream=True, params=query)) as response:
            if response.headers.get("Content-Type") != "application/octet-stream":
                raise self._stranger(response)
            with suppress(httpx.RequestError):
                yield from response.iter_bytes()

    def _send(self, method: str, path: str, *, stream: bool = False, **request: Any) -> httpx.Response:
        started, pause, told = time.monotonic(), 0.25, False
        while True:
            wait = pause
            try:
                response = self._http.send(self._http.build_request(method, path, **request), stream=True)
                if not (stream and response.is_success):
                    response.read()
            except httpx.RequestError as error:
                trouble = f"cannot be reached: {self._hidden(str(error)).rstrip('.') or type(error).__name__}"
                if _caused_by(error, ssl.SSLCertVerificationError):
                    message = f"{self.url} {trouble}. For a private authority, set SSL_CERT_FILE."
                    raise Unreachable("untrusted_certificate", message) from None
            else:
                self._answered |= response.status_code < 500
                if response.is_success:
                    return response
                if response.status_code < 500 and response.status_code not in (408, 429):
                    raise self._problem(response)
                wait = max(pause, _retry_after(response))
                trouble = f"answered {response.status_code}"
                if response.status_code == 429:
                    trouble = f"has had too many requests, and asks for a pause of {wait:,.0f} s"
            usual = PATIENCE if self._answered else FIRST_PATIENCE
            patience = usual if self._retry_for is None else self._retry_for
            if time.monotonic() - started + wait > patience:
                raise Unreachable("unreachable", f"{self.url} {trouble}.")
            if not told:
                say(f"{self.url} {trouble}. Trying again for up to {patience:,.0f} s.")
            time.sleep(wait)
            pause, told = min(2 * pause, _MAX_PAUSE), True

    def _json(self, response: httpx.Response) -> dict[str, Any]:
        try:
            data = response.json()
        except (ValueError, RecursionError):
            data = None
        if not isinstance(data, dict):
            raise self._stranger(response)
        return _Answer(data)

    def _problem(self, response: httpx.Response) -> Problem:
        status = response.status_code
        if 300 <= status < 400:
            target = self._hidden(response.headers.get("Location", "another address"))[:200]
            message = f"{self.url} redirects to {target}. Redirects are not followed: give the portal's own address."
            return Unreachable("redirected", message)
        if not response.headers.get("Content-Type", "").startswith("application/problem+json"):
            if status == 413:
                return BadInput("too_large", "The request is larger than a proxy in front of the portal takes.")
            return self._stranger(response)
        body = self._json(response)
        message = self._hidden(str(body.get("detail", "")))
        if status == 404:
            message = f"{response.request.url.path} is not there, or is not yours to see."
        details = {name: body[name] for name in ("errors", "checks") if name in body}
        kind = BadInput if status in (400, 413, 415) else Declined
        return kind(str(body.get("code", "refused")), message, status=status, **details)

    def _stranger(self, response: httpx.Response) -> Unreachable:
        message = f"What answered {response.status_code} at {self.url} is not Rackproof's API. Check the address."
        return Unreachable("not_a_portal", message)

    def _hidden(self, text: str) -> str:
        return text.replace(self._token, "[token]") if self._token else text


def _address(url: str) -> httpx.URL:
    """The message repeats nothing of it: it may hold a password, or be the token in the wrong variable."""
    try:
        address = httpx.URL(url.strip())
        plain = not (address.userinfo or address.query or address.fragment) and 0 < (address.port or 80) < 2**16
        if address.scheme in ("http", "https") and address.host and plain:
            return address
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise BadInput(
        "invalid_url", "The portal's address must look like https://portal.example.com, with no login or query."
    )


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _retry_after(response: httpx.Response) -> float:
    text = response.headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text):
        return float(text)
    try:
        return parsedate_to_datetime(text).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0


def _caused_by(error: BaseException | None, kind: type[BaseException]) -> bool:
    return error is not None and (isinstance(error, kind) or _caused_by(error.__cause__ or error.__context__, kind))
