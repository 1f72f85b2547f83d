"""Survey many hosts, beside Ansible and pyinfra."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench import peers
from bench.figures import Figure, Times, confirm, interleaved, ratio
from bench.lab import Lab
from bench.processes import cpu_seconds

Side = Callable[[], tuple[float, float]]


def survey(lab: Lab) -> tuple[float, float]:
    """Wall seconds, and the CPU seconds of the web process, the worker and PostgreSQL."""
    site = lab.site
    rentals = site.rentals(lab.sizes.hosts)
    controller = (site.portal.web.process.pid, site.portal.worker.process.pid, lab.postgres.process.pid)
    cpu, started = cpu_seconds(*controller), time.perf_counter()
    with ThreadPoolExecutor(8) as pool:
        jobs = list(pool.map(lambda rental: site.customer.write(f"{rental.environment}surveys/")["id"], rentals))
    site.wait_for_end(jobs, pause=0.05)
    spent = time.perf_counter() - started, cpu_seconds(*controller) - cpu
    for job in jobs:
        site.confirm_passed(job, "scope")
        facts = site.one("SELECT facts FROM acceptance_judgedstep WHERE job_id = %s AND name = 'inventory'", job)
        confirm("asyncssh" in (facts or {}).get("packages", ()), "A survey did not list the host's packages.")
        confirm(site.one("SELECT draft FROM acceptance_survey WHERE id = %s", job), "A survey gave no draft.")
    return spent


def _compare(lab: Lab, others: dict[str, Side]) -> Times:
    cpu: Times = {}

    def timed(name: str, side: Side) -> float:
        wall, spent = side()
        cpu.setdefault(f"{name}_controller_cpu_s", []).append(spent)
        return wall

    if "surveyed" not in lab.kept:
        lab.kept["surveyed"] = survey(lab)  # sends the probe, which a host then keeps
    sides: dict[str, Side] = {"rackproof": partial(survey, lab), **others}
    turns = {f"{name}_s": partial(timed, name, side) for name, side in sides.items()}
    return interleaved(turns, lab.sizes.rounds) | cpu


def beside_ansible(lab: Lab) -> Figure:
    peers.require_peers()
    hosts = lab.hosts.first(lab.sizes.hosts)
    peers.ansible(lab, hosts[:1], "raw")
    raw = _compare(lab, {f"ansible_{name}": partial(peers.ansible, lab, hosts, name) for name in ("command", "raw")})
    details = {
        "hosts": len(hosts),
        "raw_module_over_rackproof": ratio(raw["ansible_raw_s"], raw["rackproof_s"]),
        "controller_cpu_over_rackproof": ratio(
            raw["ansible_command_controller_cpu_s"], raw["rackproof_controller_cpu_s"]
        ),
    }
    return Figure(ratio(raw["ansible_command_s"], raw["rackproof_s"]), raw, details)


def beside_pyinfra(lab: Lab) -> Figure:
    peers.require_peers()
    hosts = lab.hosts.first(lab.sizes.hosts)
    peers.pyinfra(lab, hosts[:1])
    raw = _compare(lab, {"pyinfra": partial(peers.pyinfra, lab, hosts)})
    return Figure(ratio(raw["pyinfra_s"], raw["rackproof_s"]), raw, {"hosts": len(hosts)})
