"""What Rackproof adds to django-allauth."""

from functools import partial
from typing import Any
from urllib.parse import urlsplit

from allauth.account import forms as allauth_forms
from allauth.account.adapter import DefaultAccountAdapter
from allauth.core import context
from allauth.core.exceptions import ImmediateHttpResponse
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from accounts.actions import accept_invitation, create_team, revoke_all_tokens
from accounts.mail import try_to_send, why_not_sent
from accounts.models import Invitation, User
from accounts.sockets import session_group, user_group
from common.live import announce

INVITATION_IN_SESSION = "invitation"  # set only by opening the invitation's link


def open_invitation(request: HttpRequest) -> Invitation | None:
    pk = request.session.get(INVITATION_IN_SESSION)
    invitation = Invitation.objects.filter(pk=pk).first() if pk else None
    return invitation if invitation and invitation.state == "open" else None


def followed_invitation(request: HttpRequest) -> Invitation | None:
    """Only the invitation's own button names it, so a later sign-up in the same browser is an ordinary one."""
    invitation = open_invitation(request)
    return invitation if invitation and request.GET.get("invitation") == str(invitation.pk) else None


class Adapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return not settings.REQUIRE_INVITATION or followed_invitation(request) is not None

    # The usual forms of these three take in the Host header, whose port and local names the sender can choose.
    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        return str(credentials.get("email", credentials.get("username", ""))).lower()

    def get_reset_password_from_key_url(self, key: str) -> str:
        return settings.SITE_URL + urlsplit(super().get_reset_password_from_key_url(key)).path

    def get_email_confirmation_url(self, request: HttpRequest, emailconfirmation: Any) -> str:
        return settings.SITE_URL + urlsplit(super().get_email_confirmation_url(request, emailconfirmation)).path

    def clean_email(self, email: str) -> str:
        """PostgreSQL folds a dotless i into I, so a look-alike address would be found in place of the real one."""
        if not email.isascii():
            raise forms.ValidationError(
                _("Use an address in ASCII characters, with any other domain in its xn-- form.")
            )
        return email

    def confirm_email(self, request: HttpRequest, email_address: Any) -> bool:
        """Anyone can sign up under an address. Its owner's click alone must not vouch for that stranger's account."""
        if request.user != email_address.user:
            messages.warning(request, _("Sign in to confirm the address. If you did not sign up, reset the password."))
            raise ImmediateHttpResponse(redirect_to_login(request.path))
        return bool(super().confirm_email(request, email_address))

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        # The account exists by now, so an error page would only mislead.
        self.request.emailed = try_to_send(partial(super().send_mail, template_prefix, email, context))

    def add_message(
        self, request: HttpRequest, level: int, message_template: Any = None, *args: Any, **kw: Any
    ) -> None:
        if message_template == "account/messages/email_confirmation_sent.txt" and not getattr(
            request, "emailed", False
        ):
            messages.warning(request, f"{_('The e-mail that confirms your address was not sent.')} {why_not_sent()}")
        elif message_template != "account/messages/logged_in.txt":  # the menu already says so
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
        self.invitation = followed_invitation(context.request)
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
    if revoke_all_tokens(actor=user):
        messages.warning(request, _("The reset revoked your API tokens. Create new ones if you need them."))
