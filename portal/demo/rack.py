"""The demo's rack: one of its servers failed an earlier inspection, and was repaired."""

from django.db import transaction

from accounts.models import User
from inspections.actions.drafts import edit_draft, import_evidence, open_draft, open_draft_of
from inspections.actions.issuing import issue_report
from orders.actions import confirm_payment, deliver, place_order, release_from_quarantine
from orders.models import Order, Unit
from portal.demo.fleet import Fleet
from portal.demo.people import People, team_of


def fail_one_server(operator: User, rack: Unit) -> None:
    """Carries on from wherever an earlier start stopped."""
    if not rack.reports.exists():
        draft = open_draft_of(rack) or open_draft(actor=operator, unit=rack)
        server = rack.servers.all()[1]
        listed = [f"GPU {gpu.number}: NVIDIA H100 80GB HBM3 (UUID: {gpu.uuid})" for gpu in server.gpus.all()]
        lost = f"NVRM: GPU at PCI:0000:25:00: {server.gpus.all()[1].uuid}"
        xid = "NVRM: Xid (PCI:0000:25:00): 79, GPU has fallen off the bus."
        paste = "\n".join([f"ops@{server}:~$ nvidia-smi -L", *listed, f"ops@{server}:~$ dmesg", lost, xid, ""])
        if not draft.evidence.exists():
            import_evidence(actor=operator, inspection=draft, files=[("A sample paste", paste.encode())])
        edit_draft(actor=operator, inspection=draft, power="on", notes="A GPU dropped out on arrival.")
        issue_report(actor=operator, inspection=draft)
    if rack.reports.count() == 1 and rack.gpus.exclude(quarantined_at=None).exists():
        release_from_quarantine(actor=operator, unit=rack, reason="Its baseboard was seated again (a sample).")


@transaction.atomic
def rented_rack(people: People, fleet: Fleet) -> Order:
    if order := Order.objects.filter(deliveries__host=fleet.rack_hosts[0]).order_by("created_at").first():
        return order
    rack, team = fleet.rack, team_of(people.customer)
    order = place_order(actor=people.customer, team=team, offer=rack.offer, days=30, preset="pytorch")
    confirm_payment(actor=people.operator, order=order)
    hosts = dict(zip(rack.servers.all(), fleet.rack_hosts, strict=True))
    deliver(actor=people.operator, order=order, hosts=hosts, gpus=rack.gpus.all())
    return order
