"""The main job in Chromium, from sign-up to rollback."""

import re

from django.urls import reverse
from playwright.sync_api import expect

from tests.support.browser import write_manifest
from tests.support.installation import PASSWORD, example_on


def click(page, name):
    page.locator("main").get_by_role("button", name=name, exact=True).or_(
        page.locator("main").get_by_role("link", name=name, exact=True)
    ).first.click()


def decide(page, verb, reason, **fields):
    click(page, verb)
    for label, text in {"Reason": reason, **fields}.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_role("button", name=verb, exact=True).click()


def mark(page):
    """A reload would lose this."""
    page.evaluate("window.neverReloaded = true")


def test_the_story(embedded, browser_as, openssh, simulated_gpus, machine):
    openssh.set_environment(simulated_gpus(machine))
    embedded.stock(openssh, machine)
    workdir, manifests = example_on(openssh)

    def staff(role, address):
        page = browser_as(address)
        page.locator("[name=login]").fill(f"{role}@example.com")
        page.locator("[name=password]").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        return page

    customer = browser_as(embedded.url)
    click(customer, "H100 pair")
    click(customer, "Sign up to order")
    for name, text in {
        "email": "new@example.com",
        "password1": PASSWORD,
        "name": "Sample Buyer",
        "team_name": "New Lab",
    }.items():
        customer.locator(f"[name={name}]").fill(text)
    customer.get_by_role("button", name="Sign up").click()
    customer.get_by_label("3 days").check()
    customer.get_by_label("Custom").check()
    click(customer, "Place the order")
    expect(customer.locator("h1")).to_have_text(re.compile(r"^RP(-\w{4}){3}$"))
    order_page = customer.url
    click(customer, "How to pay")
    click(customer, "I have paid")
    expect(customer.locator("#payment")).to_contain_text("Awaiting confirmation")
    expect(customer.locator("#provisioning")).to_contain_text("Waiting")

    mark(customer)
    operator = staff("operator", order_page)
    click(operator, "Confirm payment")
    operator.get_by_role("button", name="Confirm payment").click()
    expect(customer.locator("#payment .state")).to_contain_text("Confirmed")
    expect(customer.locator("#provisioning")).to_contain_text("Waiting")
    click(operator, "Deliver")
    hosts = operator.locator("[name=host]")
    hosts.select_option(hosts.locator("option", has_text="gpu-01").get_attribute("value"))
    operator.get_by_role("button", name="Deliver").click()
    expect(customer.locator("#provisioning")).to_contain_text("Delivered")
    assert customer.evaluate("window.neverReloaded")

    def save_and_run(source):
        write_manifest(customer, source)
        click(customer, "Save version")
        click(customer, "Start a run")
        expect(customer.locator("#run")).to_be_visible()
        mark(customer)

    click(customer, "Write a manifest")
    write_manifest(customer, manifests["a"].replace("workdir:", "wrokdir:"))
    click(customer, "Save version")
    expect(customer.get_by_role("alert")).to_contain_text("Line 9")
    expect(customer.locator(".cm-line:has(.cm-lintRange-error)")).to_contain_text("wrokdir")
    expect(customer.locator("#source")).to_have_value(re.compile("wrokdir"))

    # The workload waits for a file, so the page is seen half filled.
    gate = "echo at the gate; until test -e go; do sleep 0.1; done; echo through the gate; "
    save_and_run(manifests["a"].replace("\n  run: ", f"\n  run: {gate}"))
    expect(customer.locator("#log")).to_contain_text("at the gate")
    expect(customer.locator("#step-loading summary")).to_contain_text("Passed")
    expect(customer.locator("#step-execution")).to_contain_text("Running")
    expect(customer.locator("#step-result")).to_contain_text("Waiting")

    # The portal goes down and the workload carries on. The page says so, then catches up.
    embedded.web.kill()
    expect(customer.locator("#live-lost")).to_be_visible()
    (workdir / "go").touch()
    embedded.web.start()
    expect(customer.locator("#run-state")).to_contain_text("Passed")
    expect(customer.locator("#log [data-heading=Execution]")).to_contain_text("through the gate")
    expect(customer.locator("#live-lost")).to_be_hidden()
    assert customer.locator("#log").inner_text().count("at the gate\n") == 1
    assert customer.evaluate("window.neverReloaded")

    decide(customer, "Accept", "All 100 are there.")
    expect(customer.locator(".next-action")).to_contain_text("Waiting for the provider’s approvers")
    approver = staff("approver", customer.url)
    decide(approver, "Adopt", "The first reference.", Tasks="nightly preprocessing")
    expect(customer.locator(".next-action")).to_contain_text("Version 1 is the reference")

    click(customer, "default")
    click(customer, "New version")
    save_and_run(manifests["b"])
    expect(customer.locator("#run-state")).to_contain_text("Failed")
    expect(customer.locator("#step-result")).to_contain_text("99 of 100 results; 057 is missing")
    expect(customer.locator("#verdict")).to_contain_text("Do not use this version for real work")
    expect(customer.get_by_role("link", name="Accept", exact=True)).to_have_count(0)
    assert customer.evaluate("window.neverReloaded")

    click(customer, "Write the next version")
    save_and_run(manifests["c"])
    expect(customer.locator("#run-state")).to_contain_text("Passed")
    expect(customer.locator("#step-rollback_check summary")).to_contain_text("Passed")
    decide(customer, "Accept", "All 100 replayed.")
    approver.goto(customer.url)
    decide(approver, "Adopt", "Faster decoding.")
    customer.goto(f"{order_page}acceptance/")
    expect(customer.locator("#environment-default")).to_contain_text("Version 3, for nightly preprocessing")

    mark(customer)
    click(approver, "default")
    decide(approver, "Roll back", "Finish the campaign on A.")
    expect(customer.locator("#environment-default")).to_contain_text("Version 1, for nightly preprocessing")
    assert customer.evaluate("window.neverReloaded")
    click(customer, "History")
    for told in ("057 is missing", "Adopted version 3", "from version 3 to version 1: Finish the campaign on A."):
        expect(customer.locator("#history")).to_contain_text(told)


def test_a_double_click_makes_one_token_and_shows_it(embedded, browser_as):
    page = browser_as(f"{embedded.url}/tokens/")
    page.locator("[name=login]").fill("outsider@example.com")
    page.locator("[name=password]").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.goto(embedded.url + reverse("token-add"))
    page.locator("[name=name]").fill("clicked twice")
    # The second click comes while the first is on its way.
    page.locator("main form button").evaluate("button => { button.click(); setTimeout(() => button.click(), 5) }")
    expect(page.locator("#secret")).not_to_be_empty()
    page.reload()
    expect(page.locator("h1")).to_have_text("Already sent")
    page.goto(f"{embedded.url}/tokens/")
    expect(page.get_by_role("listitem").filter(has_text="clicked twice")).to_have_count(1)
