"""Jobs over a real OpenSSH server."""

import os
import shutil
import signal
import threading
from datetime import timedelta

import pytest
from celery import current_app
from django.db import OperationalError, connection
from django.utils import timezone

from common.errors import Refused
from remote import connections, jobs, tasks, visits
from remote.actions import abandon_job
from remote.agent import Agent, Cause, Unreachable
from remote.leases import Lease, LeaseLost
from remote.models import Job
from remote.visits import visit
from tests.remote.script import DAEMONS, UNTIL_GO, alive, command, numbers_in, parent_of, python
from tests.support.jobs import log_text, run_to_end
from tests.support.programs import wait_for

COUNTED = f"echo $$ >> starts; echo before; {UNTIL_GO}; echo after"


def visit_until(job, condition):
    def reached():
        visit(job.pk)
        job.refresh_from_db()
        return condition()

    wait_for(reached, "the job")


def running(job, text="before"):
    visit_until(job, lambda: text in log_text(job))
    return job


def folder_of(openssh, job):
    return openssh.home / ".rackproof" / "jobs" / str(job.pk)


@pytest.fixture
def sent(monkeypatch):
    ids = []
    monkeypatch.setattr(current_app._get_current_object(), "send_task", lambda name, args, **_: ids.extend(args))
    return ids


def test_steps_run_in_order_over_one_connection_and_events_are_numbered(start, script, openssh, cast):
    job = run_to_end(start(command("echo one", "a"), command("echo two; exit 3", "b")).pk)

    assert (job.state, script.ended) == ("finished", ["finished"])
    assert [outcome.last("finished")["exit_code"] for outcome in script.stored] == [0, 3]
    stored = list(job.events.order_by("number"))
    assert [event.number for event in stored] == list(range(1, 10))
    assert [event.kind for event in stored] == [*["step_started", "log", "observation", "step_ended"] * 2, "job_ended"]
    assert {event.team_id for event in stored} == {cast.team.pk}
    assert (openssh.folder / "sshd.log").read_text().count("Accepted publickey") == 1
    assert folder_of(openssh, job).stat().st_mode & 0o777 == 0o700


def test_attachments_and_observations_are_rebuilt_from_storage(start, script):
    code = """
(step.job_folder / "f").write_bytes(bytes(range(256)) * 20000)
step.attach(step.job_folder / "f", "../frames/1.png")
(step.job_folder / "f").write_bytes(b"changed later")
for part in range(3): step.observe("part", {"n": part})
"""
    job = run_to_end(start(python(code)).pk)
    assert script.stored[0].all("part") == [{"n": 0}, {"n": 1}, {"n": 2}]
    assert jobs.attachments_of(job, "work")["../frames/1.png"].read() == bytes(range(256)) * 20000
    assert ".." not in job.attachments.get().file.name


def test_a_host_takes_one_job_at_a_time(start):
    first = start(command("true"))
    with pytest.raises(Refused) as refusal:
        start(command("true"))
    assert refusal.value.code == "host_busy"
    run_to_end(first.pk)
    assert start(command("true")).active


@pytest.mark.parametrize("call", ["prepare", "start", "news"])
@pytest.mark.parametrize("reached_host", [False, True])
def test_a_workload_starts_once_wherever_the_connection_drops(start, script, openssh, monkeypatch, call, reached_host):
    real, drops = getattr(Agent, call), [1, 2]

    def dropping(agent, *args, **options):
        if not drops:
            return real(agent, *args, **options)
        drops.pop()
        if reached_host:
            real(agent, *args, **options)
        raise Unreachable(Cause.DROPPED, "The connection to the host was lost.")

    monkeypatch.setattr(Agent, call, dropping)
    (openssh.home / "go").touch()
    job = run_to_end(start(command(COUNTED)).pk)

    assert (job.state, log_text(job), drops) == ("finished", "before\nafter\n", [])
    assert len(numbers_in(openssh.home / "starts", 1)) == len(script.stored) == 1


