"""What Rackproof adds to django-allauth."""

import logging
from typing import Any

from allauth.account import forms as allauth_forms
from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import context
from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.actions import accept_invitation, create_team, revoke_token
from accounts.models import Invitation, User
from accounts.sockets import session_group, user_group
from common.live import announce

logger = logging.getLogger(__name__)
INVITATION_IN_SESSION = "invitation"  # set only by opening the invitation's link


class Adapter(DefaultAccountAdapter):
    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        try:
            super().send_mail(template_prefix, email, context)
        except OSError:  # the account exists by now, so an error page would only mislead
            logger.exception("Could not send the e-mail %s.", template_prefix)

    def add_message(
        self, request: HttpRequest, level: int, message_template: Any = None, *args: Any, **kw: Any
    ) -> None:
        if message_template != "account/messages/logged_in.txt":  # the menu already says so
            super().add_message(request, level, message_template, *args, **kw)


class SignupForm(allauth_forms.SignupForm):
    """Makes a team with the new user as its admin, unless they came with an invitation."""

    name = forms.CharField(label=_("Your name"), max_length=150, widget=forms.TextInput({"autocomplete": "name"}))
    team_name = forms.CharField(
        label=_("Team name"),
        max_length=150,
        widget=forms.TextInput({"autocomplete": "organization"}),
        help_text=_("Your company, lab or studio. You can invite colleagues afterwards."),
    )
    field_order = ["name", "team_name", "email", "password1"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = _("At least 10 characters, and not a common password.")
        invitation = Invitation.objects.filter(pk=context.request.session.get(INVITATION_IN_SESSION)).first()
        self.invitation = invitation if invitation and invitation.state == "open" else None
        if self.invitation:
            del self.fields["team_name"]
            self.fields["email"].disabled = True
            self.initial["email"] = self.invitation.email

    @transaction.atomic
    def save(self, request: HttpRequest) -> User:
        user: User = super().save(request)
        user.name = self.cleaned_data["name"]
        user.save(update_fields=["name"])
        if self.invitation:
            accept_invitation(actor=user, invitation=self.invitation)
        else:
            create_team(actor=user, name=self.cleaned_data["team_name"])
        return user


class AddEmailForm(allauth_forms.AddEmailForm):
    """Invitations and manifests name people by address, so an account cannot take on another."""

    def clean_email(self) -> str:
        raise forms.ValidationError(_("An account keeps the address that it signed up with."))


def close_session_sockets(request: HttpRequest, **_: Any) -> None:
    if key := request.session.session_key:
        announce(session_group(key), kind="hang_up")


def recheck_sockets(user: User, **_: Any) -> None:
    """A new password ends the other sessions."""
    announce(user_group(user), kind="recheck")


def revoke_tokens(request: HttpRequest, user: User, **extras: Any) -> None:
    """A reset takes an account back, perhaps from someone who signed up under the address."""
    tokens = list(user.tokens.filter(revoked_at=None, expires_at__gt=timezone.now()))
    for token in tokens:
        revoke_token(actor=user, token=token)
    if tokens:
        messages.warning(request, _("The reset revoked your API tokens. Create new ones if you need them."))
