"""Currencies, transaction ids, payment instructions, receipts, refunds, and what is left to set up."""

import base64
import io
import re
from decimal import Decimal

import pytest
import qrcode
from PIL import Image
from pypdf import PdfReader

from accounts.models import HistoryEntry
from common.errors import BadInput
from inspections.actions.drafts import open_draft
from inspections.actions.issuing import issue_report
from notices.inbox.reading import Inbox
from notices.inbox.refreshing import follow_changes, rebuild
from notices.models import Item
from orders import actions, instructions
from orders.models import Refund
from orders.quotes import extension_quote
from provisioning.models import Rule
from tests.support.rentals import SAMPLE_OFFER

ADDRESS = "bc1qsampleaddress0000"
WAYS = f"""Send {{amount}} {{currency}}, quoting {{reference}}.
Scan bitcoin:{ADDRESS}?amount={{amount}}&label={{reference}}.
{{only USDT}} ethereum:0xToken@1/transfer?address=0xOurs&uint256={{units}}
{{only USD, EUR}} IBAN 0000 {{branch 12}}"""


@pytest.mark.parametrize(
    "currency, typed, written",
    [
        ("USD", "120", "120.00"),
        ("USD", "1200.5", "1200.50"),
        ("usdt", "1200.123456", "1200.123456"),
        ("USDC", "99999999.999999", "99999999.999999"),
        ("BTC", "0.01250000", "0.0125"),
        ("BTC", "0.00000001", "0.00000001"),
    ],
)
def test_a_price_keeps_its_currencys_decimals(call, signed_in, cast, currency, typed, written):
    offer = call("offers", **SAMPLE_OFFER | {"currency": currency, "price_3_days": typed})
    wanted = {"offer": offer["id"], "days": 3, "preset": "custom", "expected_currency": currency}
    order = call("orders", "customer", expected_price=typed, **wanted)
    assert (offer["price_3_days"], order["price"], order["currency"]) == (written, written, currency.upper())
    shown = f"{Decimal(written):,f} {currency.upper()}"
    for page in (f"/orders/{order['reference']}/", f"/offers/{offer['id']}/order/"):
        assert shown in signed_in(cast.customer).get(page).text
    assert f'value="{written}"' in signed_in(cast.billing).get(f"/offers/{offer['id']}/edit/").text


@pytest.mark.parametrize(
    "currency, price, cause",
    [
        ("USD", "1.001", "at most 2 decimals"),
        ("USDT", "1.0000001", "at most 6 decimals"),
        ("BTC", "0.000000001", "8 decimal places"),
        ("BTC", "12345678.12345678", "at most 15 digits"),
        ("DOGE", "1", "USDT, USDC or three letters"),
    ],
)
def test_a_price_is_never_rounded_quietly(call, currency, price, cause):
    answer = call("offers", **SAMPLE_OFFER | {"currency": currency, "price_7_days": price})
    assert answer["http"] == 400 and cause in answer["detail"]


def test_a_daily_rate_is_rounded_to_the_currencys_decimals(cast, offer, place):
    actions.change_offer(actor=cast.billing, offer=offer, currency="BTC", price_3_days=Decimal("0.001"))
    order = place()
    order.offer = actions.change_offer(actor=cast.billing, offer=offer, gpu_count=1)
    assert extension_quote(order, 7).amount == "0.00233333 BTC"


@pytest.mark.parametrize("extended", [False, True])
def test_the_customer_names_a_transaction_and_may_correct_it(call, signed_in, cast, delivered, place, extended):
    path = f"orders/{delivered.code}"
    if extended:
        path += f"/extensions/{call(f'{path}/extensions', 'customer', days=3)['id']}"

    def signal(**body):
        return call(f"{path}/signal-payment", "customer", **body)

    assert [signal(**body)["http"] for body in ({"transaction": "a\nb"}, {"transacton": "a"})] == [400, 400]
    signed_in(cast.customer).post(f"/{path}/signal-payment/", {"transaction": " 0xtypo "})
    assert (signal()["transaction"], signal()["payment"]) == ("0xtypo", "signalled")
    assert signal(transaction="<b>0xAB")["transaction"] == "<b>0xAB"
    assert HistoryEntry.objects.filter(summary__contains="The transaction is").count() == 2

    other = actions.signal_payment(actor=cast.outsider, order=place(), transaction="<b>0xab")
    page = signed_in(cast.billing).get(f"/{path}/confirm-payment/").text
    assert "&lt;b&gt;0xAB" in page and f"also named for: {other.code}" in page
    assert other.code not in signed_in(cast.customer).get(delivered.get_absolute_url()).text
    call(f"{path}/confirm-payment", "billing")
    assert signal(transaction="later")["code"] == "payment_confirmed"


