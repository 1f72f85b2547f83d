"""An offer, a unit behind it, and an order, each made the way the product makes them."""

import pytest

from tests.support.programs import free_port

SAMPLE_OFFER = {
    "name": "H100 pair",
    "vendor": "nvidia",
    "gpu_model": "H100 SXM",
    "gpu_count": 2,
    "memory_mib": 81559,
    "links": 18,
    "price_3_days": 390,
    "price_7_days": 840,
    "price_30_days": 3200,
}


@pytest.fixture
def offer(cast):
    """Two H100 SXM."""
    from orders.actions import add_offer

    return add_offer(actor=cast.operator, **SAMPLE_OFFER)


@pytest.fixture
def unit(cast, offer):
    """As many GPUs as the offer has, with no UUIDs, and no host of its own."""
    from orders.actions import add_unit

    return add_unit(actor=cast.operator, offer=offer, name="server-01")


@pytest.fixture
def order(cast, offer):
    """Placed by `cast.customer`, for 7 days; unpaid and waiting."""
    from orders.actions import place_order

    return place_order(actor=cast.customer, team=cast.team, offer=offer, days=7, preset="ubuntu")


@pytest.fixture
def closed_host(db):
    """`closed_host(**fields)` is a Host with a pinned key, at a loopback port where nothing listens."""
    import asyncssh

    from remote.models import Host

    def make(**fields):
        key = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode().strip()
        usual = {"name": "closed", "address": "127.0.0.1", "port": free_port(), "login": "team", "host_key": key}
        return Host.objects.create(**usual | fields)

    return make


@pytest.fixture
def delivered(cast, order, unit, closed_host):
    """`order`, delivered with `unit`'s GPUs on a host that cannot be reached."""
    from orders.actions import deliver

    deliver(actor=cast.operator, order=order, host=closed_host(), gpus=unit.gpus.all()[: order.gpu_count])
    return order


def issue(operator, unit, verdicts=None, **changes):
    """Tell `orders` of a fresh report on the unit. `verdicts` names, by GPU number, those that did not pass."""
    from django.utils import timezone

    from common.verdicts import worst
    from orders.actions import InspectedGpu, take_report

    gpus = [
        InspectedGpu(
            index=gpu.index, uuid=gpu.uuid or f"GPU-{gpu.pk}", verdict=(verdicts or {}).get(gpu.index, "passed")
        )
        for gpu in unit.gpus.all()
    ]
    usual = {"inspected": gpus, "verdict": worst(gpu.verdict for gpu in gpus), "gathered_at": timezone.now()}
    take_report(actor=operator, unit=unit, reference="QR-SAMPLE", link="/reports/QR-SAMPLE/", **usual | changes)


def reclaim_all(operator):
    """Take every open reclaim through its three steps."""
    from orders.actions import record_revocation, record_wipe
    from orders.queues import open_reclaims

    for reclaim in open_reclaims():
        record_revocation(actor=operator, reclaim=reclaim)
        record_wipe(actor=operator, reclaim=reclaim, note="Made the home folder anew.")
        issue(operator, reclaim.unit)
