"""Paying through BTCPay Server, against a simulated one that is held to its OpenAPI files."""

from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest
from django.db.models import F
from django.test import Client
from django.utils import timezone

from accounts.models import HistoryEntry
from notices.inbox.reading import Inbox
from notices.inbox.refreshing import follow_changes
from orders import actions
from orders.actions import invoices
from orders.btcpay import Reading
from orders.models import BtcpayStore, Invoice, Order, Refund
from orders.tasks import read_due_invoices
from tests.support import greenfield


def post(body, signature):
    headers = {"BTCPay-Sig": signature}
    client = Client(enforce_csrf_checks=True)
    return client.post("/btcpay/webhook/", body, content_type="application/json", headers=headers).status_code


def hear(*deliveries):
    for delivery in deliveries:
        assert post(*delivery) == 200
        read_due_invoices()


def wait(**span):
    times = ("due_at", "read_at", "expires_at", "watched_until")
    Invoice.objects.update(**{name: F(name) - timedelta(**span) for name in times})
    read_due_invoices()


@pytest.fixture
def shop(btcpay, cast, order, call):
    """The store is connected, and `key` is the order's open invoice."""
    actions.connect_btcpay(actor=cast.billing, **btcpay.credentials)

    def invoice(**body):
        return call(f"orders/{order.code}/invoices", "customer", **body)

    def outcome():
        """The payment, the first invoice's state, and what waits for billing."""
        follow_changes()
        waiting = [item.text if item.kind == "refund" else item.kind for item in Inbox(cast.billing).page().items]
        return Order.objects.get(pk=order.pk).payment, Invoice.objects.first().state, *waiting

    def decide(decision, who="billing", **body):
        return call(f"orders/{order.code}/invoices/{made['id']}/decide", who, decision=decision, **body)

    made = invoice()
    return SimpleNamespace(key=made["btcpay_id"], invoice=invoice, outcome=outcome, decide=decide)


def test_a_settled_invoice_confirms_the_payment_and_nothing_else(btcpay, cast, order, unit, signed_in):
    btcpay.tolerance = 5
    actions.connect_btcpay(actor=cast.billing, **btcpay.credentials)
    customer, page = signed_in(cast.customer), order.get_absolute_url()
    assert "Pay now" in customer.get(page).text
    onward = [customer.post(f"{page}pay/", follow=True)["Refresh"] for _ in range(2)]
    [(key, made)] = btcpay.invoices.items()
    assert onward == [f"0; url={made['checkoutLink']}"] * 2
    assert (made["amount"], made["currency"], made["metadata"]["orderId"]) == ("840.00", "USD", order.code)

    hear(btcpay.pay(key, "830"))
    assert (Invoice.objects.get().state, Order.objects.get().payment) == ("open", "unpaid")
    hear(btcpay.pay(key, "10"))
    assert Order.objects.get().payment == "signalled"
    assert "has yet to confirm" in (text := customer.get(f"{page}payment/").text)
    assert "/pay/" not in text + customer.get(page).text
    hear(btcpay.settle(key))
    assert Order.objects.values_list("payment", "provisioning").get() == ("confirmed", "waiting")
    entry = HistoryEntry.objects.get(action="payment.confirmed")
    assert (entry.actor, entry.subject, entry.details) == (None, order.pk, {"processor": "BTCPay Server"})
    assert "BTCPay Server · " in customer.get(f"{page}history/").text
    assert customer.get(f"{page}receipt/").status_code == 200


def test_an_extension_has_its_own_invoice(shop, btcpay, cast, delivered):
    extension = actions.request_extension(actor=cast.customer, order=delivered, days=3)
    key = shop.invoice(extension=extension.pk)["btcpay_id"]
    hear(btcpay.pay(key), btcpay.settle(key))
    extension.refresh_from_db()
    assert (extension.payment, extension.state, btcpay.invoices[key]["amount"]) == ("confirmed", "requested", "390.00")
    assert shop.outcome() == ("unpaid", "open")


