"""Nobody buys at a price, or on terms, that they were not shown."""

import re

import pytest

from orders import actions
from orders.models import Extension, Order


def quotes(response):
    return re.search(r'name="quotes" value="([^"]*)"', response.text)[1]


@pytest.mark.parametrize("bought", ["order", "renewal", "extension"])
@pytest.mark.parametrize(
    "change, refused",
    [({"price_7_days": 999}, True), ({"currency": "EUR"}, True), ({"price_3_days": 1, "description": "New"}, False)],
)
def test_a_price_that_changed_is_shown_first(signed_in, cast, offer, delivered, bought, change, refused):
    pages = signed_in(cast.customer)
    link = f"/orders/{delivered.code}/{'renew' if bought == 'renewal' else 'extend'}/"
    shown_on, link = (offer.get_absolute_url(), f"/offers/{offer.pk}/order/") if bought == "order" else (link, link)
    form = {"days": 7, "preset": "ubuntu", "team": cast.team.pk, "offer": offer.pk}
    shown = quotes(pages.get(shown_on))
    offer = actions.change_offer(actor=cast.billing, offer=offer, **change)
    answer = pages.post(link, form | {"quotes": shown})
    if refused:
        assert f"It is now {offer.price_7_days:.2f} {offer.currency}" in answer.text
        assert (Order.objects.count(), Extension.objects.count()) == (1, 0)
        answer = pages.post(link, form | {"quotes": quotes(answer)})
    assert answer.status_code == 302
    assert (Extension if bought == "extension" else Order).objects.latest("created_at").price == offer.price_7_days


def test_hardware_that_changed_is_shown_first(signed_in, cast, offer):
    pages = signed_in(cast.customer)
    form = {"days": 7, "preset": "ubuntu", "team": cast.team.pk, "quotes": quotes(pages.get(offer.get_absolute_url()))}
    actions.change_offer(actor=cast.billing, offer=offer, gpu_count=1)
    assert "1 × H100 SXM" in pages.post(f"/offers/{offer.pk}/order/", form).text
    assert not Order.objects.exists()


@pytest.mark.parametrize("extension", [False, True])
@pytest.mark.parametrize(
    "expected, status",
    [({}, 201), ({"price": "840", "currency": "usd"}, 201), ({"price": "0"}, 409), ({"currency": "EUR"}, 409)],
)
def test_a_call_may_name_the_price_that_it_expects(call, offer, delivered, extension, expected, status):
    path = f"orders/{delivered.code}/extensions" if extension else "orders"
    answer = call(
        path,
        "customer",
        offer=offer.pk,
        days=7,
        preset="ubuntu",
        **{f"expected_{name}": value for name, value in expected.items()},
    )
    assert (answer["http"], answer.get("code")) == (status, "price_changed" if status == 409 else None)
