"""Chromium, driven by Playwright."""

import pytest

from tests.support.programs import need


@pytest.fixture(scope="module")
def browser(system_programs):
    """Per module: while Playwright's loop runs, Django refuses database calls from this thread."""
    from playwright.sync_api import expect, sync_playwright

    chromium = need("chromium")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def browser_as(browser):
    """`browser_as(link)` opens a page with cookies of its own. A script error or a blocked resource fails the test."""
    contexts, errors = [], []

    def open_page(link=None, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        if link:
            page.goto(link)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(browser_as):
    return browser_as()


def write_manifest(page, text):
    """Replace the editor's text as a person does. `fill` would replace only the lines that have been drawn so far."""
    from playwright.sync_api import expect

    page.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)
    expect(page.locator("#source")).to_have_value(text)
