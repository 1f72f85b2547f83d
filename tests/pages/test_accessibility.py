"""Follow every link of the demo as each kind of person, and hold one page of each kind to axe-core."""

from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.urls import resolve
from playwright.sync_api import expect

AXE = (Path(__file__).parents[1] / "vendor" / "axe-core" / "axe.min.js").read_text()
VIOLATIONS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .map((violation) => `${violation.id}: ${violation.nodes[0].html.slice(0, 160)}`)"""
LOOKS = [("light", 1280), ("dark", 390)]
MUST_REACH = {
    "customer": "inbox order order-extend environment manifest manifest-new run run-record check-review check-gap "
    "order-acceptance order-access order-payment order-hardware order-history questions "
    "question-ask report tokens team-keys webhooks webhook-add webhook",
    "approver": "inbox order run run-images run-gpus run-changes run-log run-adopt question units",
    "operator": "inbox order-confirm-payment order-deliver reclaim reclaim-revoke-access unit units-import host "
    "host-new hosts-enrol host-enrolment-new host-tunnel host-retire unit-retire provider-webhooks "
    "inspect-live inspection inspection-edit inspection-issue units gpu-history offer-add staff "
    "ordering-settings btcpay-connect",
    "visitor": "offer report account_login account_signup",
}
BY_STATE = ("order", "run", "report")  # these differ so much with their state that each one is taken
BY_READER = ("order", "inbox", "question", "reclaim")
ONE_REVIEW = """format: 1
application: {name: notes}
workdir: ~/preprocess
execution: {run: 'echo fine > "$RACKPROOF_OUTPUT/note.txt"', gpus: 0}
result: [{name: It reads well, review: {files: note.txt}}]
export: {to: exports}
"""


@pytest.fixture(scope="module")
def paused_webhook(demo):
    """A paused webhook sends nothing."""
    with demo.api("customer") as api:
        team = api.read("teams/")["results"][0]["id"]
        webhook = api.write(f"teams/{team}/webhooks/", name="CI", url="https://ci.example.com/hook", active=False)
        yield
        api.delete(f"webhooks/{webhook['id']}/").raise_for_status()


@pytest.fixture(scope="module")
def open_draft(demo):
    with demo.api("operator") as api:
        [unit] = api.read("units/?q=pair-03")["results"]
        draft = api.write(f"units/{unit['id']}/inspections/")
        yield
        api.delete(f"inspections/{draft['id']}/").raise_for_status()


@pytest.fixture(scope="module")
def audited():
    """Kinds of page that an earlier role has been through."""
    return set()


def problems_of(page):
    page.evaluate("document.querySelectorAll('main details').forEach((details) => (details.open = true))")
    page.evaluate(AXE)
    for scheme, width in LOOKS:
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function(f"() => document.documentElement.dataset.bsTheme === '{scheme}'")
        page.evaluate("Promise.allSettled(document.getAnimations().map((animation) => animation.finished))")
        yield from (f"{scheme}: {violation}" for violation in page.evaluate(VIOLATIONS))
        if page.evaluate("document.documentElement.scrollWidth") > width:
            yield f"scrolls sideways at {width} px"


@pytest.mark.usefixtures("paused_webhook", "open_draft")
@pytest.mark.parametrize("role", MUST_REACH)
def test_no_page_has_a_violation(demo, browser_as, audited, role):
    page = browser_as(demo.info["sign_in"].get(role, demo.url))
    order = f"{demo.url}/orders/{demo.info['story_order']}/"
    # Its runs have every tab but the images, and its reference has a record.
    story = [f"{order}environments/default/"] * (role in ("customer", "approver"))
    queue, reached, problems = [page.url, order, *story], set(), []
    while queue:
        address = queue.pop().partition("#")[0]
        route = resolve(urlsplit(address).path)
        kind = route.url_name
        # Not every page of a kind has all its links: a login that a script made offers no tunnel.
        leads_on = any(name.startswith(f"{kind}-") and name not in reached for name in MUST_REACH[role].split())
        if address in reached or (kind in reached and kind not in BY_STATE and not leads_on):
            continue
        if route.namespace or kind == "api-reference":
            continue
        reached |= {kind, address}
        answer = page.request.get(address, headers={"Connection": "close"})  # the server ends one that idles
        if answer.status != 200:
            problems.append(f"{kind}: a link leads to {answer.status}")
        elif answer.headers["content-type"].startswith("text/html"):
            page.goto(address)
            links = page.eval_on_selector_all("a[href]", "(links) => links.map((link) => link.href)")
            queue += [link for link in reversed(links) if link.startswith(demo.url)]
            shown = (address, role) if kind in BY_READER else address if kind in BY_STATE else kind
            if shown not in audited:
                audited.add(shown)
                problems += [f"{kind}: {problem}" for problem in problems_of(page)]
    assert not problems, "\n".join(problems)
    assert [kind for kind in MUST_REACH[role].split() if kind not in reached] == []


def test_an_import_preview_has_no_violation(demo, browser_as):
    page = browser_as(demo.info["sign_in"]["operator"])
    page.goto(f"{demo.url}/units/import/")
    rows = b"unit,offer\nnew-01,H100 pair\nnew-02,No such offer\n"
    page.locator("[type=file]").set_input_files({"name": "units.csv", "mimeType": "text/csv", "buffer": rows})
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("1 row has errors")
    assert list(problems_of(page)) == []


def tab_to(page, target):
    """Fails unless Tab gets there, and the focus can then be seen."""
    target.wait_for()
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("(element) => element === document.activeElement"):
            expect(target).to_be_in_viewport()
            assert target.evaluate("(element) => getComputedStyle(element).outlineStyle") != "none"
            return
    pytest.fail(f"Tab never reaches {target}.")


def press(page, target, key="Enter"):
    tab_to(page, target)
    page.keyboard.press(key)


def test_a_run_is_reviewed_and_accepted_by_keyboard_alone(demo, browser_as):
    with demo.api("customer") as api:
        environments = f"orders/{demo.info['story_order']}/environments/"
        api.write(environments, name="notes")
        version = api.write(f"{environments}notes/manifests/", source=ONE_REVIEW)
        run = f"runs/{api.write('manifests/' + version['id'] + '/runs/')['id']}/"
        api.ended(run)
    page = browser_as(demo.info["sign_in"]["customer"])
    page.goto(f"{demo.url}/{run}")

    tokens = page.get_by_role("link", name="API tokens")
    press(page, page.locator(".account-menu summary"))
    press(page, tokens, "Escape")
    expect(tokens).to_be_hidden()

    page.reload()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator("main :focus")).to_have_count(1)

    expect(page.locator("#checks-scope")).to_be_hidden()
    press(page, page.locator("#step-scope summary"))
    expect(page.locator("#checks-scope")).to_be_visible()

    def give_reason(button):
        tab_to(page, page.get_by_label("Reason"))
        page.keyboard.type("I read it.")
        press(page, page.locator("main form button", has_text=button))

    press(page, page.locator("#step-result").get_by_role("link", name="Review"))
    press(page, page.get_by_label("Passed"), "Space")
    give_reason("")
    press(page, page.get_by_role("link", name="Accept", exact=True))
    page.wait_for_url("**/accept/")
    assert list(problems_of(page)) == []
    give_reason("Accept")
    expect(page.locator("#run-state")).to_contain_text("Accepted")
