"""A host and the GPUs that are delivered with it are one machine."""

import pytest

from common.errors import Refused
from orders import actions


@pytest.fixture
def theirs(cast, unit, closed_host):
    """The inspection host of a unit other than `unit`."""
    return actions.add_unit(actor=cast.operator, offer=unit.offer, name="server-02", host=closed_host()).host


@pytest.mark.parametrize("verb", ["deliver", "replace-host"])
@pytest.mark.parametrize("entry", ["itself", "listed twice", "another login"])
def test_another_units_inspection_host_is_refused(call, cast, order, unit, theirs, closed_host, verb, entry):
    if verb == "replace-host":
        actions.deliver(actor=cast.operator, order=order, host=closed_host(), gpus=unit.gpus.all())
    login = "other" if entry == "another login" else theirs.login
    host = theirs if entry == "itself" else closed_host(port=theirs.port, login=login)
    gpus = [gpu.pk for gpu in unit.gpus.all()]
    answer = call(f"orders/{order.code}/{verb}", host=host.pk, gpus=gpus, reason="Fan.")
    assert (answer["http"], answer.get("code")) == (409, "host_of_another_unit")
    gpus = [gpu.pk for gpu in theirs.servers.get().unit.gpus.all()]
    assert call(f"orders/{order.code}/{verb}", host=host.pk, gpus=gpus, reason="Fan.")["http"] == 201


def test_a_gateway_may_lead_to_several_units(call, cast, order, unit, theirs, closed_host):
    actions.change_unit(actor=cast.operator, unit=unit, host=closed_host(port=theirs.port, login="one"))
    path, gpus = f"orders/{order.code}/deliver", [gpu.pk for gpu in unit.gpus.all()]
    assert call(path, host=theirs.pk, gpus=gpus)["code"] == "host_of_another_unit"
    assert call(path, host=closed_host(port=theirs.port, login="guest").pk, gpus=gpus)["http"] == 201


def test_a_rented_host_cannot_become_another_units_inspection_host(cast, delivered, unit, theirs):
    host = delivered.live_delivery().host
    with pytest.raises(Refused, match="server-01"):
        actions.change_unit(actor=cast.operator, unit=theirs.servers.get().unit, host=host)
    with pytest.raises(Refused, match="server-01"):
        actions.add_unit(actor=cast.operator, offer=unit.offer, name="server-03", host=host)
    assert actions.change_unit(actor=cast.operator, unit=unit, host=host).host == host
