"""The socket that every live page uses."""

import asyncio
import logging
from contextlib import AsyncExitStack, suppress
from types import SimpleNamespace
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.contrib import auth
from django.db import DatabaseError, InterfaceError
from django.http import Http404
from rest_framework.exceptions import AuthenticationFailed, Throttled

from accounts.api.authentication import token_in
from accounts.api.throttling import count_call
from accounts.models import User
from accounts.secrets import digest_of
from accounts.sign_in.second_factor import require_second_factor
from accounts.sockets.callers import Caller, Rights, rights_of
from common.api import problem
from common.errors import Forbidden
from common.live import Outbox
from common.relays import listening

logger = logging.getLogger(__name__)

ACCESS_LOST = 4403
TRY_AGAIN_LATER = 1013
# A "recheck" is lost when Redis is away or its sender dies, so a quiet socket also asks by itself.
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

    sends_log = False  # set it only where the same door also gives the job's events
    _caller: Caller
    _rights: Rights | None = None  # that the door last let in

    def __init__(self) -> None:
        super().__init__()
        self._outbox, self._woken, self._at_exit = Outbox(), asyncio.Event(), AsyncExitStack()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        async with self._at_exit:
            await super().__call__(scope, receive, send)

    def group_for(self, user: User, **route: Any) -> str:
        """Fetch the object through the same door as its page, and name its group."""
        raise NotImplementedError

    async def connect(self) -> None:
        try:
            groups = await self._allowed_groups(handshake=True)
        except Throttled as throttled:
            return await self._refuse(throttled)
        if groups:
            watched, *self.groups = groups
            await self._at_exit.enter_async_context(listening(watched, self._hear))
            for group in self.groups:
                await self.channel_layer.group_add(group, self.channel_name)
        # Asked again, since a revocation before the groups were joined went unheard.
        if groups and await self._still_allowed():
            await self.accept()
            self._at_exit.callback(asyncio.create_task(self._keep_sending()).cancel)
        else:
            await self.close()

    async def _refuse(self, throttled: Any) -> None:
        """As the API does. Closing instead would answer 403, which tells a script to give up."""
        answer = problem(429, "throttled", str(throttled.detail))
        answer["Retry-After"] = throttled.wait
        headers = [(name.lower().encode(), value.encode()) for name, value in answer.items()]
        send: Any = self.base_send  # its stubs lack this extension of ASGI
        await send({"type": "websocket.http.response.start", "status": 429, "headers": headers})
        await send({"type": "websocket.http.response.body", "body": answer.content})

    async def recheck(self, message: dict[str, Any]) -> None:
        self._woken.set()

    async def hang_up(self, message: dict[str, Any]) -> None:
        await self._leave(ACCESS_LOST)

    def _hear(self, message: dict[str, Any]) -> None:
        if message["type"] != "log":
            self._outbox.nudge()
        elif self.sends_log:
            self._outbox.add_log(message["events"])
        else:
            return
        self._woken.set()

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
        beat = asyncio.get_running_loop().time() // RECHECK_SECONDS + 1  # quiet sockets all ask together
        with suppress(TimeoutError):
            async with asyncio.timeout_at(beat * RECHECK_SECONDS):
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
        # The door's answer counts for rights that were the same before and after it.
        while (rights := await rights_of(self._caller)) != self._rights:
            if not rights or not await self._allowed_groups():
                return False
            self._rights = rights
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
    def _allowed_groups(self, *, handshake: bool = False) -> list[str]:
        """The object's, then the caller's own. None if the door is shut."""
        try:
            user = None
            try:
                user, groups = self._authenticate()
            finally:
                if handshake:
                    count_call(user.pk if user else None, (self.scope.get("client") or [""])[0])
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
