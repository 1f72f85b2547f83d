"""Finding teams and staff."""

from accounts.models import Team, User


def test_teams_and_staff_are_searched_and_paged(cast, api, signed_in):
    Team.objects.bulk_create(Team(name=f"Studio {n:02}") for n in range(60))
    User.objects.bulk_create(User(email=f"clerk{n:02}@example.com", is_billing=True) for n in range(60))

    def found(user, path, **query):
        return [str(row) for row in signed_in(user).get(path, query).context["page"]]

    assert found(cast.operator, "/teams/", q=" STUDIO 5") == [f"Studio {n}" for n in range(50, 60)]
    assert len(found(cast.operator, "/teams/", q="studio", page=2)) == 11
    assert found(cast.operator, "/teams/", q="viewer@\0") == ["Sample Lab"]
    assert found(cast.outsider, "/teams/", q="viewer@") == []
    assert found(cast.operator, "/staff/", q="clerk", page=2) == [f"clerk{n}@example.com" for n in range(50, 60)]
    assert len(api(cast.operator).get("/api/v1/staff/?q=clerk0").json()["results"]) == 10
    assert len(api(cast.operator).get("/api/v1/teams/?q=sample").json()["results"]) == 1
