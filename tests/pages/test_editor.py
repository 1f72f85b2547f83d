"""The manifest editor in a browser."""

import re
from itertools import count

import pytest
from playwright.sync_api import expect

from tests.pages.test_accessibility import problems_of
from tests.support.browser import write_manifest

SOURCE = "format: 1\napplication: {name: count}\nworkdir: /work\nexecution:\n  run: ./count\n"
_numbers = count()


@pytest.fixture
def address(demo):
    """The editor of a new environment."""
    order, name = f"orders/{demo.info['story_order']}/environments/", f"edited-{next(_numbers)}"
    with demo.api("customer") as api:
        api.write(order, name=name)
    return f"{demo.url}/{order}{name}/new-manifest/"


@pytest.fixture
def page(demo, browser_as, address):
    page = browser_as(demo.info["sign_in"]["customer"])
    page.goto(address)
    return page


def holds(page, text):
    expect(page.locator(".cm-content")).to_be_visible()
    expect(page.locator("#source")).to_have_value(text)


def press(page, name):
    page.get_by_role("button", name=name).click()


def choose(page, word):
    expect(page.get_by_role("option", selected=True)).to_contain_text(word)
    page.wait_for_timeout(200)  # CodeMirror ignores keys just after its list opens
    page.keyboard.press("Enter")


def test_keys_are_completed_explained_and_checked_by_keyboard(page):
    write_manifest(page, SOURCE)
    page.keyboard.type("resu")
    choose(page, "result")
    choose(page, "name")
    page.keyboard.type("Fast\ndura")
    expect(page.locator(".cm-completionInfo")).to_contain_text("wall time")
    choose(page, "duration")
    choose(page, "max")
    choose(page, "reference")
    holds(page, SOURCE + "result:\n  - name: Fast\n    duration:\n      max: reference")
    expect(page.locator("#explained")).to_contain_text(re.compile(r"result\.duration\.max\s*The longest time"))
    expect(page.get_by_text("No mistakes found")).to_be_visible()

    page.keyboard.type("\n<b>: 1")
    expect(page.locator(".cm-lintRange-error")).to_have_text("<b>: 1")
    expect(page.locator("#marks")).to_contain_text("Line 10 Unknown key <b>")
    expect(page.get_by_text("No mistakes found")).to_be_hidden()
    assert list(problems_of(page)) == []
    page.keyboard.press("Control+Shift+k")
    expect(page.locator("#marks")).to_be_hidden()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Save version")).to_be_focused()
    page.keyboard.press("Enter")
    page.wait_for_url("**/manifests/*/")
    page.wait_for_function("() => localStorage.length === 0")  # so signing out has nothing to ask


def test_what_is_offered_fits_the_place(page):
    for text, offered in {
        "setup:\n  run: make\n  ‸": ["timeout"],
        "setup:\n  ‸\n  run: make\n": ["timeout"],
        "result:\n- name: a\n  review: {}\n- name: b\n  rev‸": ["review"],
        'result:\n  - files: {files: "a, b: {", ‸}': ["count", "min_bytes"],
        '{"format": 1,\n "source": {"git":"x", "‸': ["commit"],
        "access:\n  paths:\n    /data: ‸": ["read", "write"],
        "launch: |\n  [ -f x\nsetup:\n  ‸": ["run", "timeout"],
    }.items():
        before, after = text.split("‸")
        write_manifest(page, before + after)
        for _ in after:
            page.keyboard.press("ArrowLeft")
        page.keyboard.press("Control+Space")
        expect(page.locator(".cm-completionLabel")).to_have_text(offered)
        page.keyboard.press("Escape")


def test_typing_over_everything_replaces_the_lines_that_are_not_drawn_too(page):
    write_manifest(page, SOURCE + "# a remark\n" * 600)
    assert page.locator(".cm-line").count() < 300
    page.keyboard.press("Control+a")
    page.keyboard.type("#")
    holds(page, "#")


def test_text_outlives_a_survey_a_reload_the_back_button_and_a_refusal(page, address):
    typed = SOURCE + "wrokdir: mine\n"
    write_manifest(page, typed)
    page.get_by_text("Find out what is installed").click()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Survey this host").click()
    expect(opened.value.locator("h1")).to_have_text("Survey this host")
    page.reload()
    holds(page, typed)
    page.get_by_role("link", name="Back").click()
    page.go_back()
    holds(page, typed)

    press(page, "Save version")
    expect(page.get_by_role("alert")).to_contain_text("Line 6")
    expect(page.locator("#marks")).to_contain_text("Line 6")
    expect(page.locator("#errors li")).to_be_hidden()  # not said twice
    write_manifest(page, SOURCE)
    page.reload()
    holds(page, SOURCE)
    press(page, "Start afresh")
    holds(page, re.compile("# Write down|rackproof|RACKPROOF"))
    press(page, "Bring it back")
    holds(page, SOURCE)

    press(page, "Save version")
    page.wait_for_url("**/manifests/*/")
    page.goto(address)
    write_manifest(page, typed)
    page.goto(address + "?from=1")
    holds(page, SOURCE)
    press(page, "Bring it back")  # the only offer: what was saved is not offered
    holds(page, typed)


def test_text_outlives_its_tab_and_its_session_but_not_signing_out(demo, page, address):
    write_manifest(page, SOURCE)
    page.context.clear_cookies(name="sessionid")
    page.keyboard.type("# more")
    expect(page.get_by_role("link", name="Sign in again")).to_be_visible()
    press(page, "Save version")
    expect(page.get_by_label("Your manifest")).to_have_value(SOURCE + "# more")

    other = page.context.new_page()
    page.close()
    other.goto(demo.info["sign_in"]["customer"])
    other.goto(address)
    press(other, "Bring it back")
    holds(other, SOURCE + "# more")
    other.locator(".account-menu summary").click()
    other.once("dialog", lambda question: question.dismiss())
    press(other, "Sign out")
    holds(other, SOURCE + "# more")
    other.once("dialog", lambda question: question.accept())
    press(other, "Sign out")
    expect(other.get_by_role("link", name="Sign in").first).to_be_visible()
    assert other.evaluate("localStorage.length") == 0


def test_without_javascript_it_is_a_text_box(demo, browser_as, address):
    page = browser_as(demo.info["sign_in"]["customer"], java_script_enabled=False)
    page.goto(address)
    page.get_by_label("Manifest", exact=True).fill(SOURCE + "wrokdir: x")
    press(page, "Save version")
    expect(page.get_by_role("alert")).to_contain_text(re.compile(r"Line 6:\s+Unknown key wrokdir"))
    page.get_by_label("Manifest", exact=True).fill(SOURCE)
    press(page, "Save version")
    page.wait_for_url("**/manifests/*/")
