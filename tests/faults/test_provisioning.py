"""`kill -9` of the worker at each stage of a rental that runs itself. Its leases run out as in production."""

import pytest

from remote.simulated import gpus
from tests.faults.provider import until
from tests.support.machines import Machine, Person
from tests.support.rentals import SAMPLE_OFFER

GATE = '[ -z "$RACKPROOF_RUN_ID" ] || until [ -e "/opt/go-$RACKPROOF_RUN_ID" ] || [ -e /opt/go ]; do sleep 0.1; done'


@pytest.mark.timeout(900)
def test_nothing_is_delivered_twice_wiped_early_or_left_rented_to_nobody(own_provider, tmp_path):
    provider = own_provider
    operator, customer, person = provider.api("operator"), provider.api("customer"), Person(tmp_path, "laptop")

    def login():
        return next(iter(operator.read(f"logins/?order={reference}")["results"]), {"state": "", "jobs": []})

    def kill_in(stage):
        """While the step is on the host, which holds it back until the worker is dead."""
        query = f"""SELECT CAST(job_id AS text) FROM provisioning_loginjob JOIN remote_job ON remote_job.id = job_id
            WHERE stage = '{stage}' AND state = 'running'"""
        [(job,)] = until(lambda: provider.sql(query), f"the {stage} job")
        provider.worker.kill()
        killed_in.append(login()["state"])
        (machine.folder / "opt" / f"go-{job}").touch()
        provider.restart(provider.worker)

    with Machine(tmp_path / "machine", gpus.sound("killed-1", 2)) as machine:
        machine.as_root(f"echo '{GATE}' >/etc/profile.d/gate.sh")
        offer, _ = machine.put_on_offer(operator, SAMPLE_OFFER | {"name": "Runs itself"})
        team = customer.read("teams/")["results"][0]["id"]
        reference = customer.write("orders/", team=team, offer=offer, days=3, preset="ubuntu")["reference"]
        order, killed_in = f"orders/{reference}/", []
        customer.write(f"{order}ssh-keys/", keys=person.public_key)
        operator.write(f"{order}confirm-payment/", 200)
        kill_in("prepare")
        kill_in("check")
        where = until(lambda: customer.read(order)["connection"], "the delivery")
        assert person.ssh(where, "echo kept >notes").returncode == 0
        provider.worker.kill()
        provider.restart(provider.worker)
        assert person.ssh(where, "cat notes").stdout == "kept\n"

        operator.write(f"{order}end/", 200, reason="Enough.")
        kill_in("revoke")
        kill_in("wipe")
        (machine.folder / "opt" / "go").touch()
        until(lambda: login()["state"] == "closed", "the wipe")
        assert not person.gets_in(where) and machine.as_root("ls /home") == "provider\n"
        assert killed_in == ["preparing", "checking", "revoking", "wiping"]
        jobs = [(job["stage"], job["outcome"]) for job in login()["jobs"]]
        assert jobs == [(stage, "passed") for stage in ("prepare", "check", "revoke", "wipe")]
        history = [entry["action"] for entry in customer.read(f"{order}history/")["results"]]
        assert history.count("order.delivered") == 1
        until(lambda: not provider.count("remote_job WHERE state IN ('queued', 'running')"), "the inspection")
