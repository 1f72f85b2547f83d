"""From an empty `rackproof serve` to a delivered, accepted, extended, ended and reclaimed rental, in Chromium alone."""

import re

import asyncssh
import pytest
from playwright.sync_api import expect

from tests.inspections.samples import GOOD_CONDITION
from tests.story.test_in_a_browser import click, decide
from tests.support.browser import write_manifest
from tests.support.installation import PASSWORD, Installation, example_on


@pytest.fixture
def first_link(tmp_path):
    with Installation(tmp_path) as installation:
        web = installation.process("web", "serve", "--port", installation.port)
        yield web.wait_until(lambda: re.search(r"first staff account at (\S+)", web.log.read_text()), "the link")[1]


def fill(page, **fields):
    for name, text in fields.items():
        page.locator(f"main [name={name}]").fill(str(text))


def go(page, section):
    page.get_by_role("navigation", name="Main").get_by_role("link", name=section, exact=True).click()


def test_a_rentals_life(first_link, browser_as, openssh, simulated_gpus, machine):
    openssh.set_environment(simulated_gpus(machine))
    _, manifests = example_on(openssh)
    staff = browser_as(first_link)
    for label, text in {"Your name": "Sample Operator", "E-mail address": "ops@example.com"}.items():
        staff.get_by_label(label).fill(text)
    staff.get_by_label("Password").fill(PASSWORD)
    click(staff, "Create the account")

    go(staff, "Offers")
    click(staff, "Add an offer")
    click(staff, "H100 SXM")
    fill(staff, name="H100 pair", gpu_count=2, price_3_days=390, price_7_days=840, price_30_days=3200)
    click(staff, "Add the offer")
    customer = browser_as(staff.url)
    offer_page = customer.url
    expect(customer.locator(".page-head")).to_contain_text("None free just now")

    go(staff, "Hardware")
    click(staff, "Import from CSV")
    row = f"server-01;h100 pair;0042;{' '.join(machine.uuids)};gpu-01;127.0.0.1;{openssh.port};{openssh.login}"
    sheet = f"Our fleet\r\n\r\nUnit;Offer;Serial;GPU UUIDs;Host;Address;Port;Login\r\n{row}\r\n".encode("utf-16")
    staff.get_by_label("CSV file").set_input_files({"name": "fleet.csv", "mimeType": "text/csv", "buffer": sheet})
    click(staff, "Preview")
    expect(staff.locator("#preview")).to_contain_text("0042")
    click(staff, "Import")
    click(staff, "server-01")
    unit_page = staff.url
    click(staff, "gpu-01")
    openssh.authorize(staff.locator("pre", has_text="ssh-ed25519").first.inner_text())
    click(staff, "Test connection")
    expect(staff.locator("main")).to_contain_text("Connected as")

    customer.reload()
    expect(customer.locator(".page-head")).to_contain_text("1 available")
    click(customer, "Sign up to order")
    fill(customer, email="new@example.com", password1=PASSWORD, name="Sample Buyer", team_name="New Lab")
    click(customer, "Sign up")
    customer.get_by_label("3 days").check()
    click(customer, "Place the order")
    expect(customer.locator("#provisioning")).to_contain_text(re.compile(r"Waiting\s+GPUs are held until"))
    order_page = customer.url
    staff.goto(f"{order_page}payment/")
    click(staff, "Write the payment instructions")
    fill(staff, payment_instructions="Transfer to the sample account 0000.")
    click(staff, "Save")
    key = asyncssh.generate_private_key("ssh-ed25519", comment="buyer@laptop").export_public_key().decode()
    click(customer, "Add a key")
    fill(customer, keys=key)
    click(customer, "Add the keys")
    click(customer, "Overview")
    click(customer, "How to pay")
    expect(customer.locator("#how-to-pay")).to_contain_text("sample account 0000")
    click(customer, "I have paid")
    expect(customer.locator("#payment")).to_contain_text("Awaiting confirmation")

    staff.goto(order_page)
    click(staff, "Confirm payment")
    staff.get_by_role("button", name="Confirm payment").click()
    click(staff, "Deliver")
    staff.locator("[name=host]").select_option(index=1)
    staff.get_by_role("button", name="Deliver").click()
    click(staff, "See the keys")
    customer.goto(f"{order_page}#ssh-keys")  # as in an e-mail from before there were tabs
    expect(staff.locator("#authorized-keys")).to_have_text(key)
    click(staff, "These keys are installed")
    expect(customer.locator("#ssh-keys")).to_contain_text("These are on the host")
    expect(customer.locator("#connection")).to_contain_text(f"ssh -p {openssh.port}")

    click(customer, "Overview")
    click(customer, "Write a manifest")
    write_manifest(customer, manifests["a"])
    click(customer, "Save version")
    click(customer, "Start a run")
    expect(customer.locator("#run-state")).to_contain_text("Passed")
    decide(customer, "Accept", "All 100 are there.")
    customer.goto(order_page)
    expect(customer.locator("#acceptance")).to_contain_text("Accepted")

    click(customer, "Extend this rental")
    click(customer, "Ask for the extension")
    click(customer, "I have paid")
    click(staff, "Payment")
    expect(staff.locator("#extensions")).to_contain_text("Awaiting confirmation")
    click(staff, "Confirm its payment")
    staff.get_by_role("button", name="Confirm payment").click()
    expect(customer.locator("#extensions")).to_contain_text("Confirmed")
    click(customer, "Overview")
    expect(customer.locator("#provisioning")).to_contain_text("2 days 23 hours left")
    click(staff, "Grant the extension")
    staff.get_by_role("button", name="Grant the extension").click()
    expect(customer.locator("#provisioning")).to_contain_text("9 days 23 hours left")

    click(staff, "Overview")
    click(staff, "End the rental")
    staff.get_by_role("button", name="End the rental").click()
    expect(customer.locator("#provisioning")).to_contain_text("Ended")
    click(staff, "Open the checklist")
    click(staff, "Record the revocation")
    staff.get_by_role("button", name="Record the revocation").click()
    checklist, job_folders = staff.url, openssh.home / ".rackproof" / "jobs"
    assert list(job_folders.iterdir())
    click(staff, "Record the wipe")
    fill(staff, note="Made the home folder anew.")
    click(staff, "Record the wipe")
    expect(staff.locator("#wipe")).to_contain_text("Rackproof removed the folders of 1 job")
    assert not list(job_folders.glob("*"))
    customer.goto(offer_page)
    expect(customer.locator(".page-head")).to_contain_text("None free just now")

    click(staff, "Inspect the unit")
    click(staff, "Inspect live")
    staff.get_by_label("Burn time").fill("3")
    staff.get_by_role("button", name="Start").click()
    expect(staff.locator("#log")).to_contain_text("GPU 1: OK")
    click(staff, "Open the draft")
    click(staff, "Record them")
    for part in GOOD_CONDITION:
        staff.locator(f"select[name={part}]").select_option("good")
    click(staff, "Save the draft")
    click(staff, "Issue the report")
    click(staff, "Issue and sign")
    expect(staff.locator("#outcome strong")).to_have_text("Passed")
    staff.goto(checklist)
    expect(staff.locator("#reclaim-state")).to_contain_text("Closed")
    staff.goto(unit_page)
    expect(staff.locator(".page-head")).to_contain_text("2 available")
    customer.reload()
    expect(customer.locator(".page-head")).to_contain_text("1 available")
