"""Builds through the portal: the reference's folder, rebuilding it, drift in it, and removing old ones."""

import base64
import json
import shutil
from pathlib import Path

import pytest

from orders.actions import add_unit, deliver, end_rental, place_order, replace_host
from remote.actions import forget_jobs
from remote.models import Job
from tests.support.containers import SHELL_ONLY
from tests.support.jobs import run_to_end
from tests.support.qualifying import ALL_THREE, WORKLOAD, Rental, checks_of
from tests.support.ssh import OpenSsh

INSTALL = (
    "mkdir -p site/decoder.dist-info && printf 'Name: Decoder\\nVersion: 1.0\\n' > site/decoder.dist-info/METADATA"
)
SAME = {"name": "Same", "identical": {"files": "*.txt"}}


@pytest.fixture
def built(repository):
    """The sections of a manifest for a new commit."""

    def sections(note="first", **more):
        files = {"inputs/1": "1", "note": note, "pins.txt": "decoder==1.0\n"}
        usual = {"workdir": None, "setup": {"run": INSTALL}, "activate": "export PYTHONPATH=$PWD/site"}
        return {"source": repository.commit(files), "lock": "pins.txt", **usual, **more}

    return sections


def folder_of(run):
    return Path(checks_of(run)["access-workdir"]["observed"])


def remove_builds(rental):
    count = rental.post(f"orders/{rental.order.code}/remove-builds/", status=202)["builds"]
    run_to_end(Job.objects.active().get(kind="removal").pk)
    return count


def test_the_reference_has_a_folder_a_requirements_file_and_a_record_of_its_commit(rental, built, client, cast):
    sections = built()
    run = rental.adopt(rental.run(**sections))
    assert [step["name"] for step in run["steps"]][:3] == ["scope", "setup", "inventory"]
    path = Path(rental.get(f"orders/{rental.order.code}/tasks/nightly/")["path"])
    assert (path / "note").read_text() == "first"

    client.force_login(cast.customer)
    for address in (f"/api/v1/runs/{run['id']}/requirements/", f"/runs/{run['id']}/requirements/"):
        assert "\ndecoder==1.0\n" in client.get(address).getvalue().decode()
    record = json.loads(base64.b64decode(rental.get(f"runs/{run['id']}/record/")["payload"]))["predicate"]
    assert f"Commit {sections['source']['commit']}" in dict(record["summary"])["Built from"]
    assert {"setup-source", "setup-built", "inventory-lock"} <= {check["key"] for check in record["checks"]}

    def drift():
        return rental.finish("surveys", rental.post(f"runs/{run['id']}/check-drift/"))["differences"]

    assert drift() == []
    rental.post(f"{rental.environment}plan-retrieval/", folder="inputs")
    download = rental.finish("retrievals", rental.post(f"{rental.environment}start-download/"))
    assert "1 file" in next(one["observed"] for one in download["checks"] if one["key"] == "retrieval-listed")
    shutil.rmtree(path / "site")
    assert {"item": "decoder", "before": "1.0", "after": "absent"} in drift()
    mended = rental.finish("runs", rental.post(f"{rental.environment}rebuild/"))
    assert mended["verdict"] == "passed" and rental.reread(run)["stale"] == ""


