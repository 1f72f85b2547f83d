"""Each decision has its page, and each page says whose turn it is."""

import io

from PIL import Image

from tests.support.jobs import run_to_end
from tests.support.qualifying import ALL_THREE, DROPS_ONE, LOOKS_RIGHT, WORKLOAD


def turn(client, path):
    """The next action, and its button's address when it is the reader's turn."""
    action = client.get(path).context["next"]
    return action.text, action.url if action.mine else None


def test_the_next_action_leads_each_person_through_reviews_gaps_and_a_waiver(rental, cast, signed_in):
    customer, colleague, approver = (signed_in(user) for user in (cast.customer, cast.colleague, cast.approver))
    rental.adopt(rental.run(rollback={"resume": "false"}, result=[ALL_THREE | {"affects_service": True}]))
    criteria = [ALL_THREE | {"affects_service": True}, LOOKS_RIGHT | {"owner": "colleague@example.com"}]
    page = f"/runs/{rental.run(run=DROPS_ONE, result=criteria)['id']}/"

    def follow(client, url, **fields):
        assert client.get(url).status_code == 200
        assert client.post(url, {"reason": "Agreed."} | fields).url == page

    assert turn(customer, page)[0] == "“All three” did not pass, so run 2 of default is not ready to accept"
    summary = customer.get(page).context["summary"]
    assert [one.check.reason for one in summary.causes] == ["2 of 3 results; 2 is missing"]
    assert summary.advice.startswith("Do not use this version for real work")
    assert f"2 is missing · {summary.advice[:-1]}" in customer.get(f"/{rental.environment}").context["next"].detail
    gap = f"{page}checks/result-all-three/accept-gap/"
    assert gap in customer.get(page).text
    assert gap not in colleague.get(page).text
    follow(customer, gap)
    assert turn(customer, page) == (
        "Waiting for colleague@example.com to review “Looks right” in run 2 of default",
        None,
    )
    follow(colleague, turn(colleague, page)[1], verdict="passed")
    assert turn(customer, page)[0].startswith("Waiting for the provider’s approvers to sign for the gap")
    follow(approver, turn(approver, page)[1])
    assert turn(customer, page) == ("Accept or reject run 2 of default", f"{page}accept/")
    follow(customer, f"{page}accept/")

    adopt = turn(approver, f"/{rental.environment}")[1]
    refused = approver.post(adopt, {"reason": "Typed with care.", "tasks": "nightly"})
    assert refused.status_code == 400
    for shown in ("Typed with care.", "Covered by a gap", "What changed", "Waiver of the rollback check"):
        assert shown in refused.text
    follow(approver, adopt, tasks="nightly\r\n\r\nweekly", waive_rollback="A copy is kept.")
    assert customer.get(page).context["next"].detail == "Adopted for nightly, weekly."


def test_the_contact_sheet_puts_the_candidate_beside_the_reference(rental, cast, signed_in):
    def render(colour):
        Image.new("RGB", (8, 8), colour).save(rental.workdir / "frame.png")
        (rental.workdir / "page.html").write_text("<script>alert(1)</script>")
        criteria = [{"name": "Frames", "review": {"files": "*"}}]
        return rental.run(run='cp frame.png page.html "$RACKPROOF_OUTPUT"', result=criteria)

    reference = render("red")
    rental.decide(reference, "checks/result-frames/review", verdict="passed")
    rental.adopt(reference)
    candidate, client = render("blue"), signed_in(cast.customer)
    sheet = client.get(f"/runs/{candidate['id']}/checks/result-frames/review/").text
    for run, pixel in [(candidate, (0, 0, 255)), (reference, (255, 0, 0))]:
        preview = f"/runs/{run['id']}/previews/frame.png"
        assert f'<img src="{preview}"' in sheet
        assert Image.open(io.BytesIO(client.get(preview).content)).convert("RGB").getpixel((0, 0)) == pixel

    download = client.get(f"/api/v1/runs/{candidate['id']}/files/page.html")
    assert download["Content-Type"] == "application/octet-stream"
    assert download["Content-Disposition"].startswith("attachment")
    assert client.get(f"/runs/{candidate['id']}/previews/page.html").status_code == 400


