"""Items and events of real runs."""

import json
from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from accounts.actions import add_staff, change_team, remove_member, set_staff_roles
from notices.webhooks import sending
from notices.webhooks.actions import add_webhook
from orders.actions import assign_owner, confirm_payment, replace_host
from orders.models import Order
from tests.support.qualifying import ALL_THREE, DROPS_ONE, LOOKS_RIGHT
from tests.support.shares import mount


def test_a_run_goes_from_review_to_adoption(rental, cast, inbox, signed_in, mailbox, receiver):
    def only(who, kind):
        [item] = inbox(who)
        assert item["kind"] == kind
        assert signed_in(getattr(cast, who)).get(item["url"]).status_code == 200
        return item

    confirm_payment(actor=cast.billing, order=rental.order)
    add_webhook(actor=cast.admin, team=cast.team, name="CI", url=receiver.url, events=["run.adopted"])
    criteria = [ALL_THREE | {"affects_service": True}, LOOKS_RIGHT | {"owner": "colleague@example.com"}]
    run = rental.run(run=DROPS_ONE, result=criteria)
    assert "2 is missing" in only("customer", "missing")["detail"]
    only("colleague", "review")
    assert mailbox.new_for() == ["colleague", "customer"]

    rental.decide(run, "checks/result-looks-right/review", "colleague", verdict="passed")
    rental.decide(run, "checks/result-all-three/accept-gap")
    assert inbox("customer") == inbox("colleague") == []
    only("approver", "gap")
    assert mailbox.new_for() == ["approver"]
    rental.decide(run, "checks/result-all-three/accept-gap", "approver")
    only("customer", "acceptance")
    assert mailbox.new_for() == ["customer"]

    rental.decide(run, "accept")
    assert only("approver", "adoption")["url"].endswith(f"/runs/{run['id']}/adopt/")
    assert mailbox.new_for() == ["approver"]
    assign_owner(actor=cast.admin, order=rental.order, role="switch", user=cast.colleague)
    only("colleague", "adoption")
    assert inbox("approver") == inbox("customer") == []
    assert mailbox.new_for() == ["colleague"]

    rental.decide(run, "adopt", "colleague", tasks=["nightly"])
    rental.refusal(run, "adopt", "colleague", tasks=["nightly"])
    assert inbox("colleague") == []
    while sending.send_next():
        pass
    [event] = [json.loads(request.body) for request in receiver.requests]
    assert (event["type"], event["data"]["run"], event["data"]["details"]["version"]) == ("run.adopted", run["id"], 1)


def test_the_two_person_rule_passes_a_turn_to_someone_who_can_take_it(rental, cast, inbox, mailbox):
    def texts(who):
        return [item["text"] for item in inbox(who, "gap", "adoption")]

    def turn(who):
        [found] = rental.get(f"runs/{run['id']}/", who)["turns"]
        assert rental.get(rental.environment, who)["turns"] == [found]
        return found["kind"], found["who"], found["mine"]

    change_team(actor=cast.admin, team=cast.team, two_person_rule=True)
    assign_owner(actor=cast.admin, order=rental.order, role="switch", user=cast.customer)
    run = rental.run(run=DROPS_ONE, result=[ALL_THREE | {"affects_service": True}])
    mailbox.new()
    rental.decide(run, "checks/result-all-three/accept-gap")
    assert texts("admin") == ["Name another switch owner to sign for the gap in “All three” of run 1 of default"]
    assert (texts("customer"), turn("customer")) == ([], ("gap", "a team admin", False))
    assert mailbox.new_for() == ["admin"]

    # The customer is one of the provider's approvers too.
    add_staff(actor=None, email=cast.customer.email, roles=["approver"], trust_address=True)
    assign_owner(actor=cast.admin, order=rental.order, role="switch", user=None)
    assert (texts("admin"), texts("customer"), mailbox.new_for()) == ([], [], ["approver"])
    rental.decide(run, "checks/result-all-three/accept-gap", "approver")
    rental.decide(run, "accept")
    assert (turn("customer")[2], turn("approver")) == (False, ("adoption", "the provider’s approvers", True))
    assert (texts("customer"), mailbox.new_for()) == ([], ["approver"])

    cast.customer.refresh_from_db()
    set_staff_roles(actor=cast.customer, user=cast.approver, roles=[])
    assert texts("admin") == ["Name another switch owner to adopt version 1 of default"]
    add_staff(actor=None, email=cast.operator.email, roles=["approver"])
    assert (texts("admin"), texts("operator")) == ([], ["Adopt or decline version 1 of default"])
    change_team(actor=cast.admin, team=cast.team, two_person_rule=False)
    assert (texts("customer"), turn("customer")[2]) == (texts("operator"), True)


