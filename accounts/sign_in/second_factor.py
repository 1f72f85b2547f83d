"""Authenticator apps (TOTP), which the operator can require of staff."""

from typing import Any

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import SECRET_SESSION_KEY
from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest
from django.utils import timezone

from accounts.models import User
from common import encryption
from common.errors import Forbidden


class Adapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return encryption.encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return encryption.decrypt(encrypted_text)


def require_second_factor(user: Any) -> None:
    if not (settings.REQUIRE_STAFF_TOTP and user.is_staff):
        return
    if not Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP).exists():
        raise Forbidden("second_factor_required", "Staff need an authenticator app. Sign in and set one up first.")


def end_other_sessions(request: HttpRequest, user: User, authenticator: Authenticator, **_: Any) -> None:
    """They never gave a code, and must not pass for sessions that did."""
    if authenticator.type == Authenticator.Type.TOTP:
        user.second_factor_since = timezone.now()
        user.save(update_fields=["second_factor_since"])
        request.session.pop(SECRET_SESSION_KEY, None)  # where it waited unencrypted
        update_session_auth_hash(request, user)
