"""More days for a running rental."""

from datetime import timedelta

import pytest
from django.utils import timezone

from orders.models import Extension, Order
from orders.tasks import end_due_rentals
from remote.models import Job


@pytest.mark.parametrize("steps", [("confirm-payment", "grant"), ("grant", "confirm-payment")])
def test_an_extensions_payment_and_its_time_are_two_facts(call, cast, delivered, steps):
    end, path = delivered.ends_at, f"orders/{delivered.code}/extensions"
    job = Job.objects.create(kind="run", host=delivered.live_delivery().host, team=cast.team, deadline=end)
    assert [call(path, "viewer", days=3)["http"], call(path, "customer", days=5)["http"]] == [403, 400]
    made = call(path, "customer", days=30)
    assert (made["price"], call(path, "customer", days=3)["code"]) == ("3200.00", "extension_requested")
    path += f"/{made['id']}"
    assert call(f"{path}/signal-payment", "customer")["payment"] == "signalled"
    for count, step in enumerate(steps, 1):
        right, wrong = ("operator", "billing") if step == "grant" else ("billing", "operator")
        assert {call(f"{path}/{step}", who)["http"] for who in ("admin", wrong)} == {403}
        paid = call(f"{path}/{step}", right)["payment"] == "confirmed"
        delivered.refresh_from_db()
        job.refresh_from_db()
        assert (paid, delivered.payment) == ("confirm-payment" in steps[:count], "unpaid")
        assert delivered.ends_at == job.deadline == end + timedelta(days=30 * ("grant" in steps[:count]))
    assert call(f"{path}/grant")["code"] == call(f"{path}/cancel")["code"] == "extension_granted"


def test_a_request_adds_no_time_and_lapses_with_the_rental(call, cast, delivered):
    path = f"orders/{delivered.code}/extensions"
    assert call(f"{path}/{call(path, 'customer', days=7)['id']}/cancel", "customer")["state"] == "cancelled"
    made = call(path, "customer", days=3)
    Order.objects.update(ends_at=timezone.now())
    assert call(f"{path}/{made['id']}/grant")["code"] == "rental_not_running"
    end_due_rentals()
    assert (Order.objects.get().provisioning, Extension.objects.get(pk=made["id"]).state) == ("ended", "lapsed")
