"""Sign-in through the operator's OpenID Connect provider."""

import logging
from collections.abc import Callable
from typing import Any

from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.models import User
from accounts.sign_in.passwords import open_invitation
from common.errors import Forbidden

log = logging.getLogger(__name__)


def _or_say_so(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """django-allauth lets a failure to fetch the provider's configuration become a server error."""

    @login_not_required
    def guarded(request: HttpRequest, provider_id: str) -> HttpResponse:
        try:
            return view(request, provider_id)
        except OSError as error:  # as all errors of `requests` are
            log.error("The sign-in provider (RACKPROOF_OIDC_ISSUER) cannot be used: %s", error)
            return render(request, "socialaccount/authentication_error.html", status=502)

    guarded.__module__ = view.__module__  # still one of the sign-in pages, to SecondFactorFirst
    return guarded


login, callback = _or_say_so(views.login), _or_say_so(views.callback)


class Adapter(DefaultSocialAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest, sociallogin: Any) -> bool:
        return not settings.REQUIRE_INVITATION or open_invitation(request) is not None

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> None:
        try:
            _match_account(request, sociallogin)
        except Forbidden as problem:
            raise ImmediateHttpResponse(render(request, "problem.html", {"problem": problem}, status=403)) from None

    def populate_user(self, request: HttpRequest, sociallogin: Any, data: dict[str, Any]) -> User:
        user: User = super().populate_user(request, sociallogin, data)
        user.name = " ".join(str(data.get("name") or "").replace("\0", "").split())[:150]
        return user


def _match_account(request: HttpRequest, sociallogin: Any) -> None:
    """An address joins two accounts only when both sides have confirmed it."""
    email = next((address.email.lower() for address in sociallogin.email_addresses if address.verified), None)
    if email is None:
        raise Forbidden("address_not_verified", _("Your sign-in provider has not verified your e-mail address."))
    connecting = sociallogin.state.get("process") == "connect"
    user = request.user if connecting else sociallogin.user if sociallogin.is_existing else None
    if user is not None:
        # Asked every time, since another provider may one day use the same subject for someone else.
        if getattr(user, "email", None) != email:
            raise Forbidden("other_address", _("Your sign-in provider gave another address than this account's."))
    elif user := User.objects.filter(email__iexact=email).first():
        if not EmailAddress.objects.filter(user=user, verified=True).exists():  # whoever made it may know its password
            raise Forbidden(
                "address_not_confirmed",
                _(
                    "An account with your address exists, but has not confirmed it. "
                    "Reset its password, confirm the address under Account and sign-in, and try again."
                ),
            )
        sociallogin.connect(request, user)
    elif settings.REQUIRE_INVITATION and (invitation := open_invitation(request)) and invitation.email != email:
        raise Forbidden("invitation_for_another", _("Your sign-in provider gave another address than the invited one."))
    elif not sociallogin.state.get("next"):
        sociallogin.state["next"] = reverse("team-add")
