"""An open page's log, in Chromium, through Redis."""

from playwright.sync_api import expect

from tests.faults.provider import until
from tests.faults.test_access import lost_messages
from tests.support.installation import PASSWORD

ECHO_FEED = "while [ -e hold ]; do if [ -e feed ]; then mv feed fed; cat fed; fi; sleep 0.05; done"


def test_a_page_shows_a_line_without_asking_and_asks_for_one_that_it_missed(provider, rental, browser_as):
    def print_line(text):
        (rental.workdir / "next").write_text(f"{text}\n")
        (rental.workdir / "next").rename(rental.workdir / "feed")
        until(lambda: rental.log(run).endswith(f"{text}\n"), "the line to be stored")

    rental.hold.touch()
    run = rental.start(ECHO_FEED)
    print_line("first")
    page = browser_as()
    page.add_init_script("window.setInterval = () => {}")  # the slow timer would fetch it all anyway
    page.goto(f"{provider.url}/{run}")
    page.locator("[name=login]").fill("customer@example.com")
    page.locator("[name=password]").fill(PASSWORD)
    with (
        page.expect_response(lambda response: "/events/" in response.url),
        page.expect_response(lambda response: "x-live-refresh" in response.request.headers),
    ):
        page.get_by_role("button", name="Sign in").click()
    log, asked = page.locator("#log"), []
    page.on("request", lambda request: request.resource_type == "fetch" and asked.append(request.url))

    print_line("<b>second</b>")
    expect(log).to_contain_text("<b>second</b>")
    assert asked == []

    with lost_messages(provider):
        print_line("missed")
    assert "missed" not in log.text_content()
    print_line("last")
    expect(log).to_contain_text("last")
    assert log.text_content().endswith("first\n<b>second</b>\nmissed\nlast\n")
    assert ["/events/" in address for address in asked] == [True]
    rental.hold.unlink()
    rental.ended(run)
