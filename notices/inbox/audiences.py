"""Whom an item is for. An audience is a name, and who belongs to it is asked at each reading and each sending."""

from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.models import Membership, StaffRole, User
from accounts.roles import ON_STAFF, WORKING_ROLES
from notices.kinds import OF_ALL_STAFF, OF_ROLES, Kind
from notices.models import Item

STAFF = "staff"


def role(name: StaffRole) -> str:
    return f"role:{name}"


def team(tenant_id: UUID) -> str:
    """Its members and admins."""
    return f"team:{tenant_id}"


def admins(tenant_id: UUID) -> str:
    return f"admins:{tenant_id}"


def person(user: User) -> str:
    return f"person:{user.pk}"


def inbox_group(user_id: UUID) -> str:
    return f"inbox.{user_id}"


def staff_audiences(user: User) -> dict[str, set[Kind]]:
    """With the kinds that go to each."""
    return {STAFF: OF_ALL_STAFF, **{role(name): OF_ROLES[name] for name in user.staff_roles}} if user.is_staff else {}


def own_items(user: User) -> Q:
    """What comes to a person by name or through a team. It ends with the membership, before any item is redone."""
    roles = dict(user.memberships.filter(role__in=WORKING_ROLES).values_list("tenant_id", "role"))
    run_by_them = [admins(tenant_id) for tenant_id, held in roles.items() if held == Membership.Role.ADMIN]
    theirs = Q(audience__in=[person(user), *map(team, roles), *run_by_them])
    return theirs if user.is_staff else theirs & Q(tenant__in=list(roles))


def readers(item: Item) -> QuerySet[User]:
    scope, _, name = item.audience.partition(":")
    people = User.objects.filter(is_active=True)
    if scope == STAFF:
        return people.filter(ON_STAFF)
    if scope == "role":
        return people.filter(**{f"is_{name}": True})
    roles = [Membership.Role.ADMIN] if scope == "admins" else WORKING_ROLES
    in_team = Q(pk__in=Membership.objects.filter(tenant=item.tenant_id, role__in=roles).values("user"))
    return people.filter(in_team | ON_STAFF, pk=name) if scope == "person" else people.filter(in_team)
