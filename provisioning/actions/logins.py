"""What each stage of a login's life does alike. Callers hold its order's lock."""

from typing import Any

from django.utils import timezone

from accounts.history import add_history, by_rule
from accounts.models import User
from common.encryption import encrypt
from common.errors import Refused
from common.live import announce
from provisioning.jobs import KIND
from provisioning.models import Login, LoginJob, Rule, Script
from remote import jobs, keys
from remote.models import UNREACHABLE_AFTER, Host, Job
from remote.steps import PlannedStep

Stage = LoginJob.Stage


def actor_for(login: Login) -> User:
    """Its rule, with the rights of whoever started it, or else of whoever has set the rule since."""
    rule = Rule.of(login.order, login.server.unit_id)
    for person in (login.acts_for, *([rule.set_by] if rule else [])):
        if person.is_active and person.is_operations:
            return by_rule(person, login.rule)
    raise Refused("rule_without_maker", f"It acts for {login.acts_for}, who is no longer in operations.")


def record(login: Login, actor: User | None, action: str, summary: str) -> None:
    """For staff alone, in the unit's history."""
    announce(*login.groups)
    add_history(actor, f"login.{action}", summary, subject=login.server.unit_id, link=login.get_absolute_url())


def move(login: Login, state: Login.State, **changes: Any) -> None:
    for name, value in {"state": state, "work": None, **changes}.items():
        setattr(login, name, value)
    login.save()
    announce(*login.groups)


def wait_for_person(login: Login, problem: str) -> None:
    login.problem = problem
    login.save(update_fields=["problem"])
    record(login, None, "stopped", f"The login of {login} waits for a person. {problem}")


def add_host(made_on: Host, *, name: str) -> Host:
    """With a key of its own. The script's answer gives it its login."""
    way = (
        "address",
        "port",
        "python",
        "host_key",
        "simulated",
        "jump_address",
        "jump_port",
        "jump_login",
        "jump_host_key",
    )
    host = Host(name=name[:100], made_on=made_on, **{field: getattr(made_on, field) for field in way})
    private_key, host.public_key = keys.new_key_pair(f"rackproof-{host.pk}")
    host.encrypted_private_key = encrypt(private_key)
    host.save()
    return host


def retire(login: Login) -> None:
    """Nothing is delivered on it, or sent to it, again."""
    Host.objects.filter(pk=login.host_id, retired_at=None).update(retired_at=timezone.now())


def ended_work(login: Login, stage: LoginJob.Stage) -> LoginJob | None:
    """The stage's job once it has ended. Starts it where there is none, and once more after a crash on the host."""
    work = login.work
    if work is None or (work.job.state == Job.State.INTERRUPTED and not work.repeat):
        _start(login, stage, repeat=work is not None)
        return None
    return None if work.job.active else work


def _start(login: Login, stage: LoginJob.Stage, *, repeat: bool) -> None:
    host = login.host if stage == Stage.CHECK else login.host.made_on
    assert host
    name, script = ("scope", None) if stage == Stage.CHECK else (stage.value, Script.newest(login.script))
    job = jobs.create_job(kind=KIND, plan=[PlannedStep(name)], host=host, team=None, queues=True)
    login.work = login.jobs.create(job=job, stage=stage, script=script, repeat=repeat)
    login.save(update_fields=["work"])
    announce(*login.groups)


def out_of_reach(job: Job) -> str:
    """Why its host does not answer, once that is more than a passing drop. A job ahead of it may have found out."""
    at_work = next(iter(job.ahead), job)
    return at_work.trouble if job.active and at_work.failed_connections >= UNREACHABLE_AFTER else ""


def end_jobs_on(host: Host, why: str) -> None:
    """For a login that no longer answers, and so can confirm no cancellation."""
    for job in host.jobs.active().order_by("-created_at"):
        if (locked := jobs.lock(job.pk)).active:
            jobs.end_job(locked, Job.State.CANCELLED, locked.reason or why)