def test_a_missing_item_is_listed_as_one_and_leads_to_its_review(rental, cast, inbox, signed_in):
    confirm_payment(actor=cast.billing, order=rental.order)
    rental.run(missing=[{"item": "licence server"}], result=[LOOKS_RIGHT])
    missing, review = inbox("customer")
    assert (missing["kind"], review["kind"]) == ("missing", "review")
    page = signed_in(cast.customer).get(missing["url"]).text
    assert "Missing: licence server" in page
    assert f">{rental.order.code}</a>" in page


def test_a_newer_run_supersedes_and_an_ownerless_one_goes_to_the_admins(rental, cast, inbox):
    confirm_payment(actor=cast.billing, order=rental.order)
    rental.run(run="exit 3")
    assert [item["kind"] for item in inbox("customer")] == ["missing"]
    version = rental.version()
    assert inbox("customer") == []
    rental.run_version(version)
    assert [item["text"] for item in inbox("customer")] == ["Accept or reject run 2 of default"]
    started = rental.post(f"manifests/{version['id']}/runs/")
    assert inbox("customer") == []
    rental.post(f"runs/{started['id']}/cancel/", status=200)
    rental.finish("runs", started)
    remove_member(actor=cast.admin, membership=cast.customer.memberships.get())
    assert [item["text"] for item in inbox("admin")] == ["Name an acceptance owner to decide run 2 of default"]


def test_what_can_follow_an_adoption(rental, cast, inbox, closed_host):
    def kinds(who):
        return [item["kind"] for item in inbox(who)]

    confirm_payment(actor=cast.billing, order=rental.order)
    rental.adopt(rental.run(result=[ALL_THREE, ALL_THREE | {"name": "Again"}]))
    run = rental.run(launch="Start it.")
    [loosened] = inbox("customer")
    assert loosened["kind"] == "loosened"
    rental.decide(run, loosened["url"].partition(f"{run['id']}/")[2].rstrip("/"), verdict="passed")
    rental.adopt(run)

    rental.post(f"{rental.environment}request-rollback/", reason="Too slow.")
    question = rental.post(f"orders/{rental.order.code}/questions/", subject="Links", text="Why are there 17?")
    launch = rental.post(f"manifests/{run['manifest']}/launch-questions/", "colleague", text="From where?")
    assert (kinds("approver"), kinds("billing"), kinds("customer")) == (
        ["rollback", "question"],
        ["question"],
        ["launch"],
    )
    rental.post(f"{rental.environment}decline-rollback/", "approver", reason="It is within the criteria.")
    rental.post(f"questions/{question['id']}/answer/", "billing", text="We are looking at it.")
    rental.post(f"launch-questions/{launch['id']}/answer/", text="From the work folder.")
    assert kinds("approver") == kinds("customer") == []

    Order.objects.update(ends_at=timezone.now() + timedelta(hours=20))
    rental.post(f"{rental.environment}plan-retrieval/", folder="inputs")
    assert [item["detail"] for item in inbox("admin")] == ["The final retrieval is planned, and has not been run."]
    rental.finish("retrievals", rental.post(f"{rental.environment}retrievals/"))
    assert kinds("admin") == ["retrieval"]  # that copy is on the host itself
    mount(rental.server.home, rental.workdir / "exports")
    rental.finish("retrievals", rental.post(f"{rental.environment}retrievals/"))
    assert kinds("admin") == []
    assert [item["detail"] for item in inbox("operator")] == ["The final retrieval is checked."]

    replace_host(actor=cast.operator, order=rental.order, host=closed_host(), reason="Its disk failed.")
    assert len(inbox("customer", "stale")) == 1
    rental.post(f"manifests/{run['manifest']}/runs/")
    assert inbox("customer", "stale") == []


def test_a_run_that_goes_stale_undecided_no_longer_waits_for_acceptance(rental, inbox, machine, simulated_gpus):
    rental.run()
    waiting = [item for item in inbox("customer") if "/runs/" in item["url"]]
    assert len(waiting) == 1
    rental.server.set_environment(simulated_gpus(replace(machine, driver="580.65.06")))
    rental.finish("surveys", rental.post(f"{rental.environment}surveys/"))
    assert not [item for item in inbox("customer") if "/runs/" in item["url"]]
