"""Ports against the offer, and the all-reduce between servers. No real InfiniBand: sysfs and tools are written."""

import json
import threading
from contextlib import ExitStack
from dataclasses import replace

import pytest

from inspections import live, readers, tasks
from inspections.actions import drafts
from inspections.actions.live_runs import inspect_live
from inspections.verdicts import between_servers
from inspections.verdicts.between_servers import Ending, GroupTest
from orders.actions import add_offer, add_unit
from remote.local import LocalProbe
from remote.models import Job
from remote.probe.ports import read_ports
from remote.simulated import gpus
from tests.inspections.samples import GOOD_CONDITION
from tests.readers import samples as s
from tests.support.jobs import run_to_end
from tests.support.programs import free_port
from tests.support.rentals import SAMPLE_OFFER
from tests.support.ssh import OpenSsh

TERMS = replace(s.TERMS, network_ports=2, network_gbits=400)


def ibstat(*ports):
    return "".join(
        f"CA 'mlx5_{n}'\n\tCA type: MT4129\n\tNumber of ports: 1\n\tPort 1:\n\t\tState: {state}\n"
        f"\t\tPhysical state: LinkUp\n\t\tRate: {rate}\n\t\tBase lid: 7\n\t\tLink layer: InfiniBand\n"
        for n, (state, rate) in enumerate(ports)
    )


def write_bw(unit, size, average):
    header = f" #bytes     #iterations    BW peak[{unit}/sec]    BW average[{unit}/sec]   MsgRate[Mpps]"
    return f"{header}\n {size}      5000             0.00             {average} \t\t   0.70\n"


def sysfs(root, *ports):
    for number, (state, errors) in enumerate(ports):
        folder = root / f"sys/class/infiniband/mlx5_{number}/ports/1"
        (folder / "counters").mkdir(parents=True, exist_ok=True)
        for name, text in (("state", state), ("rate", "400 Gb/sec (4X NDR)"), ("counters/symbol_error", errors)):
            (folder / name).write_text(f"{text}\n")
    return json.dumps({"format": "rackproof-ports", "ports": read_ports(root)})


UP = ("Active", 400)


@pytest.mark.parametrize(
    "texts, verdict, words",
    [
        ([ibstat(UP, UP, ("Down", 10))], "passed", "2 ports active"),
        ([ibstat(UP, ("Initializing", 400))], "failed", "mlx5_1/1 is not active"),
        ([ibstat(UP, ("Active", 200))], "failed", "mlx5_1/1 runs at 200 Gb/s"),
        ([ibstat(UP, UP), ibstat(UP, ("Down", 10))], "failed", "mlx5_1/1 is not active"),
        ([ibstat(UP)], "not_checked", "shows 1 of the offer's 2"),
        ([ibstat(UP, UP).rpartition("0\n\t\tBase")[0]], "not_checked", "shows 1 of the offer's 2"),
        ([], "not_checked", "shows 0 of the offer's 2"),
        ([ibstat(UP, UP), write_bw("Gb", 65536, "388.10")], "passed", "388.1 Gb/s"),
        ([ibstat(UP, UP), write_bw("MB", 65536, "11500.00")], "needs_review", "96.47 Gb/s"),
        (
            [ibstat(UP, UP), f"RDMA_Write Bidirectional BW Test\n{write_bw('Gb', 65536, '260.00')}"],
            "needs_review",
            "130 Gb/s",
        ),
        ([ibstat(UP, UP), write_bw("Gb", 2, "0.15")], "passed", "did not measure the link"),
    ],
)
def test_ports_are_held_to_the_offer(texts, verdict, words):
    result = s.inspect(*texts, terms=TERMS)
    assert (result.verdict, words in json.dumps(result.as_json())) == (verdict, True)


def test_only_errors_that_rise_count_and_sysfs_lists_every_port(tmp_path):
    up = "4: ACTIVE"
    before, after = sysfs(tmp_path, (up, 9), (up, 0)), sysfs(tmp_path, (up, 9), (up, 3))
    assert s.inspect(before, before + " ", terms=TERMS).verdict == "passed"
    assert s.inspect(before, after, terms=TERMS).summary == "mlx5_1/1 counted 3 more symbol_error."
    assert s.inspect(sysfs(tmp_path / "none"), terms=TERMS).verdict == "failed"
    assert s.inspect(sysfs(tmp_path, ("1: DOWN", 9), (up, 0))).verdict == "passed"  # the offer states none


