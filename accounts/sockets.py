"""The socket that every live page uses."""

from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.http import Http404

from accounts.models import User
from common.errors import Forbidden


def user_group(user: User) -> str:
    """Announce `kind="recheck"` here when a user may have lost access."""
    return f"user.{user.pk}"


class NudgeSocket(AsyncWebsocketConsumer):
    """Says "there is more" to someone who may see the object, for as long as they may."""

    def group_for(self, user: User, **route: Any) -> str:
        """Fetch the object through the same door as its page, and name its group."""
        raise NotImplementedError

    async def connect(self) -> None:
        self.groups = await self._allowed_groups()
        if not self.groups:
            await self.close()
            return
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        await self.accept()

    async def nudge(self, message: dict[str, Any]) -> None:
        await self.send('{"type": "changed"}')

    async def recheck(self, message: dict[str, Any]) -> None:
        if not await self._allowed_groups():
            await self.close(code=4403)

    @database_sync_to_async
    def _allowed_groups(self) -> list[str]:
        user = User.objects.filter(pk=getattr(self.scope.get("user"), "pk", None), is_active=True).first()
        if user is None:
            return []
        try:
            return [self.group_for(user, **self.scope["url_route"]["kwargs"]), user_group(user)]
        except (Http404, Forbidden):
            return []
