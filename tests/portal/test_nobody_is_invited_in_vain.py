"""Walk every page as each kind of person: no link, button or form on it may end in their being refused."""

import html
import re
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from django.db import transaction
from django.urls import resolve, reverse

from orders.actions import confirm_payment, end_rental, place_order
from tests.portal.test_forms_sent_twice import Forms
from tests.portal.test_isolation import world  # noqa: F401
from tests.portal.walking import routes, values_for
from tests.support.programs import free_port
from tests.support.qualifying import ALL_THREE, DROPS_ONE, LOOKS_RIGHT

PEOPLE = ("viewer", "colleague", "customer", "admin", "billing", "approver", "operator")
# These forms also stay away while the state of things rules them out.
SAY_SO_FIRST = (
    "run-accept",
    "run-reject",
    "run-adopt",
    "run-decline",
    "check-",
    "launch-",
    "order-cancel",
    "order-end",
    "order-extend",
    "order-deliver",
)
BUTTONLESS = re.compile(r"<form(?:(?!<button).)*?</form>", re.DOTALL)
LINK = re.compile(r'<a [^>]*href="(/[^"#]*)')


def pages(values):
    """Those whose addresses these values fill."""
    for name, route in routes():
        if not name.startswith("api:") and name != "no-such-call":
            with suppress(KeyError):
                yield reverse(name, kwargs=values_for(route, values))


@pytest.mark.slow
def test_on_any_page(world, cast, signed_in):  # noqa: F811
    assert len(forms_sent(list(pages(world)), cast, signed_in)) > 60


@pytest.mark.slow
def test_before_delivery_and_while_runs_are_undecided(rental, cast, signed_in):
    order = rental.order
    waiting = place_order(actor=cast.customer, team=cast.team, offer=order.offer, days=7, preset="custom")
    states = [{"reference": confirm_payment(actor=cast.billing, order=waiting).code}]
    for name, sections in [
        ("passed", {"launch": "Run make."}),
        ("open", {"run": DROPS_ONE, "result": [ALL_THREE, LOOKS_RIGHT | {"owner": cast.colleague.email}]}),
    ]:
        rental.post(f"orders/{order}/environments/", name=name)
        version = rental.post(f"orders/{order}/environments/{name}/manifests/", source=rental.source(**sections))
        states.append({"runs/pk": rental.run_version(version)["id"], "manifests/pk": version["id"]})
    states[0]["environments/name"] = "default"
    states[2]["checks/key"] = "result-looks-right"
    everywhere = set(pages({}))
    walked = [order.get_absolute_url(), *(page for state in states for page in pages(state) if page not in everywhere)]
    assert forms_sent(walked, cast, signed_in) >= {"order-deliver", "run-accept", "check-review", "launch-approve"}


def forms_sent(walked, cast, signed_in):
    """Fails if anyone is refused. A form's addresses are filled with a loopback port where nothing listens."""
    nowhere = {"url": f"http://127.0.0.1:{free_port()}/", "address": "127.0.0.1", "port": free_port()}
    refused, sent = [], set()

    for who in PEOPLE:
        user = getattr(cast, who)
        user.set_password("as a real account has")  # some pages ask for it again
        user.save()
        client, answers, tried = signed_in(user), {}, set()

        def ask(address, values=None, client=client):
            with transaction.atomic():
                answer = client.get(address) if values is None else client.post(address, values)
                transaction.set_rollback(True)
            return answer

        for page in walked:
            answer = answers[page] = answers.get(page) or ask(page)
            if answer.status_code != 200 or "html" not in answer["Content-Type"] or page == "/api/":
                continue
            for link in map(html.unescape, LINK.findall(answer.text)):
                if link not in answers and not link.startswith("/api/"):
                    answers[link] = ask(link)
                if link in answers and answers[link].status_code in (403, 404):
                    refused.append(f"{who}: {route_of(page)} links to {route_of(link)}")
            for action, values in Forms(BUTTONLESS.sub("", answer.text)).found:
                if (action := action or page) in tried or route_of(action).startswith(("account_", "mfa_")):
                    continue
                tried.add(action)
                posted = ask(action, values | {name: nowhere[name] for name in nowhere if name in values})
                sent.add(route_of(action))
                if posted.status_code in (403, 404):
                    refused.append(f"{who}: {route_of(page)} shows the form of {route_of(action)}")
                elif posted.status_code == 409 and route_of(action).startswith(SAY_SO_FIRST):
                    refused.append(f"{who}: {route_of(action)} refuses only once it is filled in")
    assert sorted(set(refused)) == []
    return sent


def route_of(address):
    return resolve(urlsplit(address).path).url_name


def test_a_form_that_cannot_succeed_gives_the_reason_in_its_place(cast, order, signed_in):
    confirm_payment(actor=cast.billing, order=order)
    team, provider = (signed_in(user).get(f"/orders/{order}/cancel/").text for user in (cast.customer, cast.billing))
    assert ("only the provider can cancel" in team, 'name="reason"' in team) == (True, False)
    assert 'name="reason"' in provider
    assert signed_in(cast.viewer).get(reverse("offer-order", args=[order.offer_id])).status_code == 403


def test_a_form_opened_at_the_wrong_time_says_why(cast, delivered, unit, signed_in):
    def reason(user, route, *args):
        page = signed_in(user).get(reverse(route, args=args)).text
        assert "<form" not in page.partition("<main")[2], route
        return page

    assert "cannot be retired while" in reason(cast.operator, "unit-retire", unit.pk)
    assert "cannot be retired while" in reason(cast.operator, "host-retire", delivered.deliveries.get().host_id)
    assert "has no hold" in reason(cast.operator, "order-release-hold", delivered.code)
    assert "This order is delivered" in reason(cast.operator, "order-prepare-by-script", delivered.code)
    end_rental(actor=cast.operator, order=delivered, reason="Enough.")
    assert "has ended" in reason(cast.customer, "health-checks", delivered.code)
    assert "has ended" in reason(cast.customer, "survey-new", delivered.code, "default")


def test_staff_are_offered_only_the_roles_that_they_may_give(cast, signed_in):
    client, others = signed_in(cast.billing), reverse("staff-roles", args=[cast.approver.pk])
    for page in (reverse("staff-add"), others):
        assert re.findall(r'name="roles" value="(\w+)"', client.get(page).text) == ["billing"]
    assert client.post(others, {"roles": ["billing"]}).status_code == 302
    cast.approver.refresh_from_db()
    assert set(cast.approver.staff_roles) == {"approver", "billing"}
    assert client.get(reverse("staff-roles", args=[cast.billing.pk])).status_code == 403