@pytest.mark.parametrize("count", [3, 4, 5, 16])
@pytest.mark.parametrize("ending, verdict", [(Ending(wrong=1, gbs=90), "failed"), (Ending(gbs=20), "needs_review")])
def test_pairs_name_the_one_server_at_fault(count, ending, verdict):
    servers = [f"n{number}" for number in range(count)]
    rounds = between_servers.pairings(servers)
    assert all(len({name for pair in pairs for name in pair}) == 2 * len(pairs) for pairs in rounds)
    for bad in servers:
        groups = [tuple(servers), *(pair for pairs in rounds for pair in pairs)]
        tests = [GroupTest(group, (ending if bad in group else Ending(gbs=90),) * len(group)) for group in groups]
        found = between_servers.judge(TERMS, servers, tests)
        assert [(server, finding.verdict) for server, finding in found] == [("", verdict), (bad, verdict)]


def test_an_all_reduce_that_a_server_did_not_finish_is_no_pass():
    for test in (GroupTest(("a", "b", "c"), (Ending(gbs=90),) * 2), GroupTest(("a", "b"), (Ending(gbs=90),) * 2)):
        [(_, finding)] = between_servers.judge(TERMS, ["a", "b", "c"], [test])
        assert (finding.verdict, finding.required) == ("not_checked", True)


def test_two_servers_add_up_over_tcp_on_a_real_pytorch(pytorch, tmp_path):
    among, outcomes = {"address": "127.0.0.1", "port": free_port(), "ranks": 2, "wait": 100}, {}

    def take_part(rank):
        options = live.Options(
            vendor="cpu", count=1, burn_seconds=0, python=str(pytorch), among=among | {"first_rank": rank}
        )
        with LocalProbe(tmp_path / str(rank), f"job-{rank}") as probe:
            step = live.request(live.BETWEEN, options)
            outcomes[rank] = live.collect(step, probe.run(step))

    threads = [threading.Thread(target=take_part, args=[rank]) for rank in (0, 1)]
    for action in ("start", "join"):
        for thread in threads:
            getattr(thread, action)()
    endings = [between_servers.ending_of(readers.read(outcomes[rank].evidence[0].data)[0]) for rank in (0, 1)]
    assert [(each.wrong, each.error, each.gbs > 0) for each in endings] == [(0, "", True)] * 2


def test_a_live_inspection_finds_the_server_that_spoils_the_sums(cast, system_programs, tmp_path_factory, issue):
    with ExitStack() as stack:
        servers = []
        for name in "abc":
            server = stack.enter_context(OpenSsh(tmp_path_factory.mktemp("sshd")))
            machine = replace(gpus.sound(name, 2), network_errors=int(name == "b"))
            server.set_environment(gpus.install(tmp_path_factory.mktemp("tools"), machine))
            servers.append({"name": name, "host": server.add_host(cast.operator, name=name)})
        offer = add_offer(actor=cast.operator, **SAMPLE_OFFER | {"gpu_count": 6})
        unit = add_unit(actor=cast.operator, offer=offer, name="r1", servers=servers)
        draft = inspect_live(actor=cast.operator, unit=unit, burn_seconds=1).inspection
        waves = []
        while jobs := list(Job.objects.active()):
            waves.append([run_to_end(job.pk).state for job in jobs])
            tasks.test_between_servers()
    assert waves == [["finished"] * count for count in (3, 3, 2, 2, 2)]
    content = issue(drafts.edit_draft(actor=cast.operator, inspection=draft, condition=GOOD_CONDITION)).document
    assert [server["verdict"] for server in content["servers"]] == ["passed", "failed", "passed"]
    assert "Pairs point to b." in content["summary"]
    assert {str(gpu.server) for gpu in unit.gpus.exclude(quarantined_at=None)} == {"b"}


def test_an_older_all_reduce_does_not_pass_for_one_that_could_not_run():
    sound, cut_off = (GroupTest(("a", "b"), (ending,) * 2) for ending in (Ending(gbs=90), Ending(error="No route.")))
    verdicts = [
        between_servers.judge(TERMS, "ab", tests)[0][1].verdict for tests in ([sound, cut_off], [cut_off, sound])
    ]
    assert verdicts == ["not_checked", "passed"]
