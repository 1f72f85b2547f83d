"""A unit's servers: by the API, by pages and from a spreadsheet."""

import pytest
from django.urls import reverse

from common.errors import BadInput, Refused
from orders import actions
from orders.models import Unit
from tests.support.rentals import SAMPLE_OFFER


def uuid(number):
    return f"GPU-00000000-0000-4000-8000-{number:012}"


@pytest.fixture
def rack_offer(cast):
    return actions.add_offer(actor=cast.operator, **SAMPLE_OFFER | {"name": "Rack", "gpu_count": 4})


def layout(unit):
    return [(str(gpu.server), gpu.number, gpu.index, gpu.uuid) for gpu in unit.gpus.all()]


def test_a_lone_server_is_its_unit(cast, api, signed_in, unit, closed_host):
    host, operator = closed_host(), api(cast.operator)
    changed = operator.patch(reverse("api:unit", args=[unit.pk]), {"host": str(host.pk)}).json()
    [server] = operator.get(reverse("api:unit-servers", args=[unit.pk])).json()["results"]
    assert (changed["host"], server["host"], server["name"]) == (str(host.pk), str(host.pk), unit.name)
    assert [gpu["index"] for gpu in server["gpus"]] == [0, 1]
    assert 'id="servers"' not in signed_in(cast.operator).get(unit.get_absolute_url()).text


def test_a_unit_that_was_added_whole_is_divided_and_does_not_grow(cast, api, signed_in, rack_offer, closed_host):
    unit = actions.add_unit(actor=cast.operator, offer=rack_offer, name="r1", kind="rack")
    address, operator, host = reverse("api:unit-servers", args=[unit.pk]), api(cast.operator), closed_host()
    first = {"name": "a", "host": str(host.pk), "gpus": [{"uuid": uuid(1)}, {"uuid": uuid(2)}]}
    assert operator.post(address, first).status_code == 201
    for second, code, names in (
        ({"name": "b", "gpus": [{"uuid": uuid(2).upper()}]}, "gpu_listed_twice", ["of a in r1", "in b"]),
        ({"name": "b", "host": str(host.pk)}, "host_listed_twice", ["of a", "b's"]),
        ({"name": "A"}, "server_name_taken", ["A"]),
    ):
        refusal = operator.post(address, second).json()
        assert (refusal["code"], all(name in refusal["detail"] for name in names)) == (code, True)
    page = signed_in(cast.operator)
    added = page.post(reverse("server-add", args=[unit.pk]), {"name": "b", "labels": "Fan: F1"}, follow=True)
    assert "b, no. 1" in added.text
    assert layout(unit) == [("a", 0, 0, uuid(1)), ("a", 1, 1, uuid(2)), ("b", 0, 2, ""), ("b", 1, 3, "")]
    assert [server.labels for server in unit.servers.all()] == [[], [{"part": "Fan", "serial": "F1"}]]

    with pytest.raises(BadInput, match="which server"):
        actions.add_gpu(actor=cast.operator, unit=unit, index=9)
    with pytest.raises(Refused, match="several servers"):
        actions.change_unit(actor=cast.operator, unit=unit, host=closed_host())
    a, b = unit.servers.all()
    assert actions.add_gpu(actor=cast.operator, unit=unit, index=9, server=a).number == 2
    assert [operator.delete(reverse("api:server", args=[one.pk])).status_code for one in (b, a)] == [204, 409]


def test_a_rack_is_added_in_one_call(cast, api, rack_offer):
    servers = [{"name": "a", "gpu_count": 3}, {"name": "b", "gpus": [{"index": 4, "uuid": uuid(1)}]}]
    body = {"name": "r1", "offer": str(rack_offer.pk), "kind": "rack", "servers": servers}
    assert api(cast.operator).post(reverse("api:units"), body).status_code == 201
    assert layout(Unit.objects.get())[2:] == [("a", 2, 2, ""), ("b", 4, 3, uuid(1))]


def test_rows_that_share_a_unit_are_its_servers(cast, rack_offer):
    source = "Unit,Offer,Server,Serial,Address,Login\nr1,Rack,a,007,192.0.2.1,ops\nR1,,b,008,192.0.2.2,ops\n"
    outcome = actions.import_fleet(actor=cast.operator, source=f"{source}lone,Rack,x,009,,\n")
    assert outcome.summary == "2 units with 8 GPUs, and 2 hosts"
    lone, rack = Unit.objects.order_by("name")
    assert (lone.serial, lone.servers.get().name, rack.kind) == ("009", "", "rack")
    assert [(one.name, one.serial, one.host.address, one.gpus.count()) for one in rack.servers.all()] == [
        ("a", "007", "192.0.2.1", 2),
        ("b", "008", "192.0.2.2", 2),
    ]
    mistyped = actions.preview_import(actor=cast.operator, source="unit,offer,server\nr3,Rak,a\nr3,Rack,b\n")
    assert [bool(row.errors) for row in mistyped.rows] == [True, False]
    twice = f"unit,offer,server,gpu_uuids\nr2,Rack,a,{uuid(1)}\nr2,Rack,b,{uuid(1)}\n"
    with pytest.raises(BadInput, match="already GPU 0 of a in r2, so it cannot also be in b"):
        actions.import_fleet(actor=cast.operator, source=twice)


def test_the_delivery_form_proposes_the_only_other_login_on_each_server(cast, signed_in, offer, order, closed_host):
    def login(address, name):
        return closed_host(name=f"{name} on {address}", address=address, login=name)

    addresses = ("127.0.0.1", "127.0.0.2")
    servers = [{"name": address, "host": login(address, "inspect"), "gpus": 1} for address in addresses]
    actions.add_unit(actor=cast.operator, offer=offer, name="r1", servers=servers)
    only, *_ = login(addresses[0], "team"), login(addresses[1], "team"), login(addresses[1], "other")
    form = signed_in(cast.operator).get(f"/orders/{order.code}/deliver/").context["form"]
    assert [form[name].value() for name in ("host_0", "host_1")] == [only.pk, None]
