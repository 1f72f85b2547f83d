"""A final retrieval is checked only for a copy that is off the host, and only while the folder stays as it was."""

import hashlib
import json
from datetime import timedelta

import pytest
from django.utils import timezone

from acceptance.manifest import load_manifest
from acceptance.models import Retrieval
from acceptance.status.retrieval import copies_into_itself
from acceptance.tasks import recheck_due_retrievals
from accounts.models import HistoryEntry
from orders.actions import end_rental
from remote.models import Job
from tests.support.jobs import run_to_end
from tests.support.shares import mount

BY_COMMANDS = {"run": 'cp -r "$RACKPROOF_OUTPUT" far', "retrieve": 'cp -r far/. "$RACKPROOF_RETRIEVE"'}
LAPTOP = {"destination": "laptop:/results", "boot_id": "another machine"}


def final(rental):
    return rental.get(rental.environment)["final_retrieval"]


def retrieve(rental, how="retrievals", folder="inputs"):
    rental.post(f"{rental.environment}plan-retrieval/", folder=folder)
    return rental.finish("retrievals", rental.post(f"{rental.environment}{how}/"))


def content(rental, retrieval, start=0, who="customer"):
    return rental.api(getattr(rental.cast, who)).get(f"/api/v1/retrievals/{retrieval['id']}/content/?start={start}")


def digest_of(files):
    return hashlib.sha256("".join(f"{one['sha256']}  {one['path']}\n" for one in files).encode()).hexdigest()


def sweep(minutes_later=0):
    """How many hosts were looked at."""
    Job.objects.update(ended_at=timezone.now() - timedelta(minutes=minutes_later))
    recheck_due_retrievals()
    return len([run_to_end(job.pk) for job in Job.objects.active()])


@pytest.fixture
def checked(rental):
    rental.version()
    mount(rental.server.home, rental.workdir / "exports")
    retrieval = retrieve(rental)
    assert (retrieval["verdict"], final(rental)["state"]) == ("passed", "checked")
    assert (rental.workdir / "exports" / retrieval["id"] / "2").read_text() == "2"
    return retrieval


def test_what_a_retrieval_needs(rental):
    assert final(rental)["state"] == "not_planned"
    assert rental.post(f"{rental.environment}retrievals/", status=409)["code"] == "retrieval_not_planned"
    rental.post(f"{rental.environment}plan-retrieval/", folder="campaign")
    assert final(rental)["state"] == "planned"
    assert rental.post(f"{rental.environment}retrievals/", status=409)["code"] == "no_export"
    rental.version()
    for how in ("retrievals", "start-download"):
        absent = retrieve(rental, how, "campaign")
        assert (absent["verdict"], final(rental)["state"]) == ("failed", "failed")
        assert content(rental, absent).status_code == 409


def test_a_copy_on_the_host_itself_is_no_retrieval(rental):
    rental.version()
    retrieval = retrieve(rental)
    assert (retrieval["verdict"], final(rental)["state"]) == ("failed", "failed")
    assert "rackproof retrieve" in retrieval["checks"][-1]["reason"]
    refusal = rental.post(f"retrievals/{retrieval['id']}/confirm/", status=409, destination="Trust me.")
    assert refusal["code"] == "nothing_to_confirm"


@pytest.mark.parametrize(
    "fstype, source, options, verdict",
    [
        ("cifs", "//files/results", "rw,addr=192.0.2.7", "passed"),
        ("lustre", "192.0.2.7@tcp:192.0.2.8@tcp:/scratch", "rw", "passed"),
        ("ceph", "[2001:db8::7]:6789:/", "rw", "passed"),
        ("fuse.sshfs", "me@192.0.2.7:results", "rw", "passed"),
        ("nfs4", "localhost:/results", "rw,clientaddr=192.0.2.7,addr=127.0.0.1", "failed"),
        ("fuse.sshfs", "me@localhost:results", "rw", "failed"),
        ("fuse.rclone", "bucket:results", "rw", "failed"),  # it reads back from a cache on the host
        ("xfs", "/dev/nvme1n1", "rw", "failed"),
    ],
)
def test_only_another_machines_file_server_counts(rental, fstype, source, options, verdict):
    rental.version()
    mount(rental.server.home, rental.workdir / "exports", fstype, source, options)
    assert retrieve(rental)["verdict"] == verdict


def test_commands_need_the_owners_word_on_where_it_went(rental, signed_in):
    rental.version(export=BY_COMMANDS)
    retrieval = retrieve(rental)
    assert (retrieval["verdict"], final(rental)["state"]) == ("needs_review", "planned")
    assert "retrieval" in [turn["kind"] for turn in rental.get(rental.environment)["turns"]]
    confirm = f"retrievals/{retrieval['id']}/confirm/"
    rental.post(confirm, "colleague", 403, destination="The archive.")
    rental.post(confirm, status=400, destination=" ")
    signed_in(rental.cast.customer).post(f"/{confirm}", {"destination": "The lab's archive."})
    assert final(rental)["state"] == "checked"
    assert rental.get(f"retrievals/{retrieval['id']}/")["receipt"]["destination"] == "The lab's archive."
    rental.post(confirm, status=409, destination="Again.")


