"""An order's first tab shows how far it has come, and never further."""

import re
from datetime import timedelta

import pytest
from django.db import models
from django.utils import timezone

from acceptance.access import environments_of
from acceptance.models import JudgedStep
from acceptance.status import overview, way
from acceptance.status.environments import statuses_of
from notices.inbox.reminders import near_the_end
from orders.actions import replace_host
from orders.models import Order
from tests.support.qualifying import ALL_THREE, DROPS_ONE, LOOKS_RIGHT, WORKLOAD
from tests.support.shares import mount


@pytest.fixture
def reached(rental):
    def read():
        order = Order.objects.get(pk=rental.order.pk)
        statuses = statuses_of(environments_of(order))
        own = overview.acceptance_state([status.stale for status in statuses if status.version])
        assert own == overview.acceptance_states([order.pk])[order.pk]
        return {step.name: (step.tone, step.note) for step in way.milestones(order, statuses) if step.tone != "idle"}

    return read


@pytest.fixture
def first_tab(rental, signed_in):
    return lambda who: signed_in(getattr(rental.cast, who)).get(rental.order.get_absolute_url()).text


def test_the_way_leads_from_the_manifest_to_the_final_retrieval(rental, reached, first_tab):
    assert reached() == {}
    rental.run(run=DROPS_ONE)
    assert reached() == {"Manifest": ("good", "Version 1"), "Run": ("bad", "Failed")}

    run = rental.run(launch="Run make.")
    assert (reached()["Run"], "Acceptance" in reached()) == (("good", "Passed"), False)
    assert f'href="/runs/{run["id"]}/"' in first_tab("viewer")
    rental.adopt(run)
    assert list(reached()) == ["Manifest", "Run", "Acceptance", "Adoption"]
    assert "Have the launch procedure of version 2 reviewed" in first_tab("colleague")

    version = f"manifests/{run['manifest']}/"
    rental.post(f"{version}approve-launch/", "colleague", text="I launched it.")
    assert reached()["Launch review"] == ("good", "Approved")
    assert [f"/{version}hand-over/" in first_tab(who) for who in ("customer", "colleague")] == [True, False]
    question = rental.post(f"{version}launch-questions/", "admin", text="And after a reboot?")
    assert reached()["Launch review"] == ("warn", "Open question")
    rental.post(f"launch-questions/{question['id']}/answer/", text="The same.")
    assert "Launch review" not in reached()

    rental.post(f"{version}approve-launch/", "admin", text="That will do.")
    rental.post(f"{version}hand-over/", text="The night shift operates it.")
    assert (reached()["Handover"][0], "Final retrieval" in reached()) == ("good", False)
    assert "Get the results off the host" in first_tab("customer")


def test_every_step_is_about_one_run_and_warns_once_its_work_has_failed_again(rental, reached):
    adopted = rental.run(run=f"test ! -e broken && {WORKLOAD}")
    rental.decide(adopted, "accept")
    failed = rental.run(run=DROPS_ONE, launch="Run make.")
    rental.post(f"manifests/{failed['manifest']}/approve-launch/", "colleague", text="I launched it.")
    first = {"Manifest": ("good", "Version 1"), "Run": ("good", "Passed"), "Acceptance": ("good", "Run 1")}
    assert reached() == first
    rental.decide(adopted, "adopt", "approver", tasks=["nightly"])
    assert reached() == first | {"Adoption": ("good", "Version 1")}
    (rental.workdir / "broken").touch()
    rental.run_version({"id": adopted["manifest"]})
    assert reached()["Run"] == ("warn", "Failed since")


def test_a_pass_that_cannot_be_used_is_not_green(rental, cast, closed_host, reached):
    rental.run(run=DROPS_ONE)
    run, review = (
        rental.run(result=[{"name": "Any", "files": {"files": "*"}}]),
        "checks/loosened-result-all-three/review",
    )
    assert reached()["Run"] == ("warn", "Needs sign-off")
    rental.decide(run, review, verdict="failed")
    assert reached()["Run"] == ("warn", "Sign-off refused")
    rental.decide(run, review, verdict="passed")
    assert reached()["Run"] == ("good", "Passed")
    replace_host(actor=cast.operator, order=rental.order, host=closed_host(), reason="A fan failed.")
    assert reached()["Run"] == ("warn", "Host changed")


def test_a_declined_run_leads_no_further(rental, reached):
    rental.decide(run := rental.run(), "accept")
    rental.decide(run, "decline", "approver")
    assert reached()["Acceptance"] == ("warn", "Adoption declined")


def test_the_weakest_environment_counts_and_each_banner_names_its_own(rental, cast, closed_host, reached, first_tab):
    rental.adopt(rental.run())
    environments = f"orders/{rental.order}/environments/"
    rental.post(environments, name="second")
    rental.post(f"{environments}second/manifests/", source=rental.source())
    assert (reached()["Manifest"], reached()["Acceptance"]) == (("good", "2 of 2"), ("busy", "1 of 2"))
    page = first_tab("customer")
    assert (
        page.index("Environment “second”") < page.index("<strong>Run version 1") < page.index("Environment “default”")
    )

    replace_host(actor=cast.operator, order=rental.order, host=closed_host(), reason="A fan failed.")
    assert reached()["Acceptance"] == ("warn", "Host changed (1)")


def test_near_the_end_the_results_come_first(rental, reached, first_tab):
    assert "Get the results off" not in first_tab("customer")
    Order.objects.update(ends_at=timezone.now() + timedelta(hours=20))
    page = first_tab("customer")
    assert page.index("Get the results off") < page.index("Write a manifest")
    assert reached() == {"Final retrieval": ("warn", "Not checked")}