@pytest.mark.parametrize(
    "currency, price, uris, lines",
    [
        ("BTC", "0.0000005", [f"bitcoin:{ADDRESS}?amount=0.0000005&label=RP-1"], 2),
        ("USDT", "1200.5", ["ethereum:0xToken@1/transfer?address=0xOurs&uint256=1200500000"], 2),
        ("USD", "3200.00", [], 2),
        ("USDC", "5.00", [], 1),
    ],
)
def test_instructions_show_only_what_suits_the_currency(currency, price, uris, lines):
    instructions.check(WAYS)
    filled = instructions.fill_in(WAYS, price=Decimal(price), currency=currency, reference="RP-1")
    assert (filled.uris, len(filled.text.splitlines())) == (uris, lines)
    assert filled.text.startswith(f"Send {price}") and "{only" not in filled.text


@pytest.mark.parametrize(
    "line, cause",
    [
        ("Send {Amount}", "Did you mean {amount}"),
        ("Send {only BTC}", "at the start of the line"),
        ("{only dollars} IBAN", "names currencies"),
        (f"{{only USD}} bitcoin:{ADDRESS}?amount={{amount}}", "only for prices in BTC"),
        (f"bitcoin:{ADDRESS}?amount={{units}}", "it takes {amount}"),
        ("solana:SampleAddress000?amount={amount}", "the one currency"),
        (f"bitcoin:{'q' * 1000}", "at most 1,000"),
    ],
    ids=range(7),
)
def test_instructions_that_would_ask_for_a_wrong_amount_are_refused(cast, line, cause):
    with pytest.raises(BadInput, match=f"Line 2 .*{re.escape(cause)}"):
        actions.change_ordering_settings(actor=cast.billing, payment_instructions=f"Hello\n{line}")


def test_each_payment_has_its_instructions_and_qr_code(api, signed_in, cast, offer, delivered):
    actions.change_ordering_settings(actor=cast.billing, payment_instructions=WAYS)
    actions.change_offer(actor=cast.billing, offer=offer, currency="BTC", price_3_days=Decimal("0.004"))
    actions.request_extension(actor=cast.customer, order=delivered, days=3)
    order, extensions = (
        api(cast.viewer).get(f"/api/v1/orders/{delivered.code}/{part}").json() for part in ("", "extensions/")
    )
    assert order["payment_instructions"] == f"Send 840.00 USD, quoting {delivered.code}.\nIBAN 0000 {{branch 12}}"
    uri = f"bitcoin:{ADDRESS}?amount=0.004&label={delivered.code}"
    assert (order["payment_uris"], extensions["results"][0]["payment_uris"]) == ([], [uri])
    [code] = re.findall(r'png;base64,([^"]+)', signed_in(cast.customer).get(f"/orders/{delivered}/payment/").text)
    assert Image.open(io.BytesIO(base64.b64decode(code))).tobytes() == qrcode.make(uri, box_size=1).tobytes()


def test_a_receipt_says_who_paid_what_and_its_text_stays_text(api, signed_in, cast, delivered):
    def receipt(client, path):
        return " ".join(PdfReader(io.BytesIO(client.get(path).getvalue())).pages[0].extract_text().split())

    path = f"/orders/{delivered.code}/receipt/"
    actions.change_ordering_settings(actor=cast.billing, receipt_issuer="#panic() *Racks* Ltd")
    actions.signal_payment(actor=cast.customer, order=delivered, transaction="0xabc")
    assert api(cast.viewer).get(f"/api/v1{path}").json()["code"] == "payment_not_confirmed"
    actions.confirm_payment(actor=cast.billing, order=delivered)
    text = receipt(signed_in(cast.viewer), path)
    for words in ("840.00 USD paid", "#panic() *Racks* Ltd", "Sample Lab", delivered.code, "0xabc", "for 7 days"):
        assert words in text

    extension = actions.request_extension(actor=cast.customer, order=delivered, days=3)
    actions.confirm_extension_payment(actor=cast.billing, extension=extension)
    actions.cancel_extension(actor=cast.billing, extension=extension)
    text = receipt(api(cast.viewer), f"/api/v1/orders/{delivered.code}/extensions/{extension.pk}/receipt/")
    assert "390.00 USD paid" in text and f"{delivered.code}-E1" in text and "Still to be refunded" in text