def test_a_download_counts_once_it_is_verified_on_another_machine(rental):
    retrieval = retrieve(rental, "start-download", "work/inputs")  # with no manifest, from the home folder
    path = f"retrievals/{retrieval['id']}/"
    files = rental.get(f"{path}files/")["files"]
    assert files[1] == {"path": "2", "size": 1, "sha256": hashlib.sha256(b"2").hexdigest()}
    assert [content(rental, retrieval, start).getvalue() for start in (0, 2, 3)] == [b"123", b"3", b""]
    assert final(rental)["state"] == "planned"

    def refusal(**body):
        return rental.post(f"{path}confirm/", status=409, **LAPTOP | body)["code"]

    assert refusal() == refusal(sha256=digest_of(files[1:])) == "different_files"
    with open("/proc/sys/kernel/random/boot_id") as here:
        assert refusal(sha256=digest_of(files), boot_id=here.read()) == "copy_on_host"
    rental.post(f"{path}confirm/", "colleague", sha256=digest_of(files), **LAPTOP)
    assert final(rental)["state"] == "checked"
    (rental.workdir / "inputs/4").write_text("4")
    assert (sweep(61), final(rental)["state"]) == (1, "planned")


def test_only_the_team_downloads_and_only_while_it_has_the_host(rental, cast):
    retrieval = retrieve(rental, "start-download", "work/inputs")
    answers = {who: content(rental, retrieval, who=who).status_code for who in ("outsider", "viewer", "operator")}
    assert answers == {"outsider": 404, "viewer": 403, "operator": 403}
    (rental.workdir / "inputs/1").write_text("longer")
    assert "1 has changed" in content(rental, retrieval).json()["detail"]
    end_rental(actor=cast.operator, order=rental.order, reason="Over.")
    assert content(rental, retrieval, 1).json()["code"] == "no_live_delivery"


@pytest.mark.parametrize("name, saying", [("2", "2 is changed"), ("4", "4 is new")])
def test_files_that_change_afterwards_reopen_it(rental, checked, name, saying):
    assert (sweep(), sweep(61), final(rental)["state"]) == (0, 1, "checked")
    (rental.workdir / "inputs" / name).write_text("x")
    assert sweep(61) == 1
    assert final(rental)["state"] == "planned" and saying in final(rental)["detail"]
    assert (sweep(61), HistoryEntry.objects.filter(action="retrieval.reopened").count()) == (0, 1)
    assert Retrieval.objects.get(pk=checked["id"]).verdict == "passed"
    rental.finish("retrievals", rental.post(f"{rental.environment}retrievals/"))
    assert final(rental)["state"] == "checked"


def test_tidying_up_loses_nothing(rental, checked):
    (rental.workdir / "inputs/1").unlink()
    (rental.workdir / "inputs/2").touch()
    assert (sweep(61), final(rental)["state"]) == (1, "checked")
    (rental.workdir / "inputs").rename(rental.workdir / "gone")
    assert (sweep(61), final(rental)["state"]) == (1, "checked")


def test_a_later_run_holds_it_open_until_the_folder_is_seen_again(rental, checked):
    rental.run()
    assert final(rental)["state"] == "planned"
    assert (sweep(), final(rental)["state"], sweep()) == (1, "checked", 0)
    rental.post(f"{rental.environment}plan-retrieval/", folder="another")
    assert (final(rental)["state"], sweep(61)) == ("planned", 0)


@pytest.mark.parametrize(
    "workdir, to, folder, inside",
    [
        ("~/project", "~/exports", "~/exports/", True),
        ("~/project", "~/exports", "~", True),
        ("~/project", "exports", ".", True),
        ("project", "~/project/exports", "exports", True),
        ("~/project", "~/exports", ".", False),
        ("~/project", "../exports", ".", False),
        ("~/project", "~/exports", "~/exports/one", False),
        ("~/project", "~/exports", "~/export", False),
        ("~", "/mnt/share", ".", False),
    ],
)
def test_a_folder_that_holds_the_destination_is_known_by_name(workdir, to, folder, inside):
    stated = {"format": 1, "application": {"name": "a"}, "workdir": workdir, "execution": {"run": "true"}}
    assert copies_into_itself(load_manifest(json.dumps(stated | {"export": {"to": to}})), folder) is inside


def test_the_panel_offers_only_what_can_pass_and_says_what_it_needs(rental, signed_in, settings):
    def panel(who="customer"):
        page = signed_in(getattr(rental.cast, who)).get(f"/{rental.environment}").text
        return page.partition('id="retrieval"')[2]

    rental.post(f"{rental.environment}plan-retrieval/", folder=".")
    command = f"rackproof retrieve ./results --url {settings.SITE_URL} --order {rental.order.code}"
    assert all(words in panel() for words in (command, "RACKPROOF_TOKEN", "/tokens/add/", "pipx install"))
    assert "Export and check" not in panel() and "rackproof retrieve" not in panel("viewer")

    rental.version()
    assert "Export and check" not in panel() and "cannot be copied into itself" in panel()
    assert retrieve(rental, folder=".")["checks"][0]["reason"].startswith("Nothing was copied")

    retrieve(rental)
    assert "Export and check" in panel() and "passes only if you have mounted" in panel()
    assert "The copy may be lost with the rented host" in panel() and '<details id="download" open>' in panel()

    mount(rental.server.home, rental.workdir / "exports")
    retrieve(rental)
    assert "A verified copy is off the host" in panel()
    assert "The rental ends in" not in panel() and " open>" not in panel()