@pytest.mark.parametrize(
    "story, outcome",
    [
        ("pay", ("signalled", "processing")),
        ("expire", ("unpaid", "expired")),
        ("pay:800 expire", ("unpaid", "underpaid", "invoice")),
        ("pay:900 settle", ("confirmed", "settled", "Refund 60.00 USD")),
        ("pay:900 settle pay:5", ("confirmed", "settled", "Refund 60.00 USD", "Refund 5.00 USD")),
        ("expire pay", ("signalled", "late", "invoice")),
        ("mark:Settled", ("unpaid", "marked", "invoice")),
        ("mark:Invalid", ("unpaid", "invalid")),
        ("pay fail_to_confirm", ("signalled", "invalid", "invoice")),
        ("pay settle mark:Invalid", ("confirmed", "invalid", "invoice")),
    ],
)
def test_each_ending_has_its_outcome(shop, btcpay, story, outcome):
    for verb, *arguments in (step.split(":") for step in story.split()):
        hear(getattr(btcpay, verb)(shop.key, *arguments))
    assert shop.outcome() == outcome


@pytest.mark.parametrize(
    "change, state",
    [
        ({"amount": "8.40"}, "mismatched"),
        ({"currency": "JPY"}, "mismatched"),
        ({"storeId": "another"}, "mismatched"),
        ({"paidAmount": "839.99"}, "underpaid"),
    ],
)
def test_settled_for_something_else_confirms_nothing(shop, btcpay, change, state):
    btcpay.pay(shop.key)
    settled = btcpay.settle(shop.key)
    btcpay.invoices[shop.key] |= change
    hear(settled)
    assert shop.outcome() == ("unpaid", state, "invoice")


def test_an_event_is_believed_no_further_than_its_invoice_reads(shop, btcpay):
    hear(btcpay.event(shop.key, "InvoiceSettled"), btcpay.event("somebody-elses", "InvoiceSettled"))
    assert shop.outcome() == ("unpaid", "open")
    paid, settled = btcpay.pay(shop.key), btcpay.settle(shop.key)
    hear(settled)
    entries = HistoryEntry.objects.count()
    hear(paid, settled, btcpay.event(shop.key, "InvoiceExpired"))
    assert (shop.outcome(), HistoryEntry.objects.count()) == (("confirmed", "settled"), entries)


def test_a_slow_reading_does_not_undo_a_later_one(shop, btcpay):
    btcpay.pay(shop.key)
    slow, asked_at = Reading.model_validate(btcpay.invoices[shop.key]), timezone.now()
    hear(btcpay.settle(shop.key))
    invoices._take_reading(Invoice.objects.get(), slow, btcpay.store_id, asked_at)
    assert shop.outcome() == ("confirmed", "settled")


def test_an_event_needs_the_stores_signature(shop, btcpay, cast):
    btcpay.pay(shop.key)
    body, signature = btcpay.settle(shop.key)
    for wrong in [(body, ""), (body + b" ", signature), (body, signature[:-1]), (body, "sha256=é")]:
        assert post(*wrong) == 403
    read_due_invoices()
    assert shop.outcome() == ("unpaid", "open")
    actions.disconnect_btcpay(actor=cast.billing)
    assert post(body, signature) == 403


def test_a_lost_webhook_only_delays(shop, btcpay):
    btcpay.pay(shop.key), btcpay.settle(shop.key)
    wait(seconds=31)
    assert shop.outcome() == ("confirmed", "settled")
    wait(days=2)
    assert Invoice.objects.get().due_at is None


def test_a_late_payment_is_found_with_no_webhook(shop, btcpay):
    hear(btcpay.expire(shop.key))
    btcpay.pay(shop.key)
    wait(minutes=16)
    assert shop.outcome() == ("signalled", "late", "invoice")


def test_nobody_pays_twice_for_want_of_a_webhook(shop, btcpay):
    btcpay.pay(shop.key), btcpay.settle(shop.key)
    assert (shop.invoice()["code"], len(btcpay.invoices)) == ("payment_confirmed", 1)


def test_an_expired_invoice_is_replaced_and_a_second_payment_goes_back(shop, btcpay):
    btcpay.expire(shop.key)
    second = shop.invoice()["btcpay_id"]
    hear(btcpay.pay(second), btcpay.settle(second), btcpay.pay(shop.key))
    assert shop.outcome() == ("confirmed", "late", "invoice")
    assert shop.decide("confirm")["code"] == "decision_not_possible"
    shop.decide("refund")
    assert shop.outcome() == ("confirmed", "late", "Refund 840.00 USD")


