"""Caches on Redis."""

import logging
import time
from functools import cache, partialmethod
from typing import Any

from django.core.cache.backends.base import BaseCache
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import RedisError

log = logging.getLogger(__name__)
_RETRY_AFTER_SECONDS = 5


@cache
def redis_cache(url: str) -> RedisCache:
    """One for the process: under ASGI Django would make a cache, and so a connection, for each request."""
    return RedisCache(url, {"KEY_PREFIX": "rackproof", "OPTIONS": {"socket_connect_timeout": 2, "socket_timeout": 2}})


class RedisOrMemory(BaseCache):
    """While Redis is away each process uses its own memory, so rate limits still hold and nobody is shut out."""

    _down_until: dict[str, float] = {}

    def __init__(self, url: str, params: dict[str, Any]) -> None:
        super().__init__(params)
        self._url, self._memory = url, LocMemCache(url, params)

    def _call(self, method: str, /, *args: Any, **kwargs: Any) -> Any:
        if time.monotonic() >= self._down_until.get(self._url, 0):
            try:
                return getattr(redis_cache(self._url), method)(*args, **kwargs)
            except RedisError as error:
                self._down_until[self._url] = time.monotonic() + _RETRY_AFTER_SECONDS
                log.warning("Redis does not answer, so this process counts rate limits alone: %s", error)
        return getattr(self._memory, method)(*args, **kwargs)

    add: Any = partialmethod(_call, "add")
    get: Any = partialmethod(_call, "get")
    set: Any = partialmethod(_call, "set")
    touch: Any = partialmethod(_call, "touch")
    delete: Any = partialmethod(_call, "delete")
    incr: Any = partialmethod(_call, "incr")
    clear: Any = partialmethod(_call, "clear")
