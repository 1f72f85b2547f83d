"""Whatever a person is offered succeeds, and whatever waits is in the inbox of somebody who can move it on.

As in test_rules, the runs' evidence is gathered once over SSH and then replayed.
"""

import re
from collections import Counter

from django.db import transaction
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from acceptance.jobs.judged_steps import store_step, stored_steps
from acceptance.jobs.runs import RunJob
from acceptance.models import Run
from acceptance.status.standing import Standing
from acceptance.steps.context import ROLLBACK_CHECK
from accounts.actions import change_team
from accounts.models import HistoryEntry, User
from notices.inbox.reading import Inbox
from notices.inbox.refreshing import follow_changes
from orders.access import acceptance_owner, switch_owner
from orders.actions import add_unit, assign_owner, place_order
from orders.models import Order
from remote import jobs
from remote.models import Job
from tests.support.qualifying import ALL_THREE, DROPS_ONE, LOOKS_RIGHT

SERVICE = ALL_THREE | {"affects_service": True}
WORKLOADS = {
    "sound": {"result": [SERVICE]},
    "drops one": {"run": DROPS_ONE, "result": [SERVICE, LOOKS_RIGHT | {"owner": "colleague@example.com"}]},
}
PEOPLE = ["customer", "colleague", "admin", "viewer", "approver", "operator", "billing"]
DECISIONS = """accept reject adopt decline review accept-gap reassign rollback request-rollback switch-owner
acceptance-owner signal-payment confirm-payment deliver extend grant cancel end run new-manifest"""
BUTTON = re.compile(rf'(?:href|action)="(/[^"?]*/(?:{"|".join(DECISIONS.split())})/)[^"]*"')
BANNER = re.compile(r'<section class="next-action".*?</section>', re.DOTALL)
# These items lead to a page, where these buttons deal with them.
ON_THE_PAGE = {"unpaid": "signal-payment", "payment": "confirm-payment", "extension": "grant", "missing": "accept-gap"}


def verb_of(url):
    return url.split("/")[-2]


