"""The first staff account of a new installation, made through a link that `rackproof serve` prints."""

from datetime import timedelta

from allauth.account.models import EmailAddress
from django.conf import settings
from django.core import signing
from django.db import transaction
from django.http import Http404
from django.urls import reverse

from accounts.actions.staff import staff
from accounts.history import add_history
from accounts.models import SigningKey, StaffRole, User
from accounts.secrets import new_secret
from accounts.signing import current_key
from common.errors import Refused

LINK_LIFETIME = timedelta(days=1)
_SALT = "first staff account"


def first_staff_link() -> str | None:
    """Signed rather than stored, so it works on every web process. None once there is staff."""
    if staff().exists():
        return None
    signed = signing.TimestampSigner(salt=_SALT, sep=".").sign(new_secret()[:8])
    return settings.SITE_URL + reverse("first-staff", args=[signed])


def require_live_link(signed: str) -> None:
    try:
        signing.TimestampSigner(salt=_SALT, sep=".").unsign(signed, max_age=LINK_LIFETIME)
    except signing.SignatureExpired:
        if not staff().exists():
            raise Refused("link_expired", "This link is over a day old. Restart the portal for a new one.") from None
    except signing.BadSignature:
        raise Http404 from None
    if staff().exists():
        raise Refused("already_set_up", "This portal has a staff account, so this link no longer works. Sign in.")


@transaction.atomic
def create_first_staff(*, signed: str, email: str, name: str, password: str) -> User:
    current_key()
    SigningKey.objects.select_for_update().get(number=1)  # the one row that every installation has: callers queue here
    require_live_link(signed)
    if User.objects.filter(email__iexact=email).exists():  # anyone can sign up under the operator's address
        raise Refused("address_taken", f"Someone has already signed up as {email}. Use another address.")
    user = User.objects.create_user(email, password, name=name, **{f"is_{role}": True for role in StaffRole})
    EmailAddress.objects.create(user=user, email=user.email, primary=True, verified=True)
    for role in StaffRole.values:
        summary = f"Gave the {role} role to {user.email}, as the first staff account."
        add_history(None, "staff.role_given", summary, subject=user.pk, role=role)
    return user
