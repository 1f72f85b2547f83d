"""How many queries each list and detail takes, signing in included. More rows must not take more."""

from collections import Counter

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from acceptance.turns import order_turns
from notices.inbox import refreshing
from orders.models import Order
from tests.portal.filling import an_environment_in_each_state, expecting, fill
from tests.portal.walking import routes, values_for

# For a team's admin, and for operations staff. None: refused.
QUERIES = {
    "tokens": (4, 4),
    "teams": (4, 4),
    "team": (7, 6),
    "team-history": (5, 5),
    "team-keys": (5, 5),
    "staff": (None, 5),
    "staff-history": (None, 4),
    "signing-keys": (4, 5),
    "hosts": (None, 5),
    "hosts-enrol": (None, 4),
    "host": (None, 8),
    "offers": (12, 12),
    "offer": (13, 18),
    "units": (None, 8),
    "unit": (None, 18),
    "orders": (5, 5),
    "order": (31, 33),
    "order-acceptance": (23, 23),
    "order-access": (7, 9),
    "order-payment": (9, 9),
    "order-hardware": (9, 9),
    "order-history": (5, 5),
    "order-replace-host": (None, 16),
    "ordering-settings": (None, 7),
    "reclaims": (None, 5),
    "reclaim": (None, 9),
    "fleet": (None, 8),
    "fleet-gpus": (None, 5),
    "gpu-history": (None, 4),
    "inspections": (None, 7),
    "inspect-live": (None, 5),
    "live-inspection": (None, 8),
    "inspection": (None, 22),
    "inspection-preview": (None, 17),
    "inspection-schedule": (None, 3),
    "health-checks": (6, None),
    "health-check": (7, 6),
    "report": (3, 6),
    "shared-report": (4, 5),
    "environment": (41, 40),
    "environment-versions": (15, 15),
    "environment-runs": (12, 12),
    "environment-switches": (7, 7),
    "questions": (6, 6),
    "question": (4, 4),
    "manifest": (13, 12),
    "run": (18, 18),
    "run-images": (18, 18),
    "run-gpus": (18, 18),
    "run-changes": (21, 21),
    "run-log": (19, 19),
    "run-record": (11, 11),
    "check": (11, 11),
    "survey": (5, 5),
    "retrieval": (6, 6),
    "inbox": (6, 11),
    "webhooks": (5, None),
    "webhook": (7, None),
    "provisioning": (None, 6),
    "script": (None, 4),
    "login": (None, 7),
    "api:scripts": (None, 2),
    "api:script": (None, 2),
    "api:offer-rule": (None, 3),
    "api:unit-rule": (None, 3),
    "api:logins": (None, 4),
    "api:login": (None, 5),
    "api:login-job-events": (None, 3),
    "api:me": (2, 2),
    "api:tokens": (2, 2),
    "api:teams": (2, 2),
    "api:team": (2, 2),
    "api:team-history": (3, 3),
    "api:members": (3, 3),
    "api:invitations": (4, None),
    "api:staff": (None, 2),
    "api:staff-history": (None, 2),
    "api:signing-keys": (3, 3),
    "api:host-enrolments": (None, 2),
    "api:enrolled-hosts": (None, 2),
    "api:provider-webhooks": (None, 2),
    "api:provider-webhook": (None, 2),
    "api:provider-webhook-messages": (None, 3),
    "api:hosts": (None, 2),
    "api:host": (None, 2),
    "api:host-jobs": (None, 3),
    "api:offers": (7, 7),
    "api:offer": (7, 7),
    "api:offer-history": (None, 3),
    "api:units": (None, 6),
    "api:unit": (None, 6),
    "api:unit-servers": (None, 5),
    "api:unit-history": (None, 7),
    "api:orders": (6, 6),
    "api:order": (17, 17),
    "api:order-history": (3, 3),
    "api:order-deliveries": (4, 4),
    "api:extensions": (4, 4),
    "api:invoices": (3, 3),
    "api:refunds": (3, 3),
    "api:btcpay": (None, 2),
    "api:first-steps": (None, 3),
    "api:ssh-keys": (3, 3),
    "api:team-keys": (3, 3),
    "api:ordering-settings": (None, 2),
    "api:ordering-settings-history": (None, 3),
    "api:reclaims": (None, 3),
    "api:reclaim": (None, 3),
    "api:fleet": (None, 3),
    "api:fleet-gpus": (None, 2),
    "api:gpu-history": (None, 3),
    "api:inspections": (None, 2),
    "api:inspection": (None, 21),
    "api:inspection-preview": (None, 15),
    "api:live-inspections": (None, 2),
    "api:live-inspection": (None, 3),
    "api:live-inspection-events": (None, 3),
    "api:inspection-schedule": (None, 2),
    "api:health-checks": (4, 4),
    "api:health-check": (4, 4),
    "api:health-check-events": (3, 3),
    "api:reports": (2, 2),
    "api:report": (2, 2),
    "api:report-links": (None, 3),
    "api:order-report": (5, 5),
    "api:environments": (12, 12),
    "api:tasks": (7, 7),
    "api:task": (8, 8),
    "api:environment": (14, 14),
    "api:manifests": (4, 4),
    "api:manifest-draft": (4, 4),
    "api:environment-runs": (4, 4),
    "api:switches": (4, 4),
    "api:questions": (3, 3),
    "api:question": (3, 3),
    "api:surveys": (4, 4),
    "api:manifest": (2, 2),
    "api:manifest-changes": (5, 5),
    "api:manifest-runs": (3, 3),
    "api:launch-review": (3, 3),
    "api:run": (15, 15),
    "api:run-events": (3, 3),
    "api:run-changes": (5, 5),
    "api:run-record": (3, 3),
    "api:run-record-pdf": (3, 3),
    "api:run-record-evidence": (4, 4),
    "api:survey": (2, 2),
    "api:retrieval": (3, 3),
    "api:retrieval-events": (3, 3),
    "api:inbox": (5, 5),
    "api:notice-settings": (2, 3),
    "api:webhooks": (4, None),
    "api:webhook": (3, None),
    "api:webhook-messages": (5, None),
}
# These show one thing and no list, or a list that filling leaves as it is.
NO_LONGER = """
api:provider-webhook api:provider-webhook-messages
api:script api:login-job-events
run-images run-gpus run-log
order-acceptance order-access order-payment order-hardware
health-checks inspection-schedule api:inspection-schedule api:health-check-events
signing-keys live-inspection question survey retrieval api:team api:signing-keys api:host api:offer api:order
api:ordering-settings api:live-inspection api:live-inspection-events api:question api:manifest-runs api:survey
api:retrieval api:retrieval-events api:notice-settings api:webhook api:btcpay api:first-steps
"""
# Files, and documents that ship with the portal.
UNPINNED_CALLS = """
api:host-tunnel
api:run-requirements api:order-receipt api:extension-receipt
api:schema api:manifest-schema api:gpu-models api:units-import-sample api:draft-evidence api:draft-photo
api:run-requirements api:health-check-evidence api:report-file api:run-file api:retrieval-files api:retrieval-content
"""


