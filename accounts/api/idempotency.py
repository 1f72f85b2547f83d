"""Make a repeated POST act once.

The key, the work and the answer share one transaction. A duplicate waits on the key's unique index and then finds
the answer; a refusal or a crash takes the key back with everything else, so none is ever stuck.
"""

import hashlib
import json
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import HttpResponse
from django.utils.crypto import salted_hmac
from django.utils.datastructures import MultiValueDict
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import StoredAnswer, User
from common.errors import BadInput, Problem, Refused

HEADER = "Idempotency-Key"
MAX_KEY_LENGTH = 255
KEPT_FOR = timedelta(days=7)
_KEPT_HEADERS = ("Content-Type", "Content-Disposition", "Location")


class AccessLost(Problem):
    status = 404


class Keyed:
    """A POST with a key."""

    def __init__(self, request: Request, user: User, shown_once: tuple[str, ...]) -> None:
        key = request.headers[HEADER].strip()
        if not (0 < len(key) <= MAX_KEY_LENGTH and key.isascii() and key.isprintable()):
            message = f"{HEADER} must be 1 to {MAX_KEY_LENGTH} printable ASCII characters."
            raise BadInput("invalid_idempotency_key", message)
        self._user, self._key, self._shown_once = user, key, shown_once
        self._fingerprint = fingerprint_of(request.get_full_path(), request.data)  # reads the body before any lock

    def earlier_answer(self) -> HttpResponse | None:
        stored = StoredAnswer.objects.filter(user=self._user, key=self._key).first()
        return _replay(stored, self._user, self._fingerprint) if stored else None

    @transaction.atomic
    def answer_once(self, act: Callable[[], Any]) -> Any:
        asked = {"fingerprint": self._fingerprint}
        stored, new = StoredAnswer.objects.get_or_create(user=self._user, key=self._key, defaults=asked)
        if not new:
            return _replay(stored, self._user, self._fingerprint)
        response = act()
        if response.status_code >= 400 or response.streaming:
            stored.delete()
        else:
            _store(stored, self._user, response, self._shown_once)
        return response


def _store(stored: StoredAnswer, user: User, response: Any, shown_once: tuple[str, ...]) -> None:
    stored.status = response.status_code
    stored.headers = {name: response[name] for name in _KEPT_HEADERS if name in response}
    stored.rights = sorted(_rights(user))
    if isinstance(response, Response):
        data = {**response.data, **dict.fromkeys(shown_once)} if shown_once else response.data
        stored.body = JSONRenderer().render(data)
        stored.headers["Content-Type"] = JSONRenderer.media_type
    else:
        stored.body = response.content
    stored.save()


def _replay(stored: StoredAnswer, user: User, fingerprint: str) -> HttpResponse:
    if stored.fingerprint != fingerprint:
        raise Refused("idempotency_key_reused", f"This {HEADER} was used for another request. Send a new key.")
    if not set(stored.rights) <= _rights(user):
        raise AccessLost("not_found", "You have left a team or lost a role since this request, so its answer is gone.")
    headers = stored.headers | {"Idempotent-Replayed": "true"}
    return HttpResponse(bytes(stored.body), status=stored.status, headers=headers)


def _rights(user: User) -> set[str]:
    return {*map(str, user.staff_roles), *map(str, user.memberships.values_list("team_id", flat=True))}


def fingerprint_of(path: str, data: Any) -> str:
    """Of what was asked and not of its bytes: a retry may reorder keys or pick another multipart boundary."""
    data = dict(data.lists()) if isinstance(data, MultiValueDict) else data
    asked = json.dumps([path, data], sort_keys=True, default=_file_digest)
    return salted_hmac("idempotency", asked, algorithm="sha256").hexdigest()


def _file_digest(upload: UploadedFile) -> list[str | None]:
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    upload.seek(0)
    return [upload.name, digest.hexdigest()]
