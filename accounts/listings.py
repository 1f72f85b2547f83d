"""Finding teams and people, on pages and in the API alike."""

from django.db.models import Q, QuerySet
from django.http import QueryDict
from drf_spectacular.utils import OpenApiParameter

from accounts.models import Membership, Tenant, User

SEARCH = OpenApiParameter("q", str, description="Part of a name or an e-mail address.")


def _sought(query: QueryDict) -> str:
    return query.get("q", "").replace("\0", "").strip()[:150]


def matching_teams(teams: QuerySet[Tenant], query: QueryDict) -> QuerySet[Tenant]:
    if not (text := _sought(query)):
        return teams
    members = Membership.objects.filter(user__in=matching_people(User.objects.all(), query))
    return teams.filter(Q(name__icontains=text) | Q(pk__in=members.values("tenant")))


def matching_people(people: QuerySet[User], query: QueryDict) -> QuerySet[User]:
    text = _sought(query)
    return people.filter(Q(name__icontains=text) | Q(email__icontains=text)) if text else people
