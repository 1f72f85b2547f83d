"""A login's jobs: a script on the provider's host, or the check as the tenant."""

from dataclasses import dataclass, field, replace
from typing import Any

from celery import current_app
from django.db import transaction

from acceptance.manifest import load_manifest
from acceptance.steps.context import Rental, RunContext
from acceptance.steps.kinds import scope
from common.errors import BadInput
from common.live import announce
from common.text import counted, listed, printable
from common.verdicts import Verdict
from inspections.reports import current_report
from orders.actions.ssh_keys import authorized_keys
from provisioning import key_blocks, scripts
from provisioning.models import Login, LoginJob
from remote import connections, ssh
from remote.actions import tidy
from remote.agent import Cause
from remote.models import Host, Job
from remote.steps import Ending, Outcome, Step

KIND = "provisioning"
CHECK_SECONDS = 900

Stage = LoginJob.Stage
_BARE_MANIFEST = "format: 1\napplication: {name: delivery, version: '1'}\nworkdir: '~'\nexecution: {run: 'true'}\n"


@dataclass(frozen=True)
class Judged:
    cause: str = ""  # empty when it passed
    found: dict[str, Any] = field(default_factory=dict)


def _work(job: Job) -> LoginJob:
    return LoginJob.objects.select_related("script", "login__order", "login__host__made_on").get(job=job)


class ProvisioningJob:
    def request(self, job: Job, name: str) -> Step:
        work = _work(job)
        if work.script is None:
            return scope.request(_context(work), {})
        arguments: dict[str, Any] = {
            "text": getattr(work.script, work.stage),
            "variables": scripts.variables_of(work.login, work.script),
        }
        arguments |= _user_to_look_for(work, job.host)
        return Step(
            name=name, task="script", arguments=arguments, timeout=work.script.timeout_seconds, leaves_running=True
        )

    def judge(self, job: Job, step: Step, outcome: Outcome) -> Judged:
        work = _work(job)
        if work.stage == Stage.CHECK:
            return _judge_check(work, outcome)
        user = {"user": dict(seen)} if (seen := outcome.last("user")) else {}  # a later try may find it removed
        if cause := _why_script_failed(step, outcome):
            return Judged(f"The {work.stage} script {cause}", user)
        if work.stage != Stage.PREPARE:
            return Judged(_why_still_open(work.login.host, job.host) or _what_is_left(work, outcome), user)
        try:
            answer = scripts.read_answer(str((outcome.last("script") or {}).get("answer", "")), job.host)
            tidy(Host(name="answer", address=job.host.address, **answer))
        except BadInput as problem:
            return Judged(f"The prepare script gave no login. {problem.message}")
        return Judged(found=answer)

    def store(self, job: Job, step: Step, judged: Judged) -> None:
        LoginJob.objects.filter(job=job).update(passed=not judged.cause, cause=judged.cause, found=judged.found)

    def job_ended(self, job: Job) -> None:
        """What follows takes the order's lock, which comes before a job's. The sweep repeats a lost call."""
        login = _work(job).login
        announce(*login.groups)
        arguments = [str(login.order_id)]
        transaction.on_commit(
            lambda: current_app.send_task("provisioning.tasks.carry_on", arguments, retry=False, ignore_result=True),
            robust=True,
        )


def _why_script_failed(step: Step, outcome: Outcome) -> str:
    if outcome.ending == Ending.TIMED_OUT:
        return f"was stopped after {counted(int(step.timeout), 'second')}."
    if outcome.ending != Ending.COMPLETED or not (ended := outcome.last("script")):
        return f"could not be run. {printable(outcome.detail)[:300]}"
    if ended.get("exit_code") != 0:
        return printable(f"exited with {ended.get('exit_code')}. {ended.get('last_line', '')}")[:400].strip()
    return ""


def _user_to_look_for(work: LoginJob, made_on: Host) -> dict[str, Any]:
    """Only a login at the provider's own SSH server is a user of its machine."""
    host = work.login.host
    if work.stage == Stage.PREPARE or host.port != made_on.port:
        return {"login": "", "user": None}
    seen = [found["user"] for found in work.login.jobs.values_list("found", flat=True) if "user" in found]
    return {"login": host.login, "user": seen[-1] if seen else None}


def _what_is_left(work: LoginJob, outcome: Outcome) -> str:
    left = outcome.last("left") or {}
    if count := left.get("processes"):
        return printable(f"The script ended well, but the tenant still has processes running ({count}).")[:200]
    if work.stage == Stage.WIPE and isinstance(files := left.get("files"), list) and files:
        return printable(f"The script ended well, but left the tenant's {listed([*map(str, files)])}.")[:600]
    return ""


def _why_still_open(host: Host, made_on: Host) -> str:
    """A script's exit code proves nothing. A closed port does, where that port was the rental's own."""
    if not host.login:
        return ""
    refusals = [Cause.KEY_REJECTED, *([Cause.REFUSED] if host.port != made_on.port else [])]
    try:
        admitted = ssh.admits(connections.route_to(host), refusals=refusals)
    except key_blocks.TROUBLE as trouble:
        return f"The script ended well, but nothing shows that the rental's key is refused. {trouble}"
    return "The script ended well, but the rental's key still opens the login." if admitted else ""


def _context(work: LoginJob) -> RunContext:
    login, gpus = work.login, list(work.login.gpus.all())
    report = current_report(login.server.unit)
    rental = Rental(
        terms=replace(login.order.terms, gpu_count=len(gpus)),
        login=login.host.login,
        allocated_uuids=tuple(gpu.uuid for gpu in gpus if gpu.uuid),
        inspected_uuids=tuple(report.gpu_uuids) if report else (),
        seconds_left=CHECK_SECONDS,
    )
    return RunContext(run_id=str(work.job_id), manifest=load_manifest(_BARE_MANIFEST), rental=rental)


def _judge_check(work: LoginJob, outcome: Outcome) -> Judged:
    result = scope.judge(_context(work), {}, outcome)
    shown = ("key", "name", "verdict", "expected", "observed", "reason", "required")
    found: dict[str, Any] = {"checks": [{name: getattr(one, name) for name in shown} for one in result.findings]}
    if result.verdict != Verdict.PASSED:
        reasons = (one.reason for one in result.findings if one.required and one.verdict != Verdict.PASSED)
        return Judged(f"The login is not what was ordered. {' '.join(dict.fromkeys(reasons))}"[:1000], found)
    return _with_keys(work.login, found)


def _with_keys(login: Login, found: dict[str, Any]) -> Judged:
    """Only now, so that the team gets into no machine that failed."""
    lines = authorized_keys(login.order)
    try:
        key_blocks.write(login.host, lines)
    except key_blocks.TROUBLE as trouble:
        return Judged(f"The team's keys could not be installed. {trouble}", found)
    return Judged(found=found | {"keys": lines})
