"""Finding teams and people, on pages and in the API alike."""

from django.db.models import Q, QuerySet
from django.http import QueryDict
from drf_spectacular.utils import OpenApiParameter

from accounts.models import Membership, Team, User
from common.search import holding

SEARCH = OpenApiParameter("q", str, description="Part of a name or an e-mail address.")


def _sought(query: QueryDict) -> str:
    return query.get("q", "").replace("\0", "").strip()[:150]


def matching_teams(teams: QuerySet[Team], query: QueryDict) -> QuerySet[Team]:
    if not (text := _sought(query)):
        return teams
    members = Membership.objects.filter(user__in=matching_people(User.objects.all(), query))
    return teams.filter(holding(text, "name") | Q(pk__in=members.values("team")))


def matching_people(people: QuerySet[User], query: QueryDict) -> QuerySet[User]:
    text = _sought(query)
    return people.filter(holding(text, "name", "email")) if text else people