def refunds_waiting(user):
    follow_changes()
    return Inbox(user).page(kind="refund").items


@pytest.mark.parametrize("payment, tasks", [("", 0), ("signal", 1), ("confirm", 1)])
@pytest.mark.parametrize("ending", ["lapse", "cancel extension", "cancel order"])
def test_what_was_paid_for_and_never_given_is_a_refund_task(call, cast, delivered, place, ending, payment, tasks):
    path = f"orders/{delivered.code}"
    if ending == "cancel order":
        bought = f"orders/{place('customer').code}"
    else:
        bought = f"{path}/extensions/{call(f'{path}/extensions', 'customer', days=3)['id']}"
    if payment:
        named = {"transaction": "0xabc"} if ending == "cancel order" else {}
        call(f"{bought}/{payment}-payment", "billing" if payment == "confirm" else "customer", **named)
    call(f"{path}/end" if ending == "lapse" else f"{bought}/cancel")
    waiting = refunds_waiting(cast.billing)
    assert [item.text for item in waiting] == ["Refund 390.00 USD"] * tasks
    assert all(("never confirmed" in item.detail) == (payment == "signal") for item in waiting)


@pytest.mark.parametrize("owed, state", [("yes", "refunded"), ("no", "not_owed")])
def test_recording_the_refund_closes_its_task(call, api, signed_in, cast, order, owed, state):
    actions.cancel_order(actor=cast.operator, order=actions.confirm_payment(actor=cast.billing, order=order))
    Item.objects.all().delete()
    rebuild()
    [task], path = refunds_waiting(cast.billing), f"orders/{order.code}/refunds/{Refund.objects.get().pk}/record"
    assert [call(path, who)["http"] for who in ("customer", "operator", "outsider")] == [403, 403, 404]
    assert call(path, "billing", owed=False)["code"] == "note_needed"
    form = {"owed": owed, "note": "Agreed.", "transaction": "0xback" * (owed == "yes")}
    assert signed_in(cast.billing).post(task.link, form).status_code == 302
    [refund] = api(cast.viewer).get(f"/api/v1/orders/{order.code}/refunds/").json()["results"]
    assert (refund["state"], refund["price"], refund["transaction"]) == (state, "840.00", form["transaction"])
    assert (refunds_waiting(cast.billing), call(path, "billing")["code"]) == ([], "refund_recorded")


@pytest.mark.parametrize("way", ["instructions", "btcpay"])
def test_staff_see_what_to_set_up_until_it_is_done(api, signed_in, cast, closed_host, btcpay, way):
    def left():
        answer = api(cast.approver).get("/api/v1/first-steps/").json()
        assert ("Set up the portal" in signed_in(cast.billing).get("/", follow=True).text) != answer["done"]
        return [step["key"] for step in answer["steps"] if not step["done"]]

    assert left() == ["offer", "host", "unit", "inspection", "payment", "script"]
    assert "Set up the portal" not in signed_in(cast.customer).get("/inbox/").text
    offer = actions.add_offer(actor=cast.operator, **SAMPLE_OFFER)
    unit = actions.add_unit(actor=cast.operator, offer=offer, name="first", host=closed_host())
    actions.change_ordering_settings(actor=cast.billing, payment_instructions="{only EUR} IBAN 0000")
    assert left() == ["inspection", "payment", "script"]
    issue_report(actor=cast.operator, inspection=open_draft(actor=cast.operator, unit=unit))
    assert left() == ["payment", "script"]
    if way == "btcpay":
        actions.connect_btcpay(actor=cast.billing, **btcpay.credentials)
    else:
        actions.change_ordering_settings(actor=cast.billing, payment_instructions=WAYS)
    assert (left(), api(cast.approver).get("/api/v1/first-steps/").json()["done"]) == (["script"], True)
    Rule.objects.create(**{"offer": offer} if way == "btcpay" else {"unit": unit}, script="any", set_by=cast.operator)
    assert left() == []


def test_a_body_that_a_released_program_sent_with_its_signal_is_still_passed_over(api, cast, order):
    call, form = f"/api/v1/orders/{order}/signal-payment/", {"content_type": "application/x-www-form-urlencoded"}
    assert api(cast.customer).post(call, "transaction=ab12", **form).status_code == 415
    assert api(cast.customer).post(call, "note=paid", **form).json()["payment"] == "signalled"
