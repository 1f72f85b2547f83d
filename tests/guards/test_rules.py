"""Whoever does whatever in whichever order, the rules that never bend hold.

The runs' evidence is gathered once over SSH and then replayed, so that thousands of steps stay affordable.
"""

import hashlib
from collections import Counter

from django.db import transaction
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from acceptance.jobs.judged_steps import store_step, stored_steps
from acceptance.jobs.runs import RunJob
from acceptance.models import Check, Decision, Environment, ManifestVersion, Run, Switch
from acceptance.steps.context import ROLLBACK_CHECK, WORKLOAD_FINISHED
from accounts.models import HistoryEntry
from orders.actions import add_unit, place_order
from orders.models import Order
from remote import jobs
from remote.models import Job
from tests.support.qualifying import ALL_THREE, DROPS_ONE, LOOKS_RIGHT
from tests.support.steps import STEPS

OWNED = ALL_THREE | {"owner": "colleague@example.com", "affects_service": True}
WORKLOADS = {
    "sound": {"result": [OWNED]},
    "drops one": {"run": DROPS_ONE, "result": [OWNED]},
    "crashes": {"run": "exit 1", "result": [OWNED]},
    "needs a look": {"result": [OWNED, LOOKS_RIGHT]},
    "breaks the way back": {"run": 'touch broken "$RACKPROOF_OUTPUT"/{1,2,3}.txt', "result": [OWNED]},
}
ROLLBACK = {"resume": "test ! -e broken"}
PEOPLE = ["customer", "colleague", "admin", "viewer", "approver", "operator", "billing", "outsider", "superuser"]
STRANGERS = ("outsider", "superuser")
APPEND_ONLY = (ManifestVersion, Check, Decision, Switch, HistoryEntry)


def usually(person):
    """The right person most of the time, or nothing would ever get far."""
    return st.sampled_from([person] * 18 + PEOPLE)


