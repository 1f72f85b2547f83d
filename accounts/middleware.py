"""What depends on who is reading."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from accounts.sign_in.second_factor import require_second_factor
from accounts.time_zones import zone_of
from common.errors import Forbidden


def readers_time_zone(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        with timezone.override(None if request.path.startswith("/api/") else zone_of(request)):  # the API speaks UTC
            return respond(request)

    return middleware


class SecondFactorFirst(MiddlewareMixin):
    """Staff who still need an authenticator app reach only the sign-in pages. The API asks as it authenticates."""

    def process_view(self, request: HttpRequest, view: Any, *rest: Any) -> HttpResponse | None:
        if not settings.REQUIRE_STAFF_TOTP or view.__module__.startswith("allauth.") or hasattr(view, "cls"):
            return None
        try:
            require_second_factor(request.user)
        except Forbidden:
            if "X-Live-Refresh" not in request.headers:
                messages.warning(request, _("Staff need an authenticator app. Set one up to go on."))
            return redirect("mfa_activate_totp")
        return None
