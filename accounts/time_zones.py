"""The zone in which a reader sees times."""

from functools import cache
from urllib.parse import unquote
from zoneinfo import ZoneInfo, available_timezones

from django.http import HttpRequest

COOKIE = "time_zone"  # set by accounts/time-zone.js


@cache
def zone_names() -> frozenset[str]:
    return frozenset(available_timezones() - {"localtime", "Factory"})


def zone_choices() -> list[tuple[str, str]]:
    places = sorted(name for name in zone_names() if "/" in name and not name.startswith("Etc/"))
    return [(name, name.replace("_", " ")) for name in ("UTC", *places)]


def zone_of(request: HttpRequest) -> ZoneInfo:
    """Their own choice, else their browser's, else UTC."""
    wanted = (getattr(request.user, "time_zone", ""), unquote(request.COOKIES.get(COOKIE, "")))
    return ZoneInfo(next((name for name in wanted if name and name in zone_names()), "UTC"))
