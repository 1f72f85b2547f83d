"""From a live inspection to an issued PDF, in Chromium against the running demo."""

import re

from playwright.sync_api import expect

from tests.inspections.samples import GOOD_CONDITION, pdf_pages, phone_photo


def test_the_demo_reports_on_a_sound_a_faulty_an_amd_and_an_unpowered_unit(demo):
    api = demo.api("outsider")
    rows = api.read("reports/?current=true")["results"]
    reports = {row["item"]: api.read(f"reports/{row['reference']}/")["document"] for row in rows}

    assert all(report["simulated"] for report in reports.values())
    verdicts = [reports[name]["verdict"] for name in ("h100-01", "h100-02", "mi300-01", "rack-lot-01")]
    assert verdicts == ["passed", "failed", "passed", "not_checked"]
    assert [gpu["ecc_counts"]["aggregate_corrected"] for gpu in reports["h100-01"]["gpus"]] == [0, 0, 0, 0, 0, 2, 0, 0]
    assert [gpu["index"] for gpu in reports["h100-02"]["gpus"] if gpu["verdict"] != "passed"] == [1, 3, 4, 6]
    assert (reports["rack-01"]["verdict"], reports["rack-01"]["supersedes"]["verdict"]) == ("passed", "failed")
    assert reports["mi300-01"]["link_name"] == "XGMI"
    assert reports["mi300-01"]["gpus"][0]["burn"]["name"] == "Built-in burn"


def test_an_operator_goes_from_a_live_inspection_to_a_pdf_that_a_buyer_can_read(demo, browser_as):
    page = browser_as(demo.info["sign_in"]["operator"])
    page.get_by_role("link", name="Hardware", exact=True).click()
    page.get_by_role("link", name="h100-01", exact=True).click()
    page.get_by_role("link", name="Inspect live").click()
    page.get_by_label("Burn time").fill("3")
    page.get_by_role("button", name="Start").click()

    # None of this reloads the page.
    for chart in ("gflops", "temperatures"):
        legend = page.locator(f"[data-chart={chart}] .u-series", has_text="GPU 7")
        expect(legend.locator(".u-value")).to_have_text(re.compile(r"[1-9][\d,]+"))
    expect(page.locator("#log")).to_contain_text("GPU 7: OK")
    page.get_by_role("link", name="Open the draft").click()
    expect(page.locator("#outcome")).to_contain_text("Not fully checked")

    page.get_by_role("link", name="Record them").click()
    page.get_by_label("Serial numbers").fill("Chassis: SAMPLE-0042\nPower supply 2:")
    for part in GOOD_CONDITION:
        page.locator(f"select[name={part}]").select_option("good")
    page.get_by_role("button", name="Save the draft").click()
    page.get_by_role("link", name="Add photos").click()
    page.get_by_label("Photos").set_input_files({"name": "a.jpg", "mimeType": "image/jpeg", "buffer": phone_photo()})
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_label("Caption of photo 1").fill("The front panel")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The caption is saved.")).to_be_visible()
    page.get_by_role("link", name="Issue the report").click()
    page.get_by_role("button", name="Issue and sign").click()
    expect(page.locator("#outcome strong")).to_have_text("Passed")
    reference = page.locator("h1 .reference").inner_text()

    page.get_by_role("navigation", name="Main").get_by_role("link", name="Hardware").click()
    page.get_by_label("Search all hardware").fill("sample-0042")
    page.keyboard.press("Enter")
    page.locator("#units").get_by_role("link", name="h100-01", exact=True).click()
    page.get_by_role("link", name="Their results").click()
    page.get_by_role("link", name="GPU 5").click()
    expect(page.locator("#history tbody tr")).to_have_count(2)
    expect(page.locator("[data-key=ecc_corrected] .u-series").last).to_have_text("ECC corr.2")

    buyer = browser_as(f"{demo.url}/offers/")
    buyer.get_by_role("link", name="H100 server").first.click()
    buyer.get_by_role("link", name=reference, exact=True).click()
    photo = buyer.get_by_alt_text("Photo 1")
    photo.scroll_into_view_if_needed()
    expect(photo).to_have_js_property("naturalHeight", 80)
    pdf = buyer.request.get(demo.url + buyer.get_by_role("link", name="PDF").get_attribute("href"))
    printed = " ".join(pdf_pages(pdf.body()))
    for words in (
        reference,
        "All 8 GPUs passed.",
        "SIMULATED",
        "SAMPLE-0042",
        "No label",
        "front panel",
        "not a warranty",
    ):
        assert words in printed