def test_a_discarded_candidate_hides_no_turn_and_is_no_duty(rental, first_tab):
    def listed(who="customer"):
        banners = re.findall(r'<section class="next-action".*?<strong>.*?</strong>', first_tab(who), re.DOTALL)
        banners = [one for one in banners if "Environment “default”" in one]
        return [(one.partition("<strong>")[2].removesuffix("</strong>"), "Your turn" in one) for one in banners]

    rental.adopt(rental.run())
    reference = rental.adopt(rental.run(launch="Start it.", result=[ALL_THREE | {"affects_service": True}]))
    rental.post(f"{rental.environment}request-rollback/", reason="Slower.")
    candidate = rental.run()
    rental.decide(candidate, "checks/loosened-result-all-three/review", verdict="failed")
    rollback = ("Waiting for the provider’s approvers to roll back or keep version 2 of default", False)
    review = ("Have the launch procedure of version 2 reviewed", True)
    refused = ("“Loosened: All three” was refused, so run 3 of default is not ready to accept", True)
    assert listed() == [review, rollback, refused]

    rental.decide(candidate, "reject")
    rejected = ("Run 3 was rejected", False)
    assert listed() == [review, rollback, rejected]
    page = first_tab("customer")
    assert "Version 2 is still the reference. Nothing more is needed" in page and "Write the next version" in page
    assert "Write the next version" not in first_tab("viewer")

    rental.post(f"manifests/{reference['manifest']}/approve-launch/", "colleague", text="I launched it.")
    rental.post(f"{rental.environment}plan-retrieval/", folder="inputs")
    rental.finish("retrievals", rental.post(f"{rental.environment}retrievals/"))
    assert listed() == [("The final retrieval failed", True), ("Hand over version 2", True), rollback, rejected]


def test_without_a_reference_a_rejection_leaves_the_team_a_turn(rental, first_tab):
    rental.decide(rental.run(), "reject")
    page = first_tab("customer")
    assert "Your turn" in page and "Write the next version" in page and "Nothing more is needed" not in page


def test_nobody_is_asked_to_review_a_launch_procedure_that_is_not_there(rental, first_tab):
    rental.adopt(rental.run())
    page = first_tab("colleague")
    assert "Version 1 has no launch procedure" in page and "Have the launch procedure" not in page


def test_a_review_takes_its_checks_place(rental, reached):
    run, review = rental.run(result=[LOOKS_RIGHT]), "checks/result-looks-right/review"
    assert reached()["Run"] == ("warn", "Needs review")
    rental.decide(run, review, verdict="failed")
    assert reached()["Run"] == ("bad", "Failed")
    rental.decide(run, review, verdict="passed")
    assert reached()["Run"] == ("good", "Reviewed")


def test_a_reference_that_failed_again_is_flagged_everywhere(rental, cast, closed_host, reached, first_tab, signed_in):
    def page(path, who=cast.customer):
        return signed_in(who).get(f"/{path}").text

    flaky = f"test ! -e broken && {WORKLOAD}"
    first, second = (rental.adopt(rental.run(run=flaky, launch=words)) for words in ("Start it.", "Start it up."))
    (rental.workdir / "broken").touch()
    rental.decide(failed := rental.run(run=flaky, launch="Begin."), "reject")
    assert "Nothing more is needed" not in first_tab("customer") + page(f"runs/{failed['id']}/")
    assert page(f"{rental.environment}versions/").count("Failed since") == 2

    replace_host(actor=cast.operator, order=rental.order, host=closed_host(), reason="A fan failed.")
    assert reached()["Run"] == ("warn", "Failed since")
    paths = [rental.environment, f"runs/{first['id']}/record/", f"runs/{second['id']}/"]
    rollback = page(f"{rental.environment}rollback/", cast.approver)
    for text in [*map(page, paths), rollback]:
        assert "A later run of the same work" in text
    assert "Version 1 has failed since" in rollback


def test_a_trial_does_not_stand_for_its_version(rental, cast, signed_in):
    version = rental.version(run=f"test -e mended && {WORKLOAD}")
    rental.run_version(version)
    (rental.workdir / "mended").touch()
    assert rental.run_version(version, trial=True)["verdict"] == "passed"
    [row] = signed_in(cast.customer).get(f"/{rental.environment}versions/").context["rows"]
    assert (row.run.number, row.state) == (1, "failed")


def test_a_retrieval_with_no_hashes_is_still_to_be_done(rental, reached, first_tab):
    def reminded():
        return any(turn.kind == "retrieval" for turn in near_the_end(Order.objects.get()))

    mount(rental.server.home, rental.workdir / "far")
    rental.adopt(rental.run(export={"to": "far"}))
    rental.post(f"{rental.environment}plan-retrieval/", folder="inputs")
    retrieval = rental.finish("retrievals", rental.post(f"{rental.environment}retrievals/"))
    assert reached()["Final retrieval"] == ("good", "Checked")
    Order.objects.update(ends_at=timezone.now() + timedelta(hours=20))
    assert "Get the results off" not in first_tab("customer") and not reminded()

    models.QuerySet(JudgedStep).filter(job=retrieval["id"]).delete()  # as release 1.0.0 stored it
    assert reached()["Final retrieval"] == ("warn", "Unproven")
    assert "Retrieve it again" in first_tab("customer") and reminded()


def test_a_run_that_a_newer_version_followed_says_so_until_the_rental_ends(rental, cast, signed_in):
    def page():
        return signed_in(cast.customer).get(f"/runs/{run['id']}/").text

    rental.decide(run := rental.run(run=DROPS_ONE), "reject")
    rental.version()
    assert "there is a newer version" in page() and "The rental has ended" not in page()
    Order.objects.update(ends_at=timezone.now())
    assert "The rental has ended" in page()
