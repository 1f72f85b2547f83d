"""Whom an item is for. An audience is a name, and who belongs to it is asked at each reading and each sending."""

from uuid import UUID

from django.db.models import Q, QuerySet

from accounts.models import Membership, User
from accounts.roles import ON_STAFF, WORKING_ROLES
from notices.kinds import Kind, kinds_to
from notices.models import Item
from orders.whose_turn import STAFF, audiences_of


def inbox_group(user_id: UUID) -> str:
    return f"inbox.{user_id}"


def staff_audiences(user: User) -> dict[str, list[Kind]]:
    """With the kinds that go to each."""
    roles = {f"role:{name}": kinds_to(name) for name in user.staff_roles}
    return {STAFF.audience: kinds_to("staff"), **roles} if user.is_staff else {}


def own_items(user: User) -> Q:
    """What comes to a person by name or through a team. It ends with the membership, before any item is redone."""
    own = audiences_of(user) - staff_audiences(user).keys()
    teams = [name.removeprefix("team:") for name in own if name.startswith("team:")]
    return Q(audience__in=own) if user.is_staff else Q(audience__in=own, team__in=teams)


def readers(item: Item) -> QuerySet[User]:
    scope, _, name = item.audience.partition(":")
    people = User.objects.filter(is_active=True).exclude(pk__in=[item.barred] if item.barred else [])
    if scope == STAFF.audience:
        return people.filter(ON_STAFF)
    if scope == "role":
        return people.filter(**{f"is_{name}": True})
    roles = [Membership.Role.ADMIN] if scope == "admins" else WORKING_ROLES
    in_team = Q(pk__in=Membership.objects.filter(team=item.team_id, role__in=roles).values("user"))
    return people.filter(in_team | ON_STAFF, pk=name) if scope == "person" else people.filter(in_team)
