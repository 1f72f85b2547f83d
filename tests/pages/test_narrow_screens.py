"""The portal's styles on a phone."""

from pathlib import Path

STYLES = Path(__file__).parents[2] / "portal" / "static" / "portal" / "portal.css"


def test_a_list_of_facts_leaves_an_address_whole(browser_as):
    page = browser_as(viewport={"width": 390, "height": 800})
    page.set_content(
        '<dl class="facts" style="margin: 0 2rem; font: 14px sans-serif"><dt>Environment surveyed</dt>'
        "<dd><span>margarethe.lindqvist@example.com</span></dd></dl>"
    )
    page.add_style_tag(path=STYLES)
    assert page.locator("span").evaluate("(address) => address.getClientRects().length") == 1