@pytest.mark.parametrize("event", ["replaced", "renewed"])
def test_one_call_rebuilds_the_reference_on_a_bare_host(
    rental, built, cast, api, client, simulated_gpus, machine, tmp_path, event
):
    assert rental.post(f"{rental.environment}rebuild/", status=409)["code"] == "no_reference"
    first = rental.run(**built(result=[ALL_THREE, SAME]))
    rental.decide(first, "checks/result-same/review", verdict="passed")
    rental.adopt(first)
    rental.version(**built("a later draft"))
    order = rental.order

    with OpenSsh(tmp_path / "next") as server:
        server.set_environment(simulated_gpus(machine))
        host = server.add_host(cast.operator)
        if event == "replaced":
            replace_host(actor=cast.operator, order=order, host=host, reason="A fan failed.")
        else:
            terms = {"team": cast.team, "offer": order.offer, "days": 3, "preset": "ubuntu"}
            order = place_order(actor=cast.customer, continues=order, **terms)
            end_rental(actor=cast.operator, order=rental.order)
            unit = add_unit(actor=cast.operator, offer=order.offer, name="next")
            deliver(actor=cast.operator, order=order, host=host, gpus=unit.gpus.all())
        rental = Rental(order, server, api, cast)
        client.force_login(cast.customer)
        assert "Rebuild the reference" in client.get(f"/{rental.environment}").text
        if event == "replaced":
            started = rental.post(f"{rental.environment}rebuild/")
        else:
            started = {"id": client.post(f"/{rental.environment}rebuild/").url.split("/")[2]}
        run = rental.finish("runs", started)
        assert (run["manifest_sha256"], run["reference_run"]) == (first["manifest_sha256"], first["id"])
        assert (run["verdict"], checks_of(run)["result-same"]["verdict"]) == ("passed", "passed")
        rental.adopt(run)
        task = rental.get(f"orders/{order.code}/tasks/nightly/")
        assert task["stale"] == "" and Path(task["path"]).is_relative_to(server.home)


def test_removal_spares_the_reference_the_way_back_and_what_may_be_adopted(rental, built, client, cast):
    oldest, way_back, reference = (rental.adopt(rental.run(**built(note))) for note in "abc")
    tried, accepted = rental.run(**built("d")), rental.run(**built("e"))
    rental.decide(accepted, "accept")
    broken = rental.run(**built("f", setup={"run": "false"}))
    latest = rental.run_version(rental.version(**built("g")), steps=["access"])
    client.force_login(cast.customer)
    assert "Remove 3 old builds" in client.get(f"/{rental.environment}").text

    assert remove_builds(rental) == 3 and broken["verdict"] == "failed"
    left = set((rental.server.home / ".rackproof/builds").glob("*/source"))
    assert left == {folder_of(run) for run in (way_back, reference, accepted, latest)}
    assert rental.refusal(tried, "accept") == "stale_run" and "its build" in rental.reread(oldest)["stale"]
    assert rental.reread(reference)["stale"] == rental.reread(way_back)["stale"] == ""
    assert "Removed 3 old builds" in str(rental.get(f"orders/{rental.order.code}/history/"))
    assert remove_builds(rental) == 0


def test_the_next_team_finds_no_build_of_the_last(rental, built, cast):
    run = rental.run_version(rental.version(**built()), steps=["access"])
    host = rental.order.live_delivery().host
    assert forget_jobs(actor=cast.operator, host=host) == 0 and folder_of(run).is_dir()
    end_rental(actor=cast.operator, order=rental.order)
    forget_jobs(actor=cast.operator, host=host)
    assert list((rental.server.home / ".rackproof/builds").iterdir()) == []


def test_a_step_that_the_manifest_lacks_cannot_be_diagnosed(rental, client, cast):
    client.force_login(cast.customer)
    plain, building = (f"manifests/{rental.version(setup=setup)['id']}" for setup in (None, {"run": "make"}))
    assert ['value="setup"' in client.get(f"/{one}/diagnose/").text for one in (plain, building)] == [False, True]
    refusal = rental.post(f"{plain}/runs/", status=400, steps=["setup"])
    assert refusal["code"] == "unknown_step"


def test_a_container_over_ssh_drifts_when_its_tag_moves(rental, podman, simulated_gpus, machine):
    rental.server.set_environment(simulated_gpus(machine) | podman.environment)
    plain = rental.run()
    podman("tag", SHELL_ONLY, "localhost/nightly:latest")
    run = rental.adopt(rental.run(container={"image": "localhost/nightly:latest"}, run=WORKLOAD))
    assert rental.reread(plain)["stale"] == ""  # the image's system is not the host's

    def drift():
        return rental.finish("surveys", rental.post(f"runs/{run['id']}/check-drift/"))["differences"]

    assert drift() == []
    moved = podman.make_image("localhost/nightly:latest", system="Tiny Linux 2")
    assert ("image", moved) in [(row["item"], row["after"]) for row in drift()]
