"""The forms of teams, tokens and staff."""

from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.utils.translation import gettext_lazy as _

from accounts.actions.tokens import USUAL_TOKEN_DAYS
from accounts.models import Membership, StaffRole
from accounts.time_zones import zone_choices

ROLES_EXPLAINED = _("Viewers read. Members also order and run checks. Admins also manage people and owners.")


class NameForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=150)


class FirstStaffForm(forms.Form):
    name = forms.CharField(label=_("Your name"), max_length=150, widget=forms.TextInput({"autocomplete": "name"}))
    email = forms.EmailField(label=_("E-mail address"), max_length=254)
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("At least 10 characters, and not a common password."),
    )


class TimeZoneForm(forms.Form):
    time_zone = forms.ChoiceField(
        label=_("Time zone"), required=False, choices=lambda: [("", _("The same as my browser")), *zone_choices()]
    )


class TeamForm(NameForm):
    two_person_rule = forms.BooleanField(
        label=_("Two-person rule"),
        required=False,
        help_text=_("Whoever accepted a run may not also adopt it, and a shared gap needs two people."),
    )


class RoleForm(forms.Form):
    role = forms.ChoiceField(
        label=_("Role"),
        choices=Membership.Role.choices,
        initial=Membership.Role.MEMBER,
        widget=forms.RadioSelect,
        help_text=ROLES_EXPLAINED,
    )


class InvitationForm(RoleForm):
    email = forms.EmailField(label=_("E-mail address"), max_length=254)
    field_order = ["email"]


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("Where it is used, such as “CI”."))
    days = forms.TypedChoiceField(
        label=_("Expires after"),
        coerce=int,
        choices=[(7, _("7 days")), (30, _("30 days")), (USUAL_TOKEN_DAYS, _("90 days")), (365, _("a year"))],
        initial=USUAL_TOKEN_DAYS,
        widget=forms.RadioSelect,
    )
    read_only = forms.BooleanField(label=_("Read only: it can change nothing"), required=False)


class StaffRolesForm(forms.Form):
    roles = forms.MultipleChoiceField(
        label=_("Roles"),
        choices=StaffRole.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_("You can give or take only the roles that you hold yourself."),
    )

    def __init__(self, *args: Any, held: list[StaffRole], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["roles"].widget.choices = [(role, label) for role, label in StaffRole.choices if role in held]


class NewStaffForm(StaffRolesForm):
    email = forms.EmailField(label=_("E-mail address"), max_length=254)
    name = forms.CharField(label=_("Name"), max_length=150, required=False)
    field_order = ["email", "name"]
