"""The provider's staff roles.

A role is given and taken only by another person who holds it, so nobody can widen their own powers and the last
holder always stays. The first holders come from the command line, where the actor is None.
"""

from collections.abc import Callable, Collection

from allauth.account.forms import default_token_generator
from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from accounts.history import add_history
from accounts.mail import send_later
from accounts.models import StaffRole, User
from accounts.roles import ON_STAFF, require_staff
from accounts.sockets import user_group
from common.errors import BadInput, Forbidden, Refused
from common.live import announce


def staff() -> QuerySet[User]:
    return User.objects.filter(ON_STAFF)


def set_password_link(user: User) -> str:
    """It works once, like a password reset."""
    key = {"uidb36": user_pk_to_url_str(user), "key": default_token_generator.make_token(user)}
    return settings.SITE_URL + reverse("account_reset_password_from_key", kwargs=key)


@transaction.atomic
def add_staff(
    *,
    actor: User | None,
    email: str,
    roles: Collection[str],
    name: str = "",
    trust_address: bool = False,
    emailed: Callable[[bool], object] = lambda _: None,
) -> tuple[User, str | None]:
    """Add roles to an account. A new one is e-mailed a link that sets its password, which is given too."""
    if not roles:
        raise BadInput("no_role", "Choose at least one role.")
    if actor:
        require_staff(actor)
    email = email.strip().lower()
    user = User.objects.filter(email__iexact=email).first()
    link = None
    if user is None:
        user = User.objects.create_user(email, name=name)
        EmailAddress.objects.create(user=user, email=email, primary=True, verified=True)
        link = set_password_link(user)
        send_later(email, "Your Rackproof staff account", "accounts/staff_account.txt", emailed, link=link)
    elif not (user.is_staff or trust_address or EmailAddress.objects.filter(user=user, verified=True).exists()):
        # Anyone can sign up under a future colleague's address.
        raise Refused("address_not_confirmed", f"The account {email} has not confirmed its e-mail address yet.")
    return _change_roles(actor, user, add=set(roles), keep_others=True), link


@transaction.atomic
def set_staff_roles(*, actor: User, user: User, roles: Collection[str]) -> User:
    require_staff(actor)
    if not user.is_staff:
        raise Refused("not_on_staff", f"{user.email} is not on the staff. Add them first.")
    return _change_roles(actor, user, add=set(roles), keep_others=False)


def _change_roles(actor: User | None, user: User, *, add: set[str], keep_others: bool) -> User:
    if not add <= set(StaffRole.values):
        raise BadInput("invalid_role", "A staff role is billing, operations or approver.")
    both = User.objects.filter(pk__in=[user.pk, (actor or user).pk]).order_by("pk")
    people = {person.pk: person for person in both.select_for_update(no_key=True)}
    user = people[user.pk]
    had = {str(role) for role in user.staff_roles}
    wanted = add | had if keep_others else add
    for role in sorted(had ^ wanted):
        if actor == user:
            raise Forbidden("own_roles", "Your own roles are changed by a colleague.")
        if actor and role not in people[actor.pk].staff_roles:
            raise Forbidden("role_not_held", f"Only someone with the {role} role can give or take it.")
        setattr(user, f"is_{role}", role in wanted)
        if role in wanted:
            action, summary = "staff.role_given", f"Gave the {role} role to {user.email}"
        else:
            action, summary = "staff.role_taken", f"Took the {role} role from {user.email}"
        add_history(actor, action, summary + ("." if actor else ", on the command line."), subject=user.pk, role=role)
    user.save(update_fields=[f"is_{role}" for role in StaffRole])
    announce(user_group(user), kind="recheck")
    return user
