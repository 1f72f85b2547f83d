"""Hosts and their jobs."""

import re

from remote.enrolment.actions import report_machine, start_enrolment
from remote.models import Host, Tunnel
from tests.support.programs import free_port

STAFF = """
hosts host-new host host-edit host-test-connection host-forget-jobs host-accept-key host-job-abandon

api:hosts api:host api:host-test-connection api:host-forget-jobs api:host-accept-key api:host-jobs
api:host-job-abandon

host-retire host-bring-back host-tunnel hosts-enrol host-enrolment-new host-enrolment-revoke

api:host-retire api:host-bring-back api:host-tunnel api:host-enrolments api:host-enrolment-revoke api:enrolled-hosts
api:enrolled-host api:enrolled-host-confirm
"""

SHARED = "host-enrolment-script api:host-enrolment-report"


def values(rental, world):
    host = Host.objects.get(pk=world["hosts/pk"])
    Tunnel.objects.create(host=host, login="tunnel", public=False, public_key=host.public_key)
    enrolment, command = start_enrolment(actor=rental.cast.operator)
    reported = {"name": "new", "address": "127.0.0.1", "port": free_port(), "login": "new", "host_key": host.host_key}
    machine = report_machine(token=re.search(r"rpe_\w+", command)[0], called_from="127.0.0.1", **reported)
    return {"enrolment_id": enrolment.pk, "machine_id": machine.pk}
