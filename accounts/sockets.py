"""The socket that every live page uses."""

import asyncio
import time
from datetime import datetime
from types import SimpleNamespace
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.contrib import auth
from django.db import DatabaseError, InterfaceError
from django.http import Http404
from django.utils import timezone
from rest_framework.exceptions import AuthenticationFailed

from accounts.authentication import token_in
from accounts.models import User
from accounts.second_factor import require_second_factor
from accounts.secrets import digest_of
from common.errors import Forbidden

ACCESS_LOST = 4403
# A "recheck" is lost when Redis is away or its sender dies, so sockets also ask by themselves.
BUSY_RECHECK_SECONDS = 5
IDLE_RECHECK_SECONDS = 30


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
    _checked_at = 0.0
    _watch: asyncio.Task[None] | None = None

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            if self._watch:
                self._watch.cancel()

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
            self._watch = asyncio.create_task(self._recheck_when_idle())
        else:
            await self.close()

    async def nudge(self, message: dict[str, Any]) -> None:
        expired = self.expires_at and self.expires_at <= timezone.now()
        if expired or time.monotonic() - self._checked_at > BUSY_RECHECK_SECONDS:
            await self.recheck(message)
        if self.groups:
            await self.send('{"type": "changed"}')

    async def recheck(self, message: dict[str, Any]) -> None:
        try:
            allowed = await self._allowed_groups()
        except (DatabaseError, InterfaceError):
            await self._leave(1013)  # "try again later": access is unknown, and the page reconnects
        else:
            if not allowed:
                await self.hang_up(message)

    async def hang_up(self, message: dict[str, Any]) -> None:
        await self._leave(ACCESS_LOST)

    async def _leave(self, code: int) -> None:
        groups, self.groups = self.groups, []
        if groups:
            await self.close(code=code)  # first, since the rest needs Redis
        for group in groups:
            await self.channel_layer.group_discard(group, self.channel_name)

    async def _recheck_when_idle(self) -> None:
        while self.groups:
            await asyncio.sleep(IDLE_RECHECK_SECONDS)
            await asyncio.shield(self.recheck({}))

    @database_sync_to_async
    def _allowed_groups(self) -> list[str]:
        self._checked_at = time.monotonic()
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
        require_second_factor(user)
        self.expires_at = session.get_expiry_date()
        return user, [session_group(key)]