def test_a_survey_a_diagnostic_run_and_a_retrieval_start_from_pages(rental, cast, signed_in):
    client, environment = signed_in(cast.customer), f"/{rental.environment}"

    def started(path, **fields):
        page = client.post(path, fields).url
        run_to_end(page.split("/")[-2])
        return page, client.get(page).text

    page, text = started(f"{environment}survey/", workdir=str(rental.workdir))
    assert "Edit this draft" in text
    assert "570.133.20" in client.get(f"{environment}new-manifest/?survey={page.split('/')[-2]}").context["source"]
    _, text = started(f"/manifests/{rental.version()['id']}/diagnose/", steps=["access"])
    assert "A diagnostic run can never be accepted" in text

    client.post(f"{environment}plan-retrieval/", {"folder": "inputs"})
    assert "Planned, not checked" in client.get(f"/orders/{rental.order}/acceptance/").text
    assert "3 files" in started(f"{environment}retrieve/")[1]
    assert (
        "</span> Checked</span>" not in client.get(f"/orders/{rental.order}/acceptance/").text
    )  # the copy is on the host


def test_the_lists_have_search_filters_and_paging(rental, cast, signed_in):
    client, order = signed_in(cast.viewer), f"orders/{rental.order.code}/"
    rental.adopt(rental.run(application={"name": "decoder"}))
    rental.run(run=DROPS_ONE)
    for _ in range(50):
        rental.version()
    rental.post(f"{order}questions/", subject="Links", text="How many are up?")

    for path, query, count in [
        (f"{rental.environment}runs/", "verdict=failed", 1),
        (f"{rental.environment}runs/", "q=DECODER&version=2", 0),
        (f"{rental.environment}switches/", "q=agreed&kind=adoption", 1),
        (f"{rental.environment}switches/", "kind=rollback", 0),
        (f"{order}questions/", "q=many&state=open", 1),
        (f"{order}questions/", "state=answered", 0),
    ]:
        assert len(client.get(f"/{path}?{query}").context["page"]) == count, query
        assert len(rental.get(f"{path}?{query}")["results"]) == count, query
    for query, numbers in [("page=2", [2, 1]), ("q=decoder", [1])]:
        rows = client.get(f"/{rental.environment}versions/?{query}").context["rows"]
        assert [row.version.number for row in rows] == numbers
    assert len(rental.get(f"{rental.environment}manifests/?q=decoder")["results"]) == 1


def test_the_reference_is_listed_with_its_own_run_and_a_later_failure_is_told_apart(rental, cast, signed_in):
    adopted = rental.adopt(rental.run(run=f"test ! -e broken && {WORKLOAD}"))
    (rental.workdir / "broken").touch()
    failed, client = rental.run_version({"id": adopted["manifest"]}), signed_in(cast.customer)
    [row] = client.get(f"/{rental.environment}versions/").context["rows"]
    assert (row.role, str(row.run.pk), row.state) == ("reference", adopted["id"], "adopted")

    cancelled = rental.post(f"manifests/{adopted['manifest']}/runs/")
    rental.post(f"runs/{cancelled['id']}/cancel/", status=200)
    assert rental.finish("runs", cancelled)["state"] == "cancelled"
    assert f'href="/runs/{failed["id"]}/">See that run' in client.get(f"/{rental.environment}").text
    summary = client.get(f"/runs/{adopted['id']}/").context["summary"]
    assert summary.tone == "warn" and "A later run of the same work, run 2 of" in summary.caveats[0]


def test_a_rollback_warns_of_the_tasks_that_it_leaves_with_no_reference(rental, cast, signed_in):
    rental.adopt(rental.run(), tasks=["nightly"])
    rental.adopt(rental.run(), tasks=["Nightly"])
    approver, form = signed_in(cast.approver), f"/{rental.environment}rollback/"
    assert "no reference" not in approver.get(form).text
    rental.adopt(rental.run(), tasks=["nightly", "weekly"])
    warning = "leaves this task with no reference: weekly."
    assert warning in approver.get(form).text
    assert warning in signed_in(cast.colleague).get(f"/{rental.environment}request-rollback/").text
    rental.post(f"{rental.environment}rollback/", "approver", reason="Flicker.")
    assert rental.get(f"orders/{rental.order.code}/tasks/weekly/")["reference_version"] is None
    assert "Left with no reference: weekly." in str(rental.get(f"orders/{rental.order.code}/history/"))


def test_a_rollback_that_cannot_be_asked_for_or_declined_gives_the_reason_in_place_of_a_form(rental, cast, signed_in):
    def offered(who, page):
        text = signed_in(who).get(f"/{rental.environment}{page}/").text
        return 'name="reason"' in text, text

    rental.adopt(rental.run())
    form, text = offered(cast.colleague, "request-rollback")
    assert not form and "there is none before it" in text
    rental.adopt(rental.run())
    form, text = offered(cast.approver, "decline-rollback")
    assert not form and "No request to roll back is open" in text
    assert offered(cast.colleague, "request-rollback")[0]

    rental.post(f"{rental.environment}request-rollback/", reason="Flicker.")
    form, text = offered(cast.colleague, "request-rollback")
    assert not form and "has already asked" in text
    assert offered(cast.approver, "decline-rollback")[0]
