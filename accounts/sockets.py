"""The socket that every live page uses."""

import asyncio
import logging
import random
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from channels.consumer import get_handler_name
from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.contrib import auth
from django.db import DatabaseError, InterfaceError
from django.http import Http404
from rest_framework.exceptions import AuthenticationFailed

from accounts.authentication import token_in
from accounts.models import User
from accounts.second_factor import require_second_factor
from accounts.secrets import digest_of
from accounts.standing import Caller, Standing, standing_of
from common.errors import Forbidden
from common.live import Outbox

logger = logging.getLogger(__name__)

ACCESS_LOST = 4403
TRY_AGAIN_LATER = 1013
# A "recheck" is lost when Redis is away or its sender dies, so a quiet socket also asks by itself, this often at least.
RECHECK_SECONDS = 30


def user_group(user: User) -> str:
    """Announce `kind="recheck"` here when a user may have lost access."""
    return f"user.{user.pk}"


def session_group(session_key: str) -> str:
    """Announce `kind="hang_up"` here when the session ends."""
    return f"session.{digest_of(session_key)}"


class LiveSocket(AsyncWebsocketConsumer):
    """Sends new log events and "there is more" to someone who may see the object, for as long as they may.

    The caller is the owner of the Bearer token when one is sent, else whoever holds the session. Nothing is sent
    until the database has confirmed their access, after the news came in. So a lost "recheck" lets nothing out.
    """

    _caller: Caller
    _standing: Standing | None = None  # that the door last let in
    _door_due = 0.0  # on the loop's clock
    _sender: asyncio.Task[None] | None = None

    def __init__(self) -> None:
        super().__init__()
        self._outbox, self._woken = Outbox(), asyncio.Event()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            if self._sender:
                self._sender.cancel()

    def group_for(self, user: User, **route: Any) -> str:
        """Fetch the object through the same door as its page, and name its group."""
        raise NotImplementedError

    async def dispatch(self, message: Any) -> None:
        # Channels would first visit the database's thread, for each socket and message. Our calls tidy up themselves.
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        self.groups = await self._allowed_groups()
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        # Asked again, since a revocation before the groups were joined went unheard.
        if self.groups and await self._still_allowed():
            await self.accept()
            self._sender = asyncio.create_task(self._keep_sending())
        else:
            await self.close()

    async def nudge(self, message: dict[str, Any]) -> None:
        self._outbox.nudge()
        self._woken.set()

    async def log(self, message: dict[str, Any]) -> None:
        self._outbox.add_log(message["events"])
        self._woken.set()

    async def recheck(self, message: dict[str, Any]) -> None:
        self._door_due = 0
        self._woken.set()

    async def hang_up(self, message: dict[str, Any]) -> None:
        await self._leave(ACCESS_LOST)

    async def _keep_sending(self) -> None:
        code = ACCESS_LOST
        try:
            while self.groups and await self._send_next():
                pass
        except Exception as error:
            code = TRY_AGAIN_LATER  # access is unknown, and the page reconnects
            if not isinstance(error, DatabaseError | InterfaceError | OSError):
                logger.exception("A socket failed.")
        with suppress(OSError):  # the client has gone
            await asyncio.shield(self._leave(code))

    async def _send_next(self) -> bool:
        """Returns whether the caller still has access."""
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._door_due):
                await self._woken.wait()
        self._woken.clear()
        messages = self._outbox.take()  # before asking: what comes in meanwhile may be from after a revocation
        if not await self._still_allowed():
            return False
        for message in messages:
            if self.groups:
                await self.send(message)
        return True

    async def _still_allowed(self) -> bool:
        now = asyncio.get_running_loop().time()
        if now >= self._door_due:
            # Spread out, or sockets that reconnected together would hold up every line while they all ask.
            self._standing, self._door_due = None, now + RECHECK_SECONDS * random.uniform(0.5, 1)
        # The door's answer counts for a standing that was the same before and after it.
        while (standing := await standing_of(self._caller)) != self._standing:
            if not standing or not await self._allowed_groups():
                return False
            self._standing = standing
        return True

    async def _leave(self, code: int) -> None:
        groups, self.groups = self.groups, []
        try:
            if groups:
                await self.close(code=code)  # first, since the rest needs Redis
        finally:
            for group in groups:
                await self.channel_layer.group_discard(group, self.channel_name)

    @database_sync_to_async
    def _allowed_groups(self) -> list[str]:
        try:
            user, groups = self._authenticate()
            return [self.group_for(user, **self.scope["url_route"]["kwargs"]), user_group(user), *groups]
        except (AuthenticationFailed, Http404, Forbidden):
            return []

    def _authenticate(self) -> tuple[User, list[str]]:
        if header := dict(self.scope.get("headers", ())).get(b"authorization"):
            token = token_in(header.decode("latin-1"))
            self._caller = Caller(token.user_id, token_id=token.pk)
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
        self._caller = Caller(user.pk, session_key=key)
        return user, [session_group(key)]
