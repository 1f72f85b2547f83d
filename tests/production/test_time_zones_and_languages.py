"""The time zone and the language in which a page is shown."""

from datetime import UTC, datetime

from accounts.models import Token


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
