import time
from types import SimpleNamespace

import pytest

from inspections.actions import unattended
from inspections.actions.drafts import edit_draft, open_draft
from inspections.actions.issuing import issue_report
from inspections.models import Inspection
from notices.inbox import refreshing
from notices.models import Item
from orders import actions
from portal.demo.automatic import SCRIPT, variables_for
from provisioning import tasks
from provisioning.actions.scripts import save_script, set_rule
from provisioning.models import Login
from remote import connections, keys, ssh
from remote.actions import add_host
from remote.jobs import call_next
from remote.models import Job
from remote.simulated import gpus
from remote.simulated.server import SimulatedHosts
from remote.visits import visit
from tests.support.rentals import SAMPLE_OFFER


class Provider:
    """The portal's side, driven in this thread as its sweeps would drive it."""

    def __init__(self, cast, offer):
        self.cast, self.offer = cast, offer

    def add_server(self, server, machine):
        where = {"address": "127.0.0.1", "port": server.port, "login": server.login, "host_key": server.host_key}
        host = add_host(actor=self.cast.operator, name=machine.name, simulated=True, **where)
        server.authorize(host.public_key)
        return {"name": machine.name, "host": host, "gpus": [{"uuid": uuid} for uuid in machine.uuids]}

    def add_unit(self, server, machine):
        return actions.add_unit(actor=self.cast.operator, offer=self.offer, **self.add_server(server, machine))

    def look_at(self, unit):
        """What only a person can see, for later inspections to carry forward."""
        draft = open_draft(actor=self.cast.operator, unit=unit)
        condition = {part: {"state": "good", "note": ""} for part in Inspection.PARTS}
        labels = [{"part": "Chassis", "serial": "SAMPLE-1"}]
        edit_draft(actor=self.cast.operator, inspection=draft, condition=condition, serials=labels)
        issue_report(actor=self.cast.operator, inspection=draft)

    def rule(self, subject=None, **settings):
        usual = {"script": "sample", "prepare_once_paid": True, "burn_seconds": 1}
        return set_rule(actor=self.cast.operator, subject=subject or self.offer, **usual | settings)

    def script(self, **parts):
        return save_script(actor=self.cast.operator, name="sample", **SCRIPT | parts)

    def order(self, key="", *, paid=True, by=None, **fields):
        by = by or self.cast.customer
        team = by.memberships.get().team
        order = actions.place_order(
            actor=by, team=team, **{"offer": self.offer, "days": 3, "preset": "pytorch"} | fields
        )
        if key:
            actions.add_ssh_keys(actor=by, order=order, keys=key)
        return self.pay(order) if paid else order

    def pay(self, order):
        actions.confirm_payment(actor=self.cast.billing, order=order)
        return order

    def end(self, order):
        actions.end_rental(actor=self.cast.operator, order=order)

    def work(self, until=None):
        """Until the condition holds, or else until nothing is left to do."""
        deadline, idle = time.monotonic() + 120, 0
        while not (until() if until else idle > 1):
            assert time.monotonic() < deadline and idle < 20, list(Login.objects.values("state", "failure", "problem"))
            tasks.sweep_logins()
            tasks.sweep_keys()
            active = list(Job.objects.active())
            for job in active:
                call_next(job.host_id)
                visit(job.pk)
                if not Job.objects.active().filter(pk=job.pk).exists():
                    connections.drop(job.pk)
            for draft in [] if active else Inspection.objects.filter(unattended="running", report=None):
                unattended.conclude(draft)
            idle = 0 if active else idle + 1

    def delivered(self, order):
        self.work()
        order.refresh_from_db()
        assert order.provisioning == "delivered", list(order.logins.values("state", "failure", "problem"))
        host = order.live_delivery().host
        return {"login": host.login, "port": host.port}

    def inbox(self, audience="role:operations"):
        while refreshing.follow_changes():
            pass
        return {item.kind: item for item in Item.objects.filter(audience=audience)}


class Key:
    def __init__(self, name="laptop"):
        self.private, self.public = keys.new_key_pair(name)

    def opens(self, server):
        hop = ssh.Hop(address="127.0.0.1", port=server.port, login=server.login, host_key=server.host_key)
        return ssh.admits(ssh.Route(host=hop, python="python3", private_key=self.private))


@pytest.fixture
def new_key():
    return Key


@pytest.fixture
def provider(cast):
    return Provider(cast, actions.add_offer(actor=cast.operator, **SAMPLE_OFFER))


@pytest.fixture
def simulated(tmp_path):
    """`simulated(machine, user)` is a login on a simulated host."""
    with SimulatedHosts() as servers:
        yield lambda machine, user: servers.add(
            tmp_path / machine.name / user, environment=gpus.install(tmp_path / machine.name / f"{user}-tools", machine)
        )


@pytest.fixture
def node(provider, simulated):
    """`node(name)` is a unit whose own rule runs the demo's script. The tenant `sees` its GPUs, or others."""
    provider.script()

    def add(name="node-1", sees=None, **settings):
        machine = gpus.sound(name, 2)
        own, tenant = simulated(machine, "provider"), simulated(sees or machine, "tenant")
        unit = provider.add_unit(own, machine)
        provider.rule(unit, variables=variables_for(tenant), **settings)
        return SimpleNamespace(unit=unit, own=own, tenant=tenant, machine=machine)

    return add
