"""A workload on two hosts, each in a network namespace, while a cable is pulled or the worker dies."""

import pytest

from tests.faults.network import Network
from tests.faults.provider import until
from tests.faults.rack import WORKLOAD, Rack
from tests.support.programs import free_port, wait_for

ADD_TWICE = """
import os, time, torch, torch.distributed as d
d.init_process_group("gloo")
total = torch.tensor([d.get_rank() + 1.0])
d.all_reduce(total)
print("halfway", flush=True)
while os.path.exists("hold"):
    time.sleep(0.1)
d.all_reduce(total)
open(os.environ["RACKPROOF_OUTPUT"] + "/sum.json", "w").write('{"sum": %d}' % total.item())
d.destroy_process_group()
"""


@pytest.fixture
def rack(provider, tmp_path):
    (workdir := tmp_path / "work").mkdir()
    (workdir / "hold").touch()
    with Network(tmp_path) as network:
        yield Rack(provider, network, workdir)
        (workdir / "hold").unlink(missing_ok=True)


def test_torchrun_on_gloo_outlasts_a_link_that_is_cut_in_mid_run(provider, rack, pytorch):
    (rack.workdir / "add.py").write_text(ADD_TWICE)
    rack.start(
        f"GLOO_SOCKET_IFNAME={rack.network.interface} {pytorch} -m torch.distributed.run "
        "--nnodes $RACKPROOF_HOST_COUNT --node-rank $RACKPROOF_HOST_RANK --master-addr $RACKPROOF_MAIN_ADDRESS "
        f"--master-port {free_port()} add.py"
    )
    until(lambda: len(rack.said()) == 2, "the first sum")
    logins = (rack.servers[1].folder / "sshd.log").read_text
    before, jobs = logins().count("Accepted publickey"), f"hosts/{rack.hosts[1]['id']}/jobs/"
    rack.network.cut(1)
    until(
        lambda: provider.operator.read(jobs)["results"][0]["trouble"] or logins().count("Accepted publickey") > before,
        "the portal to notice",
    )
    assert rack.customer.read(rack.run)["state"] == "running"
    (rack.workdir / "hold").unlink()
    rack.network.mend(1)
    rack.assert_whole()
    assert logins().count("Accepted publickey") > before


def test_each_server_starts_once_though_the_worker_dies_as_they_start_and_again_later(provider, rack):
    def kill():
        provider.worker.kill()
        provider.restart(provider.worker)

    rack.start(WORKLOAD)
    wait_for(rack.starts, "the first to start", 240)
    kill()
    until(lambda: len(rack.said()) == 2, "both to run")
    (rack.workdir / "hold").unlink()
    kill()
    rack.assert_whole()
