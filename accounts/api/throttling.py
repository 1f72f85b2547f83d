"""The API's rate limit: calls a minute for each person, or for each address when nobody is signed in."""

import math
import time
from contextlib import suppress

from allauth.core.internal.ratelimit import truncate_ip
from django.conf import settings
from django.core.cache import cache
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle


def _count_call(key: str) -> int:
    with suppress(ValueError):  # the minute's first call
        return cache.incr(key)
    with suppress(ValueError):  # the cache was emptied in between
        return 1 if cache.add(key, 1, timeout=120) else cache.incr(key)
    return 1


class CallsPerMinute(BaseThrottle):
    """One counter for each minute. DRF's own throttles rewrite a list of every recent call, and lose races."""

    def allow_request(self, request: Request, view: object) -> bool:
        if not (limit := settings.API_RATE_LIMIT):
            return True
        minute, second = divmod(time.time(), 60)
        key = f"calls:{request.user.pk or truncate_ip(request.META.get('REMOTE_ADDR', ''))}:{minute:.0f}"
        if _count_call(key) > limit:
            raise Throttled(math.ceil(60 - second), f"The API takes {limit} calls a minute from you.")
        return True