def test_a_task_delivered_many_times_at_once_runs_the_job_once(transactional_db, start, script, openssh, sent):
    job = start(command(COUNTED, "a"), command("echo $$ >> starts", "b"))
    (openssh.home / "go").touch()
    together = threading.Barrier(4)

    def worker():
        together.wait()
        for _ in range(400):
            tasks.follow_job(str(job.pk))
            if script.ended:
                break
            threading.Event().wait(0.05)
        connection.close()

    workers = [threading.Thread(target=worker) for _ in range(4)]
    for thread in workers:
        thread.start()
    for thread in workers:
        thread.join()
    assert (script.ended, len(script.stored), log_text(job)) == (["finished"], 2, "before\nafter\n")
    assert len(numbers_in(openssh.home / "starts", 2)) == 2


def test_the_next_worker_resumes_a_dead_ones_job_and_the_dead_one_can_write_nothing(start, openssh, sent):
    job = running(start(command(COUNTED)))
    connections.drop(job.pk)
    dead = Lease.claim(job.pk)
    tasks.sweep_jobs()
    assert (visit(job.pk), sent) == (False, [])

    Job.objects.update(leased_until=timezone.now())
    tasks.sweep_jobs()
    tasks.sweep_jobs()
    assert sent == [str(job.pk)]
    visit(job.pk)
    with pytest.raises(LeaseLost), dead.held():
        pass
    (openssh.home / "go").touch()
    assert (run_to_end(job.pk).state, log_text(job)) == ("finished", "before\nafter\n")
    assert len(numbers_in(openssh.home / "starts", 1)) == 1


def test_a_slow_judge_keeps_its_lease(transactional_db, start, script, monkeypatch, sent):
    monkeypatch.setattr("remote.leases.LENGTH", timedelta(seconds=0.3))

    def judge(job, step, outcome):
        first = Job.objects.get().leased_until
        wait_for(lambda: Job.objects.get().leased_until > first + timedelta(seconds=0.5), "renewals", seconds=20)

    script.judge = judge
    assert run_to_end(start(command("true")).pk).state == "finished"


def test_a_long_job_gives_its_slot_to_one_that_waits(start, script, openssh, cast, monkeypatch):
    job = running(start(command(COUNTED)))
    monkeypatch.setattr(visits, "_VISIT_SECONDS", 3600)
    waiting = jobs.create_job(kind="script", plan=script.plan, host=openssh.add_host(cast.operator), team=None)
    Job.objects.filter(pk=waiting.pk).update(sent_at=timezone.now() - timedelta(seconds=1))

    visit(job.pk)

    job.refresh_from_db()
    assert (job.state, job.lease) == ("running", None)
    (openssh.home / "go").touch()
    assert run_to_end(job.pk).state == "finished"


def test_a_dead_broker_does_not_fail_the_request(start, monkeypatch, django_capture_on_commit_callbacks, sent):
    with monkeypatch.context() as broken, django_capture_on_commit_callbacks(execute=True):
        broken.setattr(current_app._get_current_object(), "send_task", lambda *_, **__: 1 / 0)
        job = start(command("true"))
        broken.setattr(jobs.logger, "disabled", True)
    tasks.sweep_jobs()
    assert sent == [str(job.pk)]


def test_a_job_that_never_started_is_cancelled_at_once(start, script, openssh):
    job = jobs.request_cancel(start(command(COUNTED)), "Not needed.")
    assert (job.state, job.reason, script.ended) == ("cancelled", "Not needed.", ["cancelled"])
    assert not visit(job.pk)
    assert not (openssh.home / "starts").exists()


def test_cancel_is_pending_until_the_host_has_ended_the_whole_tree(start, script, openssh):
    job = running(start(command(f"{DAEMONS}\necho before; sleep 120"), command("touch later", "next")))
    connections.drop(job.pk)
    openssh.stop()
    jobs.request_cancel(job, "Wrong input.")
    visit_until(job, lambda: job.trouble)
    assert job.state == "running" and "refused" in job.trouble
    assert all(map(alive, numbers_in(openssh.home / "pids", 3)))

    openssh.start()
    job = run_to_end(job.pk)
    assert (job.state, job.reason, job.trouble, script.stored) == ("cancelled", "Wrong input.", "", [])
    assert not any(map(alive, numbers_in(openssh.home / "pids", 3)))
    assert not (openssh.home / "later").exists()


