"""Removing what ended jobs left on a host."""

import pytest
from django.urls import reverse

from common.errors import Forbidden, Refused
from remote import jobs
from remote.actions import abandon_job, forget_jobs
from remote.visits import visit
from tests.remote.script import DAEMONS, alive, command, numbers_in
from tests.support.jobs import run_to_end
from tests.support.programs import wait_for


def folder_of(job, openssh):
    return openssh.home / ".rackproof" / "jobs" / str(job.pk)


def test_only_this_hosts_ended_jobs_are_removed_and_no_link_is_followed(client, cast, openssh, ssh_host, start):
    job = run_to_end(start(command("mkdir -m 500 data")).pk)
    sharing_its_home = run_to_end(start(command("true"), host=openssh.add_host(cast.operator, name="gpu-02")).pk)
    folder = folder_of(job, openssh)
    (folder / "link").symlink_to(openssh.home / "data")
    (folder / "kept").mkdir()
    (folder / "kept" / "result").touch()
    (folder / "kept").chmod(0)
    with pytest.raises(Forbidden):
        forget_jobs(actor=cast.billing, host=ssh_host)

    client.force_login(cast.operator)
    assert "1 earlier job are still on the host" in client.get(ssh_host.get_absolute_url()).text
    page = client.post(reverse("host-forget-jobs", args=[ssh_host.pk]), follow=True).text
    assert "Removed the logs and outputs of 1 earlier job" in page and "still on the host" not in page
    assert not folder.exists() and folder_of(sharing_its_home, openssh).exists()
    assert (openssh.home / "data").stat().st_mode & 0o777 == 0o500
    assert job.events.exists() and forget_jobs(actor=cast.operator, host=ssh_host) == 0


def test_a_workload_that_staff_gave_up_on_is_ended_first(cast, openssh, ssh_host, start):
    job = start(command(f"{DAEMONS} touch ready; sleep 120"))
    wait_for(lambda: visit(job.pk) is None or (openssh.home / "ready").exists(), "the workload")
    jobs.request_cancel(job, "The rental ended.")
    with pytest.raises(Refused, match="still being stopped"):
        forget_jobs(actor=None, host=ssh_host)
    abandon_job(actor=cast.operator, job=job, reason="No answer.")
    pids = numbers_in(openssh.home / "pids", 3)
    assert all(map(alive, pids))
    assert forget_jobs(actor=None, host=ssh_host) == 1
    assert not any(map(alive, pids)) and not folder_of(job, openssh).exists()


def test_a_host_that_cannot_be_reached_is_not_called_clean(cast, openssh, ssh_host, start):
    job = run_to_end(start(command("true")).pk)
    openssh.stop()
    with pytest.raises(Refused, match=r"still on gpu-01\. The connection was refused"):
        forget_jobs(actor=cast.operator, host=ssh_host)
    assert list(ssh_host.jobs.left_on_host()) == [job]
    openssh.start()
    assert forget_jobs(actor=cast.operator, host=ssh_host) == 1
