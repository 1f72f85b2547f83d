"""Time zones, languages, and finding teams and staff."""

from datetime import UTC, datetime

from accounts.models import Tenant, Token, User


def test_times_follow_the_persons_choice_then_the_browser(cast, api, signed_in):
    script, page = api(cast.customer), signed_in(cast.customer)
    Token.objects.update(expires_at=datetime(2099, 1, 1, 12, tzinfo=UTC))
    for cookie, shown in (("", "12:00 UTC"), ("..%2Fnowhere", "12:00 UTC"), ("Asia%2FTokyo", "21:00 JST")):
        page.cookies["time_zone"] = cookie
        assert f"1 Jan 2099, {shown}" in page.get("/tokens/").text
    assert page.post("/accounts/time-zone/", {"time_zone": "America/New_York"}).status_code == 302
    assert "1 Jan 2099, 07:00 EST" in page.get("/tokens/").text
    assert page.get("/api/v1/tokens/").json()["results"][0]["expires_at"] == "2099-01-01T12:00:00Z"

    assert script.patch("/api/v1/me/", {"time_zone": "Mars/Base"}).json()["code"] == "unknown_time_zone"
    assert script.patch("/api/v1/me/", {"time_zone": ""}).json()["time_zone"] == ""
    assert "21:00 JST" in page.get("/tokens/").text


def test_a_language_is_used_only_once_it_is_offered(db, client, settings):
    assert client.get("/accounts/login/", HTTP_ACCEPT_LANGUAGE="de")["Content-Language"] == "en"
    settings.LANGUAGES = [("en", "English"), ("de", "German")]
    assert "Passwort" in client.get("/accounts/login/", HTTP_ACCEPT_LANGUAGE="de").text


def test_teams_and_staff_are_searched_and_paged(cast, api, signed_in):
    Tenant.objects.bulk_create(Tenant(name=f"Studio {n:02}") for n in range(60))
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
