"""The rate limit: API calls and socket handshakes a minute, for each person or else for each address."""

import math
import time
from contextlib import suppress
from uuid import UUID

from allauth.core.internal.ratelimit import truncate_ip
from django.conf import settings
from django.core.cache import cache
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle


def _add_one(key: str) -> int:
    with suppress(ValueError):  # the minute's first call
        return cache.incr(key)
    with suppress(ValueError):  # the cache was emptied in between
        return 1 if cache.add(key, 1, timeout=120) else cache.incr(key)
    return 1


def count_call(user_id: UUID | None, address: str) -> None:
    """One counter for each minute. DRF's own throttles rewrite a list of every recent call, and lose races."""
    if limit := settings.API_RATE_LIMIT:
        minute, second = divmod(time.time(), 60)
        if _add_one(f"calls:{user_id or truncate_ip(address)}:{minute:.0f}") > limit:
            raise Throttled(math.ceil(60 - second), f"The API takes {limit} calls a minute from you.")


class CallsPerMinute(BaseThrottle):
    def allow_request(self, request: Request, view: object) -> bool:
        count_call(request.user.pk, request.META.get("REMOTE_ADDR", ""))
        return True