@pytest.mark.parametrize("answer", [(502, b"<h1>Secret gateway</h1>"), (200, b"[{}]"), (200, b" " * 2**21)], ids=len)
def test_an_outage_goes_to_billing_and_heals(shop, btcpay, api, cast, answer):
    btcpay.pay(shop.key)
    btcpay.broken = answer
    hear(btcpay.settle(shop.key))
    assert (shop.outcome(), shop.invoice()["code"]) == (("unpaid", "open"), "btcpay_unavailable")
    trouble = api(cast.billing).get("/api/v1/btcpay/").json()["trouble"]
    assert "BTCPay Server" in trouble and "Secret" not in trouble
    wait(hours=2)
    assert shop.outcome() == ("unpaid", "unreadable", "invoice")
    btcpay.broken = None
    wait(minutes=16)
    assert (shop.outcome(), BtcpayStore.objects.get().trouble) == (("confirmed", "settled"), "")


@pytest.mark.parametrize(
    "decision, payment, left", [("confirm", "confirmed", []), ("refund", "unpaid", [800]), ("dismiss", "unpaid", [])]
)
def test_billing_decides_about_a_doubtful_invoice(shop, btcpay, cast, decision, payment, left):
    hear(btcpay.pay(shop.key, "800"), btcpay.expire(shop.key))
    assert shop.invoice()["code"] == "invoice_undecided"
    assert [shop.decide(decision, who)["http"] for who in ("customer", "operator", "outsider")] == [403, 403, 404]
    assert shop.decide("dismiss")["code"] == "note_needed"
    assert shop.decide(decision, note="Agreed.")["needs_decision"] is False
    assert shop.decide(decision, note="Again.")["code"] == "invoice_decided"
    hear(btcpay.mark(shop.key, "Settled"))  # tidying up there asks nothing more
    assert shop.outcome() == (payment, "marked", *(f"Refund {price}.00 USD" for price in left))
    confirmed_by = HistoryEntry.objects.filter(action="payment.confirmed").values_list("actor", flat=True)
    assert list(confirmed_by) == [cast.billing.pk] * (decision == "confirm")


@pytest.mark.parametrize("before_paying, refunds", [(False, ()), (True, ("Refund 840.00 USD",))])
def test_billing_may_confirm_by_hand_meanwhile(shop, btcpay, cast, order, before_paying, refunds):
    paid = btcpay.pay(shop.key)
    hear(*[paid] * (not before_paying))
    actions.confirm_payment(actor=cast.billing, order=order)
    hear(btcpay.settle(shop.key))
    assert shop.outcome() == ("confirmed", "settled", *refunds)


def test_money_for_a_cancelled_order_goes_back_once(shop, btcpay, cast, order):
    hear(btcpay.pay(shop.key))
    actions.cancel_order(actor=cast.customer, order=order)
    hear(btcpay.settle(shop.key))
    assert shop.outcome() == ("signalled", "settled", "Refund 840.00 USD")
    assert shop.invoice()["code"] == "nothing_to_pay"


def test_one_satoshi_short_is_not_paid(btcpay, cast, offer, place):
    actions.connect_btcpay(actor=cast.billing, **btcpay.credentials)
    actions.change_offer(actor=cast.billing, offer=offer, currency="BTC", price_3_days=Decimal("0.00000051"))
    key = actions.open_invoice(actor=cast.outsider, bought=place()).btcpay_id
    assert btcpay.invoices[key]["amount"] == "0.00000051"
    btcpay.invoices[key] |= {"status": "Settled", "paidAmount": "0.00000050"}
    hear(btcpay.event(key, "InvoiceSettled"))
    assert (Invoice.objects.get().state, Order.objects.get().payment, Refund.objects.count()) == (
        "underpaid",
        "unpaid",
        0,
    )


