"""A token needs no second factor, so whoever sets one up is offered to revoke those made before."""

from typing import Any

from allauth.mfa.models import Authenticator
from allauth.mfa.totp import forms as totp_forms
from django import forms
from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

from accounts.actions import active_tokens, revoke_all_tokens
from accounts.models import User
from common.text import listed

_FIELD = "revoke_tokens"


class ActivateTOTPForm(totp_forms.ActivateTOTPForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if names := [f"“{token.name}”" for token in active_tokens(self.user)]:
            help_text = _("Otherwise they go on working without a code: %(names)s.") % {"names": listed(names)}
            self.fields[_FIELD] = forms.BooleanField(
                label=_("Also revoke my API tokens"), help_text=help_text, required=False
            )


def revoke_if_asked(request: HttpRequest, user: User, authenticator: Authenticator, **extras: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP and request.POST.get(_FIELD) and revoke_all_tokens(actor=user):
        messages.success(request, _("Your API tokens are revoked. Create new ones if you need them."))
