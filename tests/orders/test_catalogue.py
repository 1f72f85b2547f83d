import pytest
from django.utils.functional import Promise

from orders import actions
from orders.models import DURATIONS, Gpu, Offer, Order, Unit
from tests.support.rentals import SAMPLE_OFFER

FIRST, SECOND = (f"GPU-0000000{n}-aaaa-bbbb-cccc-0123456789ab" for n in (1, 2))


@pytest.mark.parametrize("who, status", [("operator", 201), ("billing", 201), ("approver", 403), ("admin", 403)])
def test_who_adds_offers(api, signed_in, cast, who, status):
    user = getattr(cast, who)
    assert api(user).post("/api/v1/offers/", SAMPLE_OFFER).status_code == status
    page = signed_in(user).post("/offers/add/", SAMPLE_OFFER | {"currency": "eur"})
    assert page.status_code == (302 if status == 201 else 403)
    assert sorted(Offer.objects.values_list("currency", flat=True)) == (["EUR", "USD"] if status == 201 else [])


@pytest.mark.parametrize(
    "change",
    [
        {"gpu_count": 0},
        {"links": 40_000},
        {"memory_mib": 80},
        {"price_3_days": -1},
        {"currency": "$"},
        {"vendor": "other"},
    ],
)
def test_an_offer_that_makes_no_sense_is_refused(api, cast, change):
    assert api(cast.operator).post("/api/v1/offers/", SAMPLE_OFFER | change).status_code == 400
    assert not Offer.objects.exists()


def test_an_offer_starts_from_a_known_model(signed_in, cast):
    form = signed_in(cast.operator).get("/offers/add/", {"model": "MI300X"}).context["form"]
    assert (form["vendor"].value(), form["links"].value()) == ("amd", 7)


@pytest.mark.parametrize("listed", [True, False])
def test_the_public_sees_listed_offers_and_no_units(client, signed_in, cast, offer, unit, listed):
    actions.change_offer(actor=cast.operator, offer=offer, listed=listed)
    page = client.get(offer.get_absolute_url())
    assert (offer.name in client.get("/offers/").text, page.status_code) == (listed, 200 if listed else 404)
    assert unit.get_absolute_url() not in page.text
    assert unit.get_absolute_url() in signed_in(cast.approver).get(offer.get_absolute_url()).text


def test_stock_needs_enough_free_gpus_in_one_unit(api, cast, offer, order):
    def in_stock():
        return api(cast.customer).get(f"/api/v1/offers/{offer.pk}/").json()["in_stock"]

    for name in "ab":
        actions.add_unit(actor=cast.operator, offer=offer, name=name, gpus=1)
    assert not in_stock()
    unit = actions.add_unit(actor=cast.operator, offer=offer, name="c", gpus=3)
    assert in_stock()
    actions.prepare(actor=cast.operator, order=order, gpus=unit.gpus.all()[:2])
    assert not in_stock()


@pytest.mark.parametrize(
    "who, reads, writes", [("operator", 200, True), ("billing", 200, False), ("admin", 403, False)]
)
def test_who_reads_and_changes_units(api, signed_in, cast, offer, unit, who, reads, writes):
    client, browser, gpu = api(getattr(cast, who)), signed_in(getattr(cast, who)), unit.gpus.first()
    one = f"/units/{unit.pk}/"
    assert {client.get(f"/api/v1{path}").status_code for path in ("/units/", one, f"{one}history/")} == {reads}
    assert {browser.get(path).status_code for path in ("/units/", one)} == {reads}
    forms = ("/units/add/", f"{one}edit/", f"{one}gpus/add/", f"/gpus/{gpu.pk}/edit/")
    assert {browser.get(path).status_code for path in forms} == {200 if writes else 403}
    statuses = [
        client.post("/api/v1/units/", {"name": "new", "offer": offer.pk, "gpus": [{"uuid": FIRST}]}).status_code,
        client.patch(f"/api/v1{one}", {"serial": "S1"}).status_code,
        client.post(f"/api/v1{one}gpus/", {"index": 2}).status_code,
        client.patch(f"/api/v1/gpus/{gpu.pk}/", {"uuid": SECOND}).status_code,
        client.delete(f"/api/v1/gpus/{gpu.pk}/").status_code,
    ]
    assert statuses == ([201, 200, 201, 200, 204] if writes else [403] * 5)


@pytest.mark.parametrize(
    "typed, uuids",
    [
        ("", ["", ""]),
        ("3", ["", "", ""]),
        (f"\ufeff{FIRST}\t165\r\n\r\n{SECOND}, 166\r\n", [FIRST, SECOND]),
        (
            f"GPU 0: NVIDIA H100 (UUID: {FIRST})\n  MIG 1g.10gb Device 0\nGPU 1: NVIDIA H100 (UUID: {SECOND})",
            [FIRST, SECOND],
        ),
        (f"{FIRST}\n{FIRST.upper()}", []),
        (f"{FIRST}\nsecond card", []),
        ("0", []),
    ],
)
def test_a_units_gpus_as_people_paste_them(signed_in, cast, offer, typed, uuids):
    signed_in(cast.operator).post("/units/add/", {"name": "new", "offer": offer.pk, "kind": "node", "gpus": typed})
    assert list(Gpu.objects.values_list("uuid", flat=True)) == uuids
    assert Unit.objects.exists() == bool(uuids)


def test_what_is_rented_cannot_be_rewritten(api, cast, delivered, unit):
    client, gpu = api(cast.operator), f"/api/v1/gpus/{unit.gpus.first().pk}/"
    move = {"offer": actions.add_offer(actor=cast.operator, **SAMPLE_OFFER).pk}
    assert client.patch(gpu, {"uuid": FIRST}).json()["code"] == "gpu_rented"
    assert client.patch(f"/api/v1/units/{unit.pk}/", move).json()["code"] == "unit_rented"
    actions.end_rental(actor=cast.operator, order=delivered)
    assert client.patch(gpu, {"uuid": FIRST}).status_code == 200
    assert client.patch(f"/api/v1/units/{unit.pk}/", move).status_code == 200
    assert client.delete(gpu).json()["code"] == "gpu_has_history"


def test_names_and_numbers_are_used_once(api, cast, offer, unit):
    client = api(cast.operator)
    assert client.post("/api/v1/units/", {"name": unit.name, "offer": offer.pk}).json()["code"] == "unit_name_taken"
    assert client.post(f"/api/v1/units/{unit.pk}/gpus/", {"index": 0}).json()["code"] == "gpu_listed_twice"
    assert client.post("/api/v1/units/", {"name": "new", "offer": "nonsense"}).status_code == 400


def test_the_choices_that_pages_show_are_marked_for_translation():
    choices = [*DURATIONS, *Order.Payment.choices, *Order.Provisioning.choices, *Gpu.State.choices, *Unit.Kind.choices]
    assert [value for value, label in choices if not isinstance(label, Promise)] == []
