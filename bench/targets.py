"""Every measurement and its target, in the order in which they run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bench import (
    arrays,
    burn,
    crowd,
    example,
    hashing,
    ingest,
    lists,
    live,
    memory,
    provisioning,
    quiet_runs,
    racks,
    reuse,
    survey,
    tenfold,
)
from bench.figures import Figure
from bench.lab import Lab


@dataclass(frozen=True)
class Target:
    measure: Callable[[Lab], Figure]
    bound: float
    at_least: bool = False

    def __str__(self) -> str:
        return f"at {'least' if self.at_least else 'most'} {self.bound:g}"

    def holds(self, value: float) -> bool:
        return value >= self.bound if self.at_least else value <= self.bound


SPEED = {
    "survey_vs_ansible": Target(survey.beside_ansible, 10, at_least=True),
    "survey_vs_pyinfra": Target(survey.beside_pyinfra, 1, at_least=True),
    "run_vs_ssh": Target(example.beside_ssh, 2),
    "survey_vs_ansible_50ms": Target(lambda lab: survey.beside_ansible(lab.far), 10, at_least=True),
    "survey_vs_pyinfra_50ms": Target(lambda lab: survey.beside_pyinfra(lab.far), 1, at_least=True),
    "run_vs_ssh_50ms": Target(lambda lab: example.beside_ssh(lab.far), 0.5),
    "reused_setup_adds_s": Target(reuse.beside_no_setup, 1),
    "live_p95_ms": Target(live.to_watchers, 250),
    "ingest_vs_bulk_insert": Target(ingest.beside_bulk_insert, 0.3, at_least=True),
    "list_vs_bare_drf": Target(lists.beside_bare_drf, 3),
    "page_vs_bare_django": Target(partial(lists.beside_bare_page, report=racks.report_page), 5),
    "list_growth": Target(lists.growth, 1.2),
    "hash_vs_sha256sum": Target(hashing.beside_sha256sum, 1.5),
    "burn_vs_matmul": Target(burn.beside_matmul, 0.9, at_least=True),
    "arrays_vs_numpy": Target(arrays.beside_numpy, 1.5),
    "paid_to_login_s": Target(provisioning.one, 15),
}
SCALE = {
    "tenfold_files": Target(tenfold.files, 12),
    "tenfold_log_lines": Target(tenfold.log_lines, 12),
    "tenfold_imported_output": Target(tenfold.imported_output, 12),
    "tenfold_rows": Target(tenfold.rows, 12),
    "rack_vs_server": Target(racks.beside_one_server, 1.5),
    "rack_page_vs_server": Target(racks.page_beside_one_server, 10),
    "twenty_logins_vs_one": Target(provisioning.many_beside_one, 10),
    "arrays_peak_mb": Target(arrays.memory, 300),
    "probe_peak_mb": Target(memory.probe, 150),
    "embedded_portal_mb": Target(memory.embedded_portal, 250),
    "most_files_portal_mb": Target(memory.portal_over_most_files, 419),  # 400 MiB
    "crowd_unvisited_s": Target(crowd.longest_unvisited, 15),
    "crowd_new_run_s": Target(crowd.new_run_start, 2),
    "handshakes_per_visit": Target(quiet_runs.handshakes, 0.05),
    "quiet_runs_unvisited_s": Target(quiet_runs.longest_wait, 15),
    "quiet_runs_cores": Target(quiet_runs.cores, 1),
    "quiet_runs_worker_mb": Target(quiet_runs.memory, 250),
}
TARGETS = SPEED | SCALE
