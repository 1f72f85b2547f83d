"""Follow every link of the demo as each kind of person, and hold one page of each kind to axe-core."""

from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.urls import resolve

AXE = (Path(__file__).parents[1] / "vendor" / "axe-core" / "axe.min.js").read_text()
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter((violation) => ["serious", "critical"].includes(violation.impact))
    .map((violation) => `${violation.id}: ${violation.nodes[0].html.slice(0, 160)}`)"""
LOOKS = [("light", 1280), ("dark", 390)]
MUST_REACH = {
    "customer": {"order", "environment", "manifest", "manifest-new", "run", "run-record", "report", "inbox", "tokens"},
    "approver": {"inbox", "order", "run", "fleet"},
    "operator": {"inbox", "unit", "host", "host-new", "inspect-live", "fleet", "offer-add", "staff"},
    "visitor": {"offer", "report", "account_login", "account_signup"},
}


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
        yield from (f"{scheme}: {violation}" for violation in page.evaluate(SERIOUS))
        if page.evaluate("document.documentElement.scrollWidth") > width:
            yield f"scrolls sideways at {width} px"


@pytest.mark.parametrize("role", MUST_REACH)
def test_no_page_has_a_serious_violation(demo, browser_as, audited, role):
    page = browser_as(demo.info["sign_in"].get(role, demo.url))
    queue, reached, problems = [page.url, f"{demo.url}/orders/{demo.info['story_order']}/"], set(), []
    while queue:
        address = queue.pop()
        route = resolve(urlsplit(address).path)
        if route.url_name in reached or route.namespace or route.url_name == "api-reference":
            continue
        reached.add(route.url_name)
        answer = page.request.get(address)
        if answer.status != 200:
            problems.append(f"{route.url_name}: a link leads to {answer.status}")
        elif answer.headers["content-type"].startswith("text/html"):
            page.goto(address)
            links = page.eval_on_selector_all("a[href]", "(links) => links.map((link) => link.href)")
            queue += [link for link in reversed(links) if link.startswith(demo.url)]
            if route.url_name not in audited or route.url_name in ("order", "inbox"):
                audited.add(route.url_name)
                problems += [f"{route.url_name}: {problem}" for problem in problems_of(page)]
    assert not problems, "\n".join(problems)
    assert reached >= MUST_REACH[role]