def machine_for(rental, cast, browsers, evidence, new_host, reached):
    class Turns(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.transaction = transaction.atomic()
            self.transaction.__enter__()
            offer = rental.order.offer
            self.order = place_order(actor=cast.customer, team=cast.team, offer=offer, days=7, preset="custom")
            self.unit = add_unit(actor=cast.operator, offer=offer, name="spare")
            self.host, self.page = new_host(), self.order.get_absolute_url()
            self.environment = f"{self.page}environments/default/"
            self.runs = Run.objects.filter(environment__order=self.order).order_by("-number")
            self.items = []

        def teardown(self):
            transaction.set_rollback(True)
            self.transaction.__exit__(None, None, None)

        def fields(self, verb):
            """A form, filled in properly."""
            if verb.endswith("-owner"):
                owner = (switch_owner if verb == "switch-owner" else acceptance_owner)(self.order)
                return {"user": (cast.colleague if owner == cast.admin else cast.admin).pk}
            return {
                "deliver": lambda: {"host": self.host.pk, "unit": self.unit.pk},
                "rollback": lambda: {"from_switch": self.order.environments.get().current_switch_id},
                "new-manifest": lambda: {"source": rental.source(**WORKLOADS["sound"])},
                "adopt": lambda: {"tasks": "nightly", "waive_rollback": "Risk taken."},
                "review": lambda: {"verdict": "passed"},
                "reassign": lambda: {"owner": cast.colleague.email},
                "extend": lambda: {"days": 3},
                "signal-payment": lambda: {"transaction": f"0x{HistoryEntry.objects.count()}"},
            }.get(verb, dict)()

        def do(self, who, url, **fields):
            """A refused button redirects too, so success is a new entry in the history."""
            before = HistoryEntry.objects.count()
            response = browsers[who].post(url, {"reason": "Because."} | self.fields(verb_of(url)) | fields)
            assert response.status_code == 302 and HistoryEntry.objects.count() > before, f"{who} is refused {url}"
            return response.url

        def try_out(self, who, url):
            with transaction.atomic():
                self.do(who, url)
                transaction.set_rollback(True)
            reached[verb_of(url)] += 1

        def buttons(self, who, page):
            text = browsers[who].get(page).text
            for banner in BANNER.findall(text):
                assert "Your turn" not in banner or "btn-primary" in banner
                assert "The rental has ended" not in banner or not Order.objects.get(pk=self.order.pk).time_left
            return sorted(set(BUTTON.findall(text)))

        @initialize(
            two_people=st.sampled_from([True, True, False]),
            switch=st.sampled_from(["customer", "customer", "colleague", None, None]),
            approvers=st.sampled_from([["customer", "approver"], ["customer"], ["approver"]]),
            workload=st.sampled_from([*WORKLOADS, *WORKLOADS, None]),
        )
        def begin(self, two_people, switch, approvers, workload):
            change_team(actor=cast.admin, team=cast.team, two_person_rule=two_people)
            assign_owner(actor=cast.admin, order=self.order, role="switch", user=switch and getattr(cast, switch))
            User.objects.update(is_approver=False)
            User.objects.filter(pk__in=[getattr(cast, name).pk for name in approvers]).update(is_approver=True)
            if workload:
                self.do("billing", f"{self.page}confirm-payment/")
                self.do("operator", f"{self.page}deliver/")
                self.run(workload)

        def run(self, workload):
            version = self.do(
                "customer", f"{self.environment}new-manifest/", source=rental.source(**WORKLOADS[workload])
            )
            self.do("customer", f"{version}run/")
            run = self.runs.first()
            job = jobs.lock(run.pk)
            for name, result in evidence[workload].items():
                if name != ROLLBACK_CHECK or run.baseline_switch_id:
                    store_step(job, result)
            jobs.finish(job, RunJob())

        @rule(
            step=st.sampled_from(["inbox"] * 8 + ["run", "extend", "rule", "owner"]),
            choice=st.integers(0, 59),
            onlooker=st.sampled_from(PEOPLE),
        )
        def go_on(self, step, choice, onlooker):
            order = Order.objects.get(pk=self.order.pk)
            if step == "inbox" and self.items:
                who, url = self.items[choice % len(self.items)]
                self.do(who, url)
            elif step == "rule":
                change_team(actor=cast.admin, team=cast.team, two_person_rule=not order.team.two_person_rule)
            elif step == "owner":
                role, user = (
                    ["acceptance", "switch"][choice % 2],
                    [cast.customer, cast.colleague, cast.admin][choice % 3],
                )
                assign_owner(actor=cast.admin, order=order, role=role, user=user)
            elif step == "extend" and order.time_left and not order.extensions.exists():
                self.do("colleague", f"{self.page}extend/")
            elif order.time_left:
                self.run(list(WORKLOADS)[choice % len(WORKLOADS)])
            # The customer owns the acceptance at first, and so is the one whom the two-person rule refuses.
            tabs = [f"{self.page}{tab}" for tab in ("", "payment/", "acceptance/")]
            pages = [*tabs, self.environment, *(run.get_absolute_url() for run in self.runs[:1])]
            who, page = ("customer", pages[-1]) if choice % 3 else (onlooker, pages[choice // 3 % len(pages)])
            for url in self.buttons(who, page):
                self.try_out(who, url)

        @invariant()
        def what_waits_is_with_somebody_who_can_move_it_on(self):
            follow_changes()
            self.items, kinds = [], set()
            for who in PEOPLE:
                for item in Inbox(User.objects.get(pk=getattr(cast, who).pk)).page(q=self.order.code).items:
                    if item.is_news:
                        continue
                    urls = [item.link]
                    if verb_of(item.link) not in DECISIONS.split():
                        page = item.link.partition("#")[0]
                        if item.kind == "unpaid":  # its banner leads on to the form
                            assert f'href="{page}payment/"' in "".join(BANNER.findall(browsers[who].get(page).text))
                            page += "payment/"
                        urls = [url for url in self.buttons(who, page) if verb_of(url) == ON_THE_PAGE[item.kind]]
                    assert urls, f"{who} can do nothing about: {item}"
                    self.try_out(who, urls[0])
                    self.items.append((who, urls[0]))
                    kinds.add(item.kind)
                    reached[item.kind, verb_of(urls[0])] += 1
            assert self.waiting() <= kinds

        def waiting(self):
            """Worked out from the facts, not from the turns."""
            order, kinds = Order.objects.get(pk=self.order.pk), set()
            for bought in (order, *order.extensions.all()):
                kinds |= {"unpaid": {"unpaid"}, "signalled": {"payment"}}.get(bought.payment, set())
            kinds |= {"delivery"} if order.provisioning == "waiting" else set()
            kinds |= {"extension"} if order.extensions.filter(state="requested").exists() else set()
            if run := self.runs.first():
                standing = Standing(run)
                kinds |= set() if standing.why_unadoptable() else {"adoption"}
                kinds |= set() if standing.why_unacceptable() else {"acceptance"}
                for one in standing.open_checks:
                    review = "loosened" if one.check.step == "loosened" else "review"
                    kinds.add("gap" if one.gap_signatures else review if one.awaits_review else "missing")
            return kinds

    return Turns


def test_what_is_offered_succeeds_and_what_waits_is_in_an_inbox(rental, cast, signed_in, closed_host):
    evidence = {
        name: stored_steps(Job.objects.get(pk=rental.run(**sections)["id"])) for name, sections in WORKLOADS.items()
    }
    browsers = {name: signed_in(getattr(cast, name)) for name in PEOPLE}
    reached = Counter()
    run_state_machine_as_test(
        seed(20260102)(machine_for(rental, cast, browsers, evidence, closed_host, reached)),
        settings=settings(
            max_examples=7,
            stateful_step_count=6,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    for walked in [("adoption", "adopt"), ("adoption", "switch-owner"), ("missing", "accept-gap"), "review", "reject"]:
        assert reached[walked], f"{walked}: {dict(reached)}"