def test_staff_can_give_up_on_a_host_that_never_answers(start, script, openssh, cast):
    job = running(start(command(COUNTED)))
    with pytest.raises(Refused, match="still answers"):
        abandon_job(actor=cast.operator, job=job, reason="Impatient.")
    connections.drop(job.pk)
    openssh.stop()
    visit_until(job, lambda: job.trouble)

    job = abandon_job(actor=cast.operator, job=job, reason="The rack has no power.")
    (openssh.home / "go").touch()
    assert (job.state, script.ended) == ("interrupted", ["interrupted"])
    assert "no power" in job.reason


def test_a_job_stops_when_its_rental_ends(start, openssh):
    job = running(start(command(COUNTED), deadline=timezone.now() + timedelta(hours=1)))
    Job.objects.update(deadline=timezone.now())
    job = run_to_end(job.pk)
    assert (job.state, job.reason) == ("cancelled", "The rental ended.")
    assert not alive(numbers_in(openssh.home / "starts", 1)[0])


@pytest.mark.parametrize("victims", ["supervisor", "runner", "all"])
def test_a_killed_probe_interrupts_the_job_and_leaves_nothing(start, script, openssh, victims):
    job = running(start(command(DAEMONS + COUNTED)))
    [workload] = numbers_in(openssh.home / "starts", 1)
    keeper = parent_of(workload)
    runner = parent_of(keeper)
    supervisor = parent_of(runner)
    pids = {"supervisor": [supervisor], "runner": [runner], "all": [keeper, runner, supervisor]}[victims]
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            os.kill(pid, number)

    job = run_to_end(job.pk)
    assert (job.state, script.stored) == ("interrupted", [])
    assert "killed" in job.reason
    assert not any(map(alive, [workload, *numbers_in(openssh.home / "pids", 3)]))
    assert numbers_in(openssh.home / "starts", 1) == [workload]


@pytest.mark.parametrize("wiped", ["", "jobs/{}/steps/work/journal"])
def test_a_wiped_folder_interrupts_the_job_and_never_restarts_it(start, openssh, wiped):
    job = running(start(command(COUNTED)))
    connections.drop(job.pk)
    path = openssh.home / ".rackproof" / wiped.format(job.pk)
    shutil.rmtree(path) if path.is_dir() else path.unlink()

    job = run_to_end(job.pk)
    assert job.state == "interrupted" and "removed" in job.reason
    [workload] = numbers_in(openssh.home / "starts", 1)
    assert not alive(workload)


def test_a_refused_record_crashes_the_step_and_stops_its_workload(start, script, openssh):
    job = running(start(command(COUNTED)))
    with (folder_of(openssh, job) / "steps/work/journal").open("a") as journal:
        journal.write('{"number": NaN}\n')

    assert run_to_end(job.pk).state == "finished"
    assert script.stored[0].ending == "crashed" and "not finite" in script.stored[0].detail
    assert not alive(numbers_in(openssh.home / "starts", 1)[0])


@pytest.mark.parametrize("method", ["request", "judge", "store", "job_ended"])
def test_a_failing_program_interrupts_its_job(start, script, method):
    setattr(script, method, lambda *_: {}["private detail"])
    job = run_to_end(start(command("true")).pk)
    assert job.state == "interrupted"
    assert "KeyError" in job.reason and "private detail" not in job.reason
    assert job.events.filter(kind="job_ended").get().data["state"] == "interrupted"


@pytest.mark.parametrize("failures, state", [(2, "finished"), (100, "interrupted")])
def test_database_trouble_is_tried_again_but_not_for_ever(start, script, failures, state):
    left = [None] * failures

    def store(job, step, judged):
        if left:
            left.pop()
            raise OperationalError

    script.store = store
    job = start(command("true"))
    visit_until(job, lambda: Job.objects.update(leased_until=timezone.now()) and not job.active)
    assert job.state == state


def test_a_short_step_costs_one_round_trip(start, monkeypatch):
    real, waits = Agent._last_answer, []
    monkeypatch.setattr("remote.visits._POLL_SECONDS", 15)  # so that no reading comes back before its step ends
    monkeypatch.setattr(Agent, "_last_answer", lambda agent: waits.append(agent._unanswered) or real(agent))
    job = run_to_end(start(*(command("true", name) for name in "abc")).pk)
    assert (job.state, [unanswered for unanswered in waits if unanswered]) == ("finished", [1, 3, 3, 2])