@pytest.mark.parametrize("price, paid", [("10.126", "10.13"), ("10.124", "10.12")])
def test_btcpays_rounding_is_neither_short_nor_over(btcpay, cast, offer, place, price, paid):
    actions.connect_btcpay(actor=cast.billing, **btcpay.credentials)
    actions.change_offer(actor=cast.billing, offer=offer, currency="USDT", price_3_days=Decimal(price))
    key = actions.open_invoice(actor=cast.outsider, bought=place()).btcpay_id
    btcpay.invoices[key] |= {"status": "Settled", "paidAmount": paid}
    hear(btcpay.event(key, "InvoiceSettled"))
    assert (Order.objects.get().payment, Refund.objects.count()) == ("confirmed", 0)


def test_billing_connects_a_store_and_its_secrets_stay_secret(btcpay, api, signed_in, cast, order, call):
    def connect(who=cast.billing, **changes):
        return api(who).put("/api/v1/btcpay/", btcpay.credentials | changes)

    assert call(f"orders/{order.code}/invoices", "customer")["code"] == "btcpay_not_connected"
    assert connect(cast.operator).status_code == 403
    for changes, cause in [
        ({"api_key": "wrong"}, "does not know the API key"),
        ({"api_key": "with space"}, "letters and digits"),
        ({"store_id": "other"}, "no such store"),
        ({"url": btcpay.url.replace("//", "//user@")}, "address alone"),
        ({"url": btcpay.url.replace("http", "https")}, "cannot be reached"),
    ]:
        assert cause in connect(**changes).json()["detail"]
    assert not BtcpayStore.objects.exists()

    answers = [connect().text, connect().text, signed_in(cast.billing).get("/btcpay/connect/").text]
    [webhook] = btcpay.webhooks
    assert webhook["url"] == "http://127.0.0.1:8000/btcpay/webhook/" and '"connected":true' in answers[0]
    kept = str([answers, *BtcpayStore.objects.values(), *HistoryEntry.objects.values()])
    assert btcpay.api_key not in kept and webhook["secret"] not in kept

    btcpay.permissions.remove("cancreateinvoice")
    refused = [call(f"orders/{order.code}/invoices", who) for who in ("viewer", "customer")]
    assert [one["code"] for one in refused] == ["not_a_member", "btcpay_unavailable"]
    assert "lacks btcpay.store.cancreateinvoice" in signed_in(cast.billing).get("/ordering-settings/").text
    assert (api(cast.billing).delete("/api/v1/btcpay/").status_code, BtcpayStore.objects.count()) == (204, 0)


def test_the_openapi_files_do_catch_mistakes():
    creating = greenfield.document()["paths"]["/api/v1/stores/{storeId}/invoices"]["post"]
    for wrong in ({"amount": 5}, {"price": "5"}, {"checkout": {"redirectUrl": "/"}}):
        assert greenfield.mistakes(creating["requestBody"], wrong)
    assert greenfield.mistakes(creating["responses"]["200"], {"status": "Complete"})
    assert not greenfield.mistakes(creating["requestBody"], {"amount": None, "checkout": {"redirectURL": "/"}})


def test_a_payment_that_came_to_nothing_can_be_made_again(shop, btcpay):
    hear(btcpay.pay(shop.key), btcpay.fail_to_confirm(shop.key))
    shop.decide("dismiss", note="It never confirmed.")
    assert shop.outcome() == ("unpaid", "invalid")
    assert shop.invoice()["btcpay_id"] != shop.key


def test_money_on_an_invoice_is_refunded_once_though_its_transaction_was_named(shop, btcpay, cast, order):
    hear(btcpay.pay(shop.key))
    actions.signal_payment(actor=cast.customer, order=order, transaction="ab12")
    actions.cancel_order(actor=cast.customer, order=order)
    hear(btcpay.settle(shop.key))
    assert [refund.price for refund in Refund.objects.all()] == [840]


def test_counted_money_that_fell_away_stays_with_billing(shop, btcpay, cast, order):
    hear(btcpay.pay(shop.key))
    actions.confirm_payment(actor=cast.billing, order=order)
    for state in (Invoice.State.OPEN, Invoice.State.EXPIRED):  # as when the transaction is replaced
        invoices._change(Invoice.objects.get(), state, Decimal(0))
    assert shop.outcome() == ("confirmed", "expired", "invoice")
