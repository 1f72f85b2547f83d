from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from orders import actions
from orders.models import Reclaim
from remote.simulated.gpus import sound
from tests.support.qualifying import Rental, checks_of
from tests.support.rentals import SAMPLE_OFFER, issue, reclaim_all
from tests.support.ssh import OpenSsh


@pytest.fixture
def reclaim(cast, delivered):
    actions.end_rental(actor=cast.operator, order=delivered)
    return Reclaim.objects.get()


@pytest.fixture
def wiped(call, reclaim):
    call(f"reclaims/{reclaim.pk}/revoke-access")
    assert call(f"reclaims/{reclaim.pk}/record-wipe", note="Reinstalled.")["step"] == "inspect"
    return reclaim


def ids(unit):
    return [gpu.pk for gpu in unit.gpus.all()]


def test_a_gpu_needs_all_three_steps_and_a_login_the_first_two(call, place, cast, reclaim, unit, closed_host):
    path, rival = f"reclaims/{reclaim.pk}", f"orders/{place().code}"
    spare = actions.add_unit(actor=cast.operator, offer=unit.offer, name="spare")
    same_login = closed_host(port=reclaim.delivery.host.port)
    issue(cast.operator, unit)
    assert call(f"{path}/record-wipe", note="Done.")["code"] == "access_not_revoked"
    assert call(f"{path}/revoke-access", "billing")["http"] == 403
    for step in ("revoke-access", "record-wipe"):
        assert call(f"{rival}/deliver", host=closed_host().pk, gpus=ids(unit))["code"] == "gpu_reclaiming"
        assert call(f"{rival}/deliver", host=same_login.pk, gpus=ids(spare))["code"] == "host_not_reclaimed"
        assert call(f"{path}/{step}", note="Done.")["http"] == 201
    assert call(f"{rival}/deliver", host=same_login.pk, gpus=ids(unit))["http"] == 201


@pytest.mark.parametrize(
    "fault, before, after",
    [
        ("none", "available available", "available available"),
        ("old evidence", "reclaiming reclaiming", "reclaiming reclaiming"),
        ("no evidence", "reclaiming reclaiming", "reclaiming reclaiming"),
        ("no cards", "reclaiming reclaiming", "reclaiming reclaiming"),
        ("no burn", "reclaiming reclaiming", "available available"),
        ("no uuids", "reclaiming reclaiming", "available available"),
        ("simulated", "reclaiming reclaiming", "available available"),
        ("the unit failed", "reclaiming reclaiming", "available available"),
        ("one failed", "reclaiming quarantined", "available quarantined"),
    ],
)
def test_what_a_report_frees_and_what_staff_can_then_clear(
    call, states, signed_in, cast, wiped, unit, fault, before, after
):
    changes = {
        "old evidence": {"gathered_at": timezone.now() - timedelta(hours=1)},
        "no evidence": {"gathered_at": None},
        "no cards": {"inspected": []},
        "no burn": {"verdicts": {0: "not_checked", 1: "not_checked"}},
        "no uuids": {"inspected": [actions.InspectedGpu(index=index, verdict="passed") for index in (0, 1)]},
        "simulated": {"simulated": True},
        "the unit failed": {"verdict": "failed"},
        "one failed": {"verdicts": {1: "failed"}},
    }
    issue(cast.operator, unit, **changes.get(fault, {}))
    assert states(unit) == before.split()
    assert ("Needs a decision" in signed_in(cast.operator).get(wiped.get_absolute_url()).text) == (before != after)
    assert call(f"reclaims/{wiped.pk}/clear-gpus", reason=" ")["http"] == 400
    assert call(f"reclaims/{wiped.pk}/clear-gpus", reason="Known good.")["http"] == (201 if before != after else 409)
    assert states(unit) == after.split()


def test_a_release_from_quarantine_is_no_inspection(call, place, states, cast, wiped, unit):
    issue(cast.operator, unit, {0: "failed", 1: "failed"})
    assert call(f"orders/{place().code}/prepare", gpus=ids(unit))["code"] == "gpu_quarantined"
    assert call(f"units/{unit.pk}/release", reason="Reseated.")["gpu_states"]["reclaiming"] == 2
    assert call(f"reclaims/{wiped.pk}/clear-gpus", reason="Fine.", gpus=ids(unit))["code"] == "nothing_to_decide"
    assert Reclaim.objects.get().step == "inspect"
    issue(cast.operator, unit)
    assert (states(unit), Reclaim.objects.get().step) == (["available"] * 2, "")


@pytest.mark.parametrize("quarantine, state", [(True, "quarantined"), (False, "reclaiming")])
def test_a_replaced_hosts_gpus_do_not_go_back_into_stock(
    call, states, cast, delivered, unit, closed_host, quarantine, state
):
    spare = actions.add_unit(actor=cast.operator, offer=unit.offer, name="spare")
    body = {"host": closed_host().pk, "gpus": ids(spare), "reason": "Fan.", "quarantine": quarantine}
    assert call(f"orders/{delivered.code}/replace-host", **body)["http"] == 201
    assert (states(unit), states(spare)) == ([state] * 2, ["rented"] * 2)


@pytest.mark.parametrize("same_login", [True, False])
def test_a_renewal_keeps_its_gpus_and_every_login_is_still_revoked(
    place, states, cast, reclaim, unit, closed_host, same_login
):
    renewal, host = place("customer", continues=reclaim.order), reclaim.delivery.host if same_login else closed_host()
    actions.deliver(actor=cast.operator, order=renewal, host=host, gpus=unit.gpus.all())
    actions.end_rental(actor=cast.operator, order=renewal)
    last = Reclaim.objects.latest("created_at")
    actions.record_revocation(actor=cast.operator, reclaim=last)
    actions.record_wipe(actor=cast.operator, reclaim=last, note="Reinstalled.")
    issue(cast.operator, unit)
    assert states(unit) == ["available" if same_login else "reclaiming"] * 2
    reclaim_all(cast.operator)
    assert states(unit) == ["available"] * 2


def test_each_part_of_a_split_server_is_judged_on_its_own_gpus(
    api, cast, offer, place, openssh, simulated_gpus, tmp_path
):
    whole = sound("big", count=4)
    server_offer = actions.add_offer(actor=cast.operator, **SAMPLE_OFFER | {"name": "Whole", "gpu_count": 4})
    cards = [{"uuid": uuid} for uuid in whole.uuids]
    unit = actions.add_unit(actor=cast.operator, offer=server_offer, name="big", gpus=cards, smaller_offers=[offer])

    def show(server, first):
        gpus = tuple(replace(gpu, index=index) for index, gpu in enumerate(whole.gpus[first : first + 2]))
        server.set_environment(simulated_gpus(replace(whole, name=f"part-{first}", gpus=gpus, gpu_count=2)))

    with OpenSsh(tmp_path / "second") as second:
        for server, first in [(openssh, 0), (second, 2)]:
            order = place("customer")
            assert order.allocated_gpus() == list(unit.gpus.all()[first : first + 2])
            actions.deliver(actor=cast.operator, order=order, host=server.add_host(cast.operator))
            show(server, first)
            rental = Rental(order, server, api, cast)
            run = rental.run()
            assert (run["verdict"], checks_of(run)["scope-allocated"]["verdict"]) == ("passed", "passed")
        assert not place(offer=server_offer).allocated_gpus()
        show(second, 0)  # the neighbour's cards
        assert checks_of(rental.run())["scope-allocated"]["verdict"] == "failed"