def machine_for(rental, cast, clients, evidence, new_host, reached):
    class Portal(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.transaction = transaction.atomic()
            self.transaction.__enter__()
            offer = rental.order.offer
            self.order = place_order(actor=cast.customer, team=cast.team, offer=offer, days=3, preset="custom")
            self.path = f"orders/{self.order.code}/"
            self.environment = f"{self.path}environments/default/"
            self.runs, self.rows, self.units = [], {}, 0

        def teardown(self):
            transaction.set_rollback(True)
            self.transaction.__exit__(None, None, None)

        def facts(self):
            order = Order.objects.get(pk=self.order.pk)
            accepted = Decision.objects.filter(run__environment__order=order, kind="accept").count()
            return {"payment": order.payment, "provisioning": order.provisioning, "acceptance": accepted}

        def post(self, who, path, changes=None, **body):
            """`changes` is the one fact that this call may set."""
            before = self.facts()
            response = clients[who].post(f"/api/v1/{path}", {"reason": "Because."} | body)
            assert response.status_code in ([404] if who in STRANGERS else [200, 201, 400, 403, 404, 409])
            done = response.status_code < 300
            assert {fact for fact, value in self.facts().items() if value != before[fact]} <= {
                changes if done else None
            }
            reached[path.split("/")[-2], done] += 1
            return response.json() if done else None

        @rule(who=st.sampled_from(PEOPLE), verb=st.sampled_from(["signal-payment", "confirm-payment"]))
        def pay(self, who, verb):
            self.post(who, f"{self.path}{verb}/", "payment")

        def provide(self, who, verb):
            self.units += 1
            unit = add_unit(actor=cast.operator, offer=self.order.offer, name=f"unit-{self.units}")
            gpus = [str(gpu.pk) for gpu in unit.gpus.all()]
            self.post(who, f"{self.path}{verb}/", "provisioning", host=str(new_host().pk), gpus=gpus)

        @initialize(delivered=st.sampled_from([True] * 5 + [False]))
        def begin(self, delivered):
            if delivered:
                self.provide("operator", "deliver")

        @precondition(lambda self: self.facts()["provisioning"] == "waiting")
        @rule(who=usually("operator"))
        def deliver(self, who):
            self.provide(who, "deliver")

        @precondition(lambda self: len(self.runs) > 3)
        @rule(who=st.sampled_from(PEOPLE), verb=st.sampled_from(["replace-host", "end", "cancel"]))
        def take_the_host_away(self, who, verb):
            self.provide(who, verb)

        @rule(
            who=usually("customer"),
            workload=st.sampled_from(["sound", *WORKLOADS]),
            kind=st.sampled_from(["full"] * 6 + ["diagnostic", "cancelled"]),
        )
        def run(self, who, workload, kind):
            source = rental.source(rollback=ROLLBACK, **WORKLOADS[workload])
            version = self.post(who, f"{self.environment}manifests/", source=source)
            selection = {"steps": list(STEPS)} if kind == "diagnostic" else {}
            started = version and self.post(who, f"manifests/{version['id']}/runs/", **selection)
            if not started:
                return
            self.runs.append(started["id"])
            job = jobs.lock(started["id"])
            for name, result in evidence[workload].items():
                if name != ROLLBACK_CHECK or started["rollback_check"]:
                    store_step(job, result)
            if kind == "cancelled":
                jobs.end_job(job, Job.State.CANCELLED, "")
            else:
                jobs.finish(job, RunJob())

        def pick(self, age):
            return f"runs/{self.runs[-1 - age % len(self.runs)]}/"

        ages = st.sampled_from([0, 0, 0, 1, 2])

        @precondition(lambda self: self.runs)
        @rule(age=ages, who=st.sampled_from(["colleague", "approver", "customer"] * 4 + PEOPLE), data=st.data())
        def decide_a_check(self, age, who, data):
            run = clients["viewer"].get(f"/api/v1/{self.pick(age)}").json()
            checks = [*run["loosened"], *(check for step in run["steps"] for check in step["checks"])]
            held = [check for check in checks if check["resolution"] == "open"] or checks[:1]
            check = data.draw(st.sampled_from(held))
            verb = data.draw(st.sampled_from(["review", "accept-gap"]))
            verdict = data.draw(st.sampled_from(["passed", "passed", "failed"]))
            self.post(who, f"{self.pick(age)}checks/{check['key']}/{verb}/", verdict=verdict)

        @precondition(lambda self: self.runs)
        @rule(age=ages, who=usually("customer"), verb=st.sampled_from(["accept"] * 5 + ["reject"]))
        def accept(self, age, who, verb):
            self.post(who, f"{self.pick(age)}{verb}/", "acceptance")

        @precondition(lambda self: self.runs)
        @rule(age=ages, who=usually("approver"), verb=st.sampled_from(["adopt"] * 5 + ["decline"]), waive=st.booleans())
        def adopt(self, age, who, verb, waive):
            self.post(who, f"{self.pick(age)}{verb}/", tasks=["nightly"], waive_rollback="Risk taken." * waive)

        @rule(
            workload=st.sampled_from(list(WORKLOADS)),
            signers=st.lists(st.sampled_from(["colleague", "approver", "customer"]), max_size=4),
            waive=st.booleans(),
            data=st.data(),
        )
        def try_a_whole_change(self, workload, signers, waive, data):
            self.run("customer", workload, "full")
            if not self.runs:
                return
            for who in signers:
                self.decide_a_check(0, who, data)
            self.accept(0, "customer", "accept")
            self.adopt(0, "approver", "adopt", waive)

        @precondition(lambda self: len(self.runs) > 1)
        @rule(who=usually("approver"))
        def roll_back(self, who):
            self.post(who, f"{self.environment}rollback/")

        @invariant()
        def not_checked_is_not_passed(self):
            for accepted in Decision.objects.filter(run__in=self.runs, kind="accept"):
                run = accepted.run
                assert (accepted.decided_by, run.diagnostic, run.job.state) == (cast.customer, False, "finished")
                assert run.job.checks.get(key=WORKLOAD_FINISHED).verdict == "passed"
                for check in (
                    run.job.checks.filter(required=True).exclude(verdict="passed").exclude(step=ROLLBACK_CHECK)
                ):
                    owner = cast.colleague if check.owner else cast.customer
                    said = run.decisions.filter(check_key=check.key, created_at__lt=accepted.created_at)
                    review = said.filter(kind="review", decided_by=owner).last()
                    signers = {gap.decided_by for gap in said.filter(kind="gap")}
                    reviewed = check.verdict == "needs_review" and review and review.verdict == "passed"
                    assert reviewed or signers >= ({owner, cast.approver} if check.affects_service else {owner})

        @invariant()
        def only_an_accepted_run_is_the_reference(self):
            previous, adopted = None, []
            for switch in Switch.objects.filter(environment__order=self.order):
                assert (switch.previous, switch.decided_by) == (previous, cast.approver)
                if switch.kind == "adoption":
                    assert {one.kind for one in switch.run.decisions.filter(check_key="")} == {"accept"}
                    assert switch.run.baseline_switch == previous
                    way_back = set(
                        switch.run.job.checks.filter(step=ROLLBACK_CHECK, required=True).values_list("verdict")
                    )
                    assert previous is None or way_back == {("passed",)} or switch.rollback_waiver
                    adopted.append(switch.run)
                else:
                    adopted.pop()
                assert switch.run == adopted[-1]
                previous = switch
            assert all(one.current_switch == previous for one in Environment.objects.filter(order=self.order))

        @invariant()
        def runs_bind_their_manifest_and_their_own_host(self):
            for run in Run.objects.filter(pk__in=self.runs[-1:]):
                digest = hashlib.sha256(run.version.source.encode()).hexdigest()
                assert {run.manifest_sha256, *(one.manifest_sha256 for one in run.decisions.all())} == {digest}
                assert (run.delivery.order, run.job.host, run.job.team) == (
                    self.order,
                    run.delivery.host,
                    cast.team,
                )
                assert run.delivery.ended_at is None or run.created_at < run.delivery.ended_at

        @invariant()
        def history_only_grows(self):
            since = {"created_at__gte": self.order.created_at}
            rows = {row["id"]: row for model in APPEND_ONLY for row in model.objects.filter(**since).values()}
            assert all(rows.get(pk) == row for pk, row in self.rows.items())
            self.rows = rows

    return Portal


def test_no_sequence_of_decisions_breaks_a_rule(rental, cast, api, closed_host):
    rental.adopt(rental.run(rollback=ROLLBACK, **WORKLOADS["sound"]))
    evidence = {
        name: stored_steps(Job.objects.get(pk=rental.run(rollback=ROLLBACK, **sections)["id"]))
        for name, sections in WORKLOADS.items()
    }
    clients = {name: api(getattr(cast, name)) for name in PEOPLE}
    reached = Counter()
    run_state_machine_as_test(
        seed(20260101)(machine_for(rental, cast, clients, evidence, closed_host, reached)),
        settings=settings(
            max_examples=16,
            stateful_step_count=45,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    # The walk went everywhere: each of these was both carried out and turned down.
    for verb in ("accept", "accept-gap", "review", "adopt", "rollback", "signal-payment"):
        assert reached[verb, True] and reached[verb, False], f"{verb}: {dict(reached)}"
