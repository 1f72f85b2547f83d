"""Who is calling the API."""

from datetime import timedelta

from django.utils import timezone
from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from accounts.models import Token, User
from accounts.secrets import digest_of
from accounts.sign_in.second_factor import require_second_factor
from common.errors import Forbidden
from common.full_disk import if_there_is_room

_USE_NOTED_EVERY = timedelta(minutes=5)  # a write on every read would make readers queue


def token_in(header: str) -> Token:
    """The live token in an Authorization header."""
    words = header.split()
    if len(words) != 2 or words[0].lower() != "bearer":
        raise AuthenticationFailed("Send the header as `Authorization: Bearer TOKEN`.", "invalid_token")
    token = next(iter(Token.objects.select_related("user").filter(digest=digest_of(words[1]))), None)
    if token is None or not token.user.is_active:
        raise AuthenticationFailed("This token is not known here.", "invalid_token")
    if token.state != "active":
        raise AuthenticationFailed(f"This token is {token.state}. Create another.", f"token_{token.state}")
    require_second_factor(token.user)
    return token


class BearerAuthentication(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        header = request.headers.get("Authorization")
        if not header:
            return None
        token = token_in(header)
        if token.read_only and request.method not in SAFE_METHODS:
            raise Forbidden("read_only_token", "This token can only read.")
        now = timezone.now()
        if token.last_used_at is None or now - token.last_used_at > _USE_NOTED_EVERY:
            with if_there_is_room():
                Token.objects.filter(pk=token.pk).update(last_used_at=now)
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class SessionAuthentication(authentication.SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        if found := super().authenticate(request):
            require_second_factor(found[0])
        return found
