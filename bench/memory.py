"""Peak resident memory of the probe and of the embedded portal."""

import httpx

from bench.example import copy_example
from bench.figures import Figure, confirm
from bench.lab import Lab
from bench.processes import peak_megabytes, working_in
from bench.site import manifest, until


def probe(lab: Lab) -> Figure:
    """The peaks of all its processes that live at one moment, added up, so that shared pages count in each."""
    site, workdir = lab.site, lab.small_files(lab.sizes.most_files)
    [rental] = site.rentals(1)
    others = set(working_in(rental.host.home))
    run = site.start_run(
        site.add_manifest(rental, manifest(workdir, loading={"inputs": "inputs/*"})), steps=["execution"]
    )
    peaks: list[float] = []
    in_task = False

    def look() -> bool:
        nonlocal peaks, in_task
        task = working_in(workdir)
        now = [peak_megabytes(pid) for pid in {*working_in(rental.host.home), *task} - others]
        peaks, in_task = max(peaks, now, key=sum), in_task or bool(task)
        return bool(site.one("SELECT ended_at FROM remote_job WHERE id = %s", run))

    until(look, "the run to end", 300, pause=0.002)
    site.confirm_passed(run, "loading")
    site.confirm_passed(run, "execution")
    confirm(in_task, "The process that hashes was never seen.")
    return Figure(sum(peaks), {"each_process_mb": [peak for peak in peaks if peak]}, {"files": lab.sizes.most_files})


def embedded_portal(lab: Lab) -> Figure:
    """After runs of the example, the pages that show them, and an acceptance record as a PDF."""
    with lab.new_site(embedded=True) as site:
        [rental], customer, pid = site.rentals(1), site.customer, site.portal.web.process.pid
        started = peak_megabytes(pid)
        version = site.add_manifest(rental, copy_example(lab)[1])
        [headers] = site.inside("sign_in", emails=["customer@example.com"])
        for _ in range(lab.sizes.rounds):
            run = f"runs/{site.start_run(version)}/"
            confirm(customer.ended(run)["verdict"] == "passed", "The example did not pass.")
        customer.write(f"{run}accept/", reason="All 100 results are there.")
        for path in ("orders/", f"orders/{rental.reference}/", "inbox/", run, f"api/v1/{run}record/pdf/"):
            answer = httpx.get(f"{site.portal.url}/{path}", headers=headers, timeout=60, trust_env=False)
            confirm(answer.status_code == 200, f"{path} answered {answer.status_code}.")
        peak = peak_megabytes(pid)
    confirm(peak, "The portal had ended.")
    return Figure(peak, {"started_mb": [started], "peak_mb": [peak]})


def portal_over_most_files(lab: Lab) -> Figure:
    """A run that is accepted and adopted, and a second that is compared with it. Each input gives one result."""
    count = lab.sizes.most_files
    criteria = [
        {"name": "Each", "identifiers": {"files": "*/*.bin", "expect": "inputs"}},
        {"name": "Same", "identical": {"files": "*/*.bin"}},
    ]
    source = manifest(
        lab.small_files(count),
        'cp -rl inputs/. "$RACKPROOF_OUTPUT"',
        loading={"inputs": "inputs/*/*"},
        result=criteria,
        export={"run": "true", "retrieve": 'cp -r inputs/. "$RACKPROOF_RETRIEVE"'},
        rollback={"resume": "true"},
    )
    with lab.new_site(embedded=True) as site:
        [rental], customer, pid = site.rentals(1), site.customer, site.portal.web.process.pid
        version, peaks = site.add_manifest(rental, source), {"started_mb": [peak_megabytes(pid)]}

        def run_once(name: str, verdict: str) -> str:
            run = f"runs/{site.start_run(version)}/"
            until(lambda: customer.read(run)["ended_at"], "the run to end", 900, pause=0.5)
            confirm(customer.read(run)["verdict"] == verdict, f"The run did not end {verdict}: {customer.read(run)}")
            peaks[name] = [peak_megabytes(pid)]
            return run

        first = run_once("first_run_mb", "needs_review")  # it has no reference to be identical with
        customer.write(f"{first}checks/result-same/review/", verdict="passed", reason="It is the first.")
        customer.write(f"{first}accept/", reason="All results are there.")
        site.portal.api("approver").write(f"{first}adopt/", reason="It is the first.", tasks=["all"])
        run_once("second_run_mb", "passed")
    confirm(peak := peaks["second_run_mb"][0], "The portal had ended.")
    return Figure(peak, peaks, {"files": count})