def ask(client, address):
    """The number of queries, and the answer's length."""
    connection.queries_log.clear()  # it holds only so many
    with CaptureQueriesContext(connection) as queries:
        response = client.get(address)
    assert response.status_code in (200, 403, 404), address
    return (len(queries), len(response.getvalue())) if response.status_code == 200 else (None, 0)


def test_every_call_that_reads_is_pinned():
    views = {name: route.callback.cls for name, route in routes() if name.startswith("api:")}
    reading = {name for name, view in views.items() if hasattr(view, "get")}
    assert reading - set(QUERIES) == set(UNPINNED_CALLS.split())


def test_lists_and_details_take_these_queries_however_full(rental, cast, closed_host, api, signed_in):
    pages, calls = ([make(cast.admin), make(cast.operator)] for make in (signed_in, api))
    for client in calls:
        client.get(reverse("api:me"))  # a token's first use is recorded

    def walk(n):
        world, counts, lengths = fill(rental, closed_host, n), {}, {}
        refreshing.follow_changes(most=10_000)  # as the worker does
        for name, route in routes():
            if name in QUERIES:
                address = reverse(name, kwargs=values_for(route, world))
                answers = [ask(client, address) for client in (calls if name.startswith("api:") else pages)]
                counts[name], lengths[name] = tuple(count for count, _ in answers), sum(size for _, size in answers)
        return counts, lengths

    (few, short), (many, long) = walk(2), walk(3)
    assert many == few
    differing = {name: f"{few.get(name)}, not {QUERIES[name]}" for name in QUERIES if few.get(name) != QUERIES[name]}
    assert not differing, str(differing)
    assert {name for name in QUERIES if long[name] <= short[name]} <= set(NO_LONGER.split())


def test_an_orders_pages_take_as_many_queries_however_many_environments_it_has(rental, cast, api, signed_in):
    asked = [(signed_in(cast.admin), "order"), (api(cast.admin), "api:environments"), (api(cast.admin), "api:tasks")]
    ask(asked[1][0], reverse("api:me")), ask(asked[2][0], reverse("api:me"))

    def counts_with(name):
        an_environment_in_each_state(rental, name)
        with CaptureQueriesContext(connection) as for_the_inbox:
            turns = list(order_turns(Order.objects.get(pk=rental.order.pk)))
        counts = [ask(client, reverse(route, args=[rental.order.code]))[0] for client, route in asked]
        return [turn.kind for turn in turns], [len(for_the_inbox), *counts]

    (few, before), (many, after) = counts_with("first"), counts_with("second")
    assert after == before
    assert {"acceptance", "adoption", "launch", "loosened", "missing", "retrieval", "rollback", "run"} <= set(few)
    assert Counter(many) - Counter(few) == Counter(few) - Counter(["manifest"])  # of the empty default environment


def test_a_version_takes_as_many_queries_however_many_runs_failed_before_it(rental, cast, api, signed_in):
    asked = [(signed_in(cast.admin), "manifest"), (api(cast.admin), "api:manifest-changes")]
    ask(asked[1][0], reverse("api:me"))

    def counts_after(failures):
        for count in failures:
            failed = rental.run(result=[expecting(count)])
            rental.run_version({"id": failed["manifest"]})
        version = rental.version()
        assert len(rental.get(f"manifests/{version['id']}/changes/")["loosened"]) == failures[-1] - 3
        return [ask(client, reverse(route, args=[version["id"]]))[0] for client, route in asked]

    assert counts_after([4]) == counts_after([5, 6])
