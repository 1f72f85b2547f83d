"""Who holds which role. Read from the database each time, so a revocation counts at once."""

from typing import Any, cast
from uuid import UUID

from django.db.models import Q

from accounts.models import Membership, StaffRole, User
from common.errors import Forbidden

WORKING_ROLES = (Membership.Role.ADMIN, Membership.Role.MEMBER)
ON_STAFF = Q(is_billing=True) | Q(is_operations=True) | Q(is_approver=True)  # of users


def actor_of(request: Any) -> User:
    """The signed-in user. Every page and call needs one unless it opts out."""
    return cast(User, request.user)


def role_in(user: User, team_id: UUID) -> str | None:
    return Membership.objects.filter(user=user, team_id=team_id).values_list("role", flat=True).first()


def works_in(user: User, team_id: UUID) -> bool:
    return role_in(user, team_id) in WORKING_ROLES


def require_member(user: User, team_id: UUID) -> None:
    if not works_in(user, team_id):
        raise Forbidden("not_a_member", "Only the team's members and admins can do this.")


def require_admin(user: User, team_id: UUID) -> None:
    if role_in(user, team_id) != Membership.Role.ADMIN:
        raise Forbidden("not_an_admin", "Only the team's admins can do this.")


def require_staff(user: User, *roles: StaffRole) -> None:
    """Need one of these staff roles, or any staff role when none is named."""
    if not set(roles or StaffRole) & set(user.staff_roles):
        needed = f" with the {' or '.join(roles)} role" if roles else ""
        raise Forbidden("not_staff", f"Only the provider's staff{needed} can do this.")


def staff_actor(request: Any, *roles: StaffRole) -> User:
    require_staff(actor_of(request), *roles)
    return actor_of(request)
