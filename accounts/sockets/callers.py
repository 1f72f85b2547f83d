"""What a caller's access rests on, read for all of a process's sockets at once.

While a caller's rights stay the same, so does the answer of every door. A door that comes to depend on something
else about its caller needs that added here.

Asking every socket's door for every log line instead takes 1.3 s a line for 200 readers, against 15 ms.
"""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Hashable
from typing import Any, NamedTuple
from uuid import UUID
from weakref import WeakKeyDictionary

from channels.db import database_sync_to_async
from django.contrib.sessions.models import Session
from django.utils import timezone

from accounts.models import Token, User

_FACTS = (
    *(field.attname for field in User._meta.concrete_fields),
    *("authenticator__pk", "memberships__team_id", "memberships__role"),
)

Rights = frozenset[Hashable]  # only for comparing; empty once the token or session has ended


class Caller(NamedTuple):
    user_id: UUID
    token_id: UUID | None = None
    session_key: str | None = None


def read_rights(callers: Collection[Caller]) -> dict[Caller, Rights]:
    """At most three queries, however many callers there are."""
    now = timezone.now()
    live: set[object] = set()
    if ids := {caller.token_id for caller in callers if caller.token_id}:
        live.update(Token.objects.filter(pk__in=ids, revoked_at=None, expires_at__gt=now).values_list("pk", flat=True))
    if keys := {caller.session_key for caller in callers if caller.session_key}:
        live.update(Session.objects.filter(pk__in=keys, expire_date__gt=now).values_list("pk", flat=True))
    facts: dict[UUID, list[Any]] = defaultdict(list)
    for row in User.objects.filter(pk__in={caller.user_id for caller in callers}).values_list("pk", *_FACTS):
        facts[row[0]].append(row)
    return {
        caller: frozenset(facts[caller.user_id] if (caller.token_id or caller.session_key) in live else ())
        for caller in callers
    }


class _Reader:
    """Those who ask during one reading share the next, so that no answer is older than its question."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._waiting: set[Caller] = set()
        self._next: asyncio.Task[dict[Caller, Rights]] | None = None

    async def ask(self, caller: Caller) -> Rights:
        self._waiting.add(caller)
        self._next = self._next or asyncio.create_task(self._read())
        return (await asyncio.shield(self._next))[caller]

    async def _read(self) -> dict[Caller, Rights]:
        async with self._turn:
            callers, self._waiting, self._next = self._waiting, set(), None
            return await database_sync_to_async(read_rights)(callers)


_readers: WeakKeyDictionary[asyncio.AbstractEventLoop, _Reader] = WeakKeyDictionary()


async def rights_of(caller: Caller) -> Rights:
    """As the database has it at some moment after this call."""
    loop = asyncio.get_running_loop()
    if loop not in _readers:
        _readers[loop] = _Reader()
    return await _readers[loop].ask(caller)
