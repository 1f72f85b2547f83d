"""The demo's rack: one of its servers failed an earlier inspection, and was repaired."""

from accounts.models import User
from inspections.actions.drafts import edit_draft, import_evidence, open_draft, open_draft_of
from inspections.actions.issuing import issue_report
from orders.actions import release_from_quarantine
from orders.models import Unit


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
