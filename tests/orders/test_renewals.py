"""A renewal for the same offer goes on with the same machine, keys and owners."""

import asyncssh
import pytest
from django.utils import timezone

from notices.inbox.refreshing import follow_changes
from notices.models import Item
from orders import actions
from orders.access import acceptance_owner, switch_owner
from orders.models import Allocation, Order, Reclaim
from orders.tasks import sweep_holds
from tests.support.rentals import SAMPLE_OFFER, reclaim_all


@pytest.fixture
def spare(cast, delivered):
    return actions.add_unit(actor=cast.operator, offer=delivered.offer, name="a-spare")


@pytest.fixture
def host(delivered):
    return delivered.live_delivery().host


def held(order):
    return {gpu.unit for gpu in order.allocated_gpus()}


def staff_work():
    follow_changes()
    return set(Item.objects.filter(audience="role:operations").values_list("kind", flat=True))


def add_key(cast, order):
    text = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode()
    return actions.add_ssh_keys(actor=cast.customer, order=order, keys=text)[0]


def fingerprints(order):
    return set(order.ssh_keys.values_list("fingerprint", flat=True))


@pytest.mark.parametrize("late", [False, True])
def test_a_paid_renewal_keeps_its_machine_and_nobody_is_told_to_wipe_it(
    call, place, signed_in, cast, delivered, host, unit, spare, late
):
    if late:
        actions.end_rental(actor=cast.operator, order=delivered)
        assert staff_work() == {"reclaim"}
    renewal = place("customer", continues=delivered)
    actions.confirm_payment(actor=cast.billing, order=renewal)
    if not late:
        assert (held(renewal), staff_work()) == (set(), set())
        actions.end_rental(actor=cast.operator, order=delivered)
    sweep_holds()
    assert (held(renewal), staff_work()) == ({unit}, {"delivery"})

    reclaim, pages = Reclaim.objects.get(), signed_in(cast.operator)
    for link in (reclaim.get_absolute_url(), unit.get_absolute_url(), delivered.get_absolute_url(), "/reclaims/"):
        page = pages.get(link).text
        assert "Do not wipe" in page
        assert "Revoke the customer" not in page
    assert call(f"reclaims/{reclaim.pk}/record-wipe", note="Wiped.")["code"] == "kept_for_renewal"
    form = pages.get(f"/orders/{renewal.code}/deliver/").context["form"]
    assert (form["unit"].value(), form["host"].value()) == (unit.pk, host.pk)
    assert call(f"orders/{renewal.code}/deliver", host=host.pk)["unit_name"] == unit.name
    assert (Reclaim.objects.get().continued_by, staff_work()) == (renewal, set())


@pytest.mark.parametrize("how", ["expires", "is cancelled", "is released", "is given another unit"])
def test_the_machine_is_reclaimed_once_its_renewal_lets_go(call, place, cast, delivered, unit, spare, how):
    renewal = place("customer", continues=delivered)
    actions.end_rental(actor=cast.operator, order=delivered)
    assert held(renewal) == {unit}
    assert "reclaim" not in staff_work()
    if how == "expires":
        Order.objects.update(hold_expires_at=timezone.now())
    elif how == "is given another unit":
        actions.prepare(actor=cast.operator, order=renewal, gpus=spare.gpus.all())
    else:
        call(f"orders/{renewal.code}/{'cancel' if how == 'is cancelled' else 'release-hold'}", reason="No money.")
    sweep_holds()
    assert "reclaim" in staff_work()
    reclaim_all(cast.operator)


def test_the_old_host_never_goes_with_another_units_gpus(call, place, cast, delivered, host, unit, spare):
    renewal = place("customer", continues=delivered)
    actions.end_rental(actor=cast.operator, order=delivered)
    others = [gpu.pk for gpu in spare.gpus.all()]
    assert call(f"orders/{renewal.code}/deliver", host=host.pk, gpus=others)["code"] == "host_of_another_unit"
    renewal.allocations.update(released_at=timezone.now())
    Allocation.objects.bulk_create(Allocation(order=renewal, gpu_id=pk) for pk in others)  # as release 1.0.0 held them
    assert call(f"orders/{renewal.code}/deliver", host=host.pk)["unit_name"] == unit.name


@pytest.mark.parametrize("why", ["quarantined", "rented since"])
def test_a_renewal_gets_other_gpus_when_its_own_cannot_be_had(place, cast, delivered, unit, spare, closed_host, why):
    actions.end_rental(actor=cast.operator, order=delivered)
    if why == "quarantined":
        actions.quarantine(actor=cast.operator, unit=unit, gpus=unit.gpus.all()[:1], reason="Fan.")
    else:
        reclaim_all(cast.operator)
        between = place()
        actions.deliver(actor=cast.operator, order=between, host=closed_host(), gpus=unit.gpus.all())
        actions.end_rental(actor=cast.operator, order=between)
    assert held(place("customer", continues=delivered)) == {spare}


def test_a_renewal_has_the_owners_and_keys_and_follows_their_changes(place, cast, delivered):
    actions.assign_owner(actor=cast.admin, order=delivered, role="switch", user=cast.admin)
    leaver, stays = add_key(cast, delivered), add_key(cast, delivered)
    renewal = place("colleague", continues=delivered)
    assert (acceptance_owner(renewal), switch_owner(renewal)) == (cast.customer, cast.admin)
    assert fingerprints(renewal) == {leaver.fingerprint, stays.fingerprint}

    actions.remove_ssh_key(actor=cast.customer, key=leaver)
    joiner = add_key(cast, delivered)
    assert fingerprints(renewal) == {stays.fingerprint, joiner.fingerprint}
    actions.assign_owner(actor=cast.admin, order=renewal, role="switch", user=cast.colleague)
    for role in ("acceptance", "switch"):
        actions.assign_owner(actor=cast.admin, order=delivered, role=role, user=cast.admin)
    actions.assign_owner(actor=cast.admin, order=delivered, role="switch", user=None)
    assert (acceptance_owner(renewal), switch_owner(renewal)) == (cast.admin, cast.colleague)


@pytest.mark.parametrize("change", ["", "another host", "revoked", "never installed", "key removed"])
def test_keys_are_installed_again_only_if_the_host_lacks_them(place, cast, delivered, host, closed_host, change):
    key = add_key(cast, delivered)
    if change != "never installed":
        actions.confirm_ssh_keys(actor=cast.operator, order=delivered, fingerprints=[key.fingerprint])
    renewal = place("customer", continues=delivered)
    actions.end_rental(actor=cast.operator, order=delivered)
    if change == "revoked":
        actions.record_revocation(actor=cast.operator, reclaim=Reclaim.objects.get())
    if change == "key removed":
        actions.remove_ssh_key(actor=cast.customer, key=renewal.ssh_keys.get())
    actions.deliver(actor=cast.operator, order=renewal, host=closed_host() if change == "another host" else host)
    assert renewal.keys_pending == bool(change)


def test_a_renewal_for_another_offer_keeps_only_the_teams_keys(place, cast, delivered):
    key = add_key(cast, delivered)
    other = actions.add_offer(actor=cast.operator, **SAMPLE_OFFER | {"name": "Other"})
    renewal = place("colleague", offer=other, continues=delivered)
    actions.end_rental(actor=cast.operator, order=delivered)
    assert (held(renewal), fingerprints(renewal), acceptance_owner(renewal)) == (
        set(),
        {key.fingerprint},
        cast.colleague,
    )
    assert "reclaim" in staff_work()
