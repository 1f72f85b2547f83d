"""The socket that every live page uses."""

from datetime import datetime
from types import SimpleNamespace
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.contrib import auth
from django.http import Http404
from django.utils import timezone
from rest_framework.exceptions import AuthenticationFailed

from accounts.authentication import token_in
from accounts.models import User
from accounts.secrets import digest_of
from common.errors import Forbidden

ACCESS_LOST = 4403


def user_group(user: User) -> str:
    """Announce `kind="recheck"` here when a user may have lost access."""
    return f"user.{user.pk}"


def session_group(session_key: str) -> str:
    """Announce `kind="hang_up"` here when the session ends."""
    return f"session.{digest_of(session_key)}"


class NudgeSocket(AsyncWebsocketConsumer):
    """Says "there is more" to someone who may see the object, for as long as they may.

    The caller is the owner of the Bearer token when one is sent, else whoever holds the session.
    """

    expires_at: datetime | None = None  # of the token or session

    def group_for(self, user: User, **route: Any) -> str:
        """Fetch the object through the same door as its page, and name its group."""
        raise NotImplementedError

    async def connect(self) -> None:
        self.groups = await self._allowed_groups()
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        # Asked again, since a revocation before the groups were joined went unheard.
        if self.groups and await self._allowed_groups():
            await self.accept()
        else:
            await self.close()

    async def nudge(self, message: dict[str, Any]) -> None:
        if self.expires_at and self.expires_at <= timezone.now() and not await self._allowed_groups():
            await self.hang_up(message)
        elif self.groups:
            await self.send('{"type": "changed"}')

    async def recheck(self, message: dict[str, Any]) -> None:
        if not await self._allowed_groups():
            await self.hang_up(message)

    async def hang_up(self, message: dict[str, Any]) -> None:
        groups, self.groups = self.groups, []
        for group in groups:
            await self.channel_layer.group_discard(group, self.channel_name)
        if groups:
            await self.close(code=ACCESS_LOST)

    @database_sync_to_async
    def _allowed_groups(self) -> list[str]:
        try:
            user, groups = self._caller()
            return [self.group_for(user, **self.scope["url_route"]["kwargs"]), user_group(user), *groups]
        except (AuthenticationFailed, Http404, Forbidden):
            return []

    def _caller(self) -> tuple[User, list[str]]:
        if header := dict(self.scope.get("headers", ())).get(b"authorization"):
            token = token_in(header.decode("latin-1"))
            self.expires_at = token.expires_at
            return token.user, []
        opened_with: Any = self.scope.get("session")
        if opened_with is None or not (key := opened_with.session_key):
            raise AuthenticationFailed
        session = opened_with.__class__(key)  # read afresh: the one in the scope keeps what it first loaded
        request: Any = SimpleNamespace(session=session)
        user = auth.get_user(request)
        if not isinstance(user, User):
            raise AuthenticationFailed
        self.expires_at = session.get_expiry_date()
        return user, [session_group(key)]
