"""A run on several servers: a job on each, led by the first one's, which gathers what the others found."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from django.db import transaction

from acceptance.jobs.drift import mark_drift, packages_drifted
from acceptance.jobs.gpu_errors import put_to_provider
from acceptance.jobs.judged_steps import JudgedJob, rental_of, stored_steps
from acceptance.jobs.runs import RunJob
from acceptance.jobs.slow_judging import watched
from acceptance.models import Run, RunPart
from acceptance.steps import plan, servers
from acceptance.steps.builds import SETUP
from acceptance.steps.context import (
    ROLLBACK_CHECK,
    WORKLOAD_FINISHED,
    Place,
    Reference,
    RunContext,
    Selection,
    StepResult,
    on_host,
)
from acceptance.steps.evidence import Shape, Unusable, read, require_completed
from acceptance.steps.kinds.gpu_errors import FOR_THE_PROVIDER
from acceptance.steps.kinds.reference_output import Sealed
from acceptance.steps.requests import step_for
from common.text import listed
from common.verdicts import Verdict
from remote import kept_outputs
from remote.agent import HostFailed
from remote.job_kinds import NotYet
from remote.jobs import request_cancel
from remote.models import Attachment, Job
from remote.steps import Outcome, Shell, Step

PART = "run_part"
_TOGETHER = ("execution", ROLLBACK_CHECK)  # these start on all their servers at once, or on none


class _Taken(Shape):
    problem: str


def _working(run: Run) -> int:
    return 1 + sum(servers.takes_output(step.name) for step in run.job.plan)


def _place(run: Run, rank: int) -> Place:
    return Place(rank, _working(run), run.job.host.address)


def _to_ask(context: RunContext, run: Run, name: str) -> RunContext:
    """The reference resumes on as many servers as it ran on."""
    if name != ROLLBACK_CHECK or not run.baseline_run:
        return context
    return replace(context, place=replace(context.place, count=_working(run.baseline_run)))


def _failed_on(job: Job) -> str:
    return f"The workload failed on {job.label}."


def _lost(job: Job) -> str:
    return f"{job.label}: {job.reason}"


def _finished(result: StepResult) -> bool:
    return any(one.key == WORKLOAD_FINISHED and one.verdict is Verdict.PASSED for one in result.findings)


def stop(jobs: Iterable[Job], reason: str) -> None:
    """Once the caller's locks are free: two jobs that stop each other must not wait for each other's rows."""
    for job in jobs:
        transaction.on_commit(partial(request_cancel, job, reason), robust=True)


class RackRunJob(RunJob):
    """The leader's. A run on one host has no followers, and goes as `RunJob` says."""

    def read_context(self, job: Job) -> RunContext:
        context = super().read_context(job)
        if not job.label:
            return context
        return replace(context, plan=servers.own_steps(job.plan), place=_place(self._run(job), 0))

    def _followers(self, job: Job, name: str) -> list[tuple[int, Job]]:
        """Those that have this step, by rank."""
        parts = RunPart.objects.filter(run=job.pk).select_related("job", "delivery").order_by("delivery__rank")
        every = [(part.delivery.rank, part.job) for part in parts] if job.label else []
        return [(rank, other) for rank, other in every if name in (step.name for step in other.plan)]

    def _await(self, other: Job, name: str) -> dict[str, StepResult]:
        done = stored_steps(other)
        if name not in done and other.active:
            raise NotYet(other.trouble and f"{other.label}: {other.trouble}")
        return done

    def request(self, job: Job, name: str) -> Step | None:
        if not job.label:
            return super().request(job, name)
        if name in self.done(job):  # settled before a wait
            return None
        if servers.takes_output(name):
            return self._request_output(job, name)
        asked = plan.request(_to_ask(self.context(job), self._run(job), name), self.done(job), name)
        others = [other for _, other in self._followers(job, name)]
        if isinstance(asked, Step):
            if name not in _TOGETHER or not (late := [other.label for other in others if not self._ready(other, name)]):
                return asked
            asked = plan.not_done(self.context(job), name, f"Not ready: {listed(late)}.")
        for other in () if asked.facts.get(plan.NOT_DONE) else others:
            self._await(other, name)
        self.keep(job, asked)
        return None

    def _ready(self, other: Job, name: str) -> bool:
        if name == ROLLBACK_CHECK:
            return other.active and not other.cancel_requested_at
        loading = self._await(other, "loading").get("loading")
        return other.active and loading is not None and not plan.obstacle(loading)

    def _request_output(self, job: Job, name: str) -> Step | None:
        other = next(other for rank, other in self._followers(job, servers.SEAL) if servers.folder_of(rank) == name)
        sealed = self._await(other, servers.SEAL).get(servers.SEAL) if _finished(self.done(job)["execution"]) else None
        if problem := sealed.facts["unkept"] if sealed else "the workload did not finish":
            self.keep(job, StepResult(name=name, findings=(), facts={"problem": problem}))
            return None
        assert sealed
        step = step_for(self.context(job), name, {"sealed": sealed.facts, "folder": name}, task="take_output")
        return replace(step, shell=Shell(), upload=str(other.pk))

    def judge(self, job: Job, step: Step, outcome: Outcome) -> StepResult:
        if servers.takes_output(step.name):
            try:
                require_completed(outcome)
                problem = read(outcome, "taken", _Taken).problem
            except Unusable as unusable:
                problem = str(unusable).removesuffix(".")
            return StepResult(name=step.name, findings=(), facts={"problem": problem})
        result, others = super().judge(job, step, outcome), self._followers(job, step.name)
        if step.name == "execution" and not _finished(result):
            stop([other for _, other in others], _failed_on(job))
        elif not job.cancel_requested_at:
            for _, other in others:
                self._await(other, step.name)
        return result

    def keep(self, job: Job, result: StepResult) -> None:
        super().keep(job, self._with_the_others(job, result) if job.label else result)

    def _with_the_others(self, job: Job, result: StepResult) -> StepResult:
        name, more = result.name, []
        theirs = [(rank, other, stored_steps(other)) for rank, other in self._followers(job, name)]
        for rank, other, done in theirs:
            if name in done and not done[name].facts.get(plan.NOT_DONE):
                more += servers.findings_of(rank, other.label, done[name])
            elif (name != "execution" or _finished(result)) and not result.facts.get(plan.NOT_DONE):
                unknown = StepResult(
                    name=name, findings=(plan.kind_of(name).main.not_checked("It was not done there."),)
                )
                more += servers.findings_of(rank, other.label, done.get(name, unknown))
        if not result.facts.get(plan.NOT_DONE):
            if name == "inventory" and all(name in done for _, _, done in theirs):
                own = {job.label: {**self.done(job), name: result}}
                more.append(servers.judge_sameness(own | {other.label: done for _, other, done in theirs}))
            elif name == "result":
                sealing = self._followers(job, servers.SEAL)
                more += [servers.judge_output(rank, other.label, self.done(job)) for rank, other in sealing]
        return replace(result, findings=(*result.findings, *more))

    def job_ended(self, job: Job) -> None:
        if job.label and job.state == Job.State.CANCELLED:
            self._end_as_its_cause(job)
        super().job_ended(job)
        if job.label:
            stop(job.followers.active(), job.reason or "The run has ended.")

    def _end_as_its_cause(self, job: Job) -> None:
        """Nobody cancelled a run that another server stopped: it ends as if that had happened on the first."""
        others = list(job.followers.all())
        if job.reason in map(_failed_on, others):
            for result in plan.unfinished(self.context(job), self.done(job), job.reason):
                self.keep(job, result)
            job.state = Job.State.FINISHED
        elif job.reason in [_lost(other) for other in others if other.state == Job.State.INTERRUPTED]:
            job.state = Job.State.INTERRUPTED
        job.save(update_fields=["state"])


class PartJob(JudgedJob):
    def _part(self, job: Job) -> RunPart:
        return RunPart.objects.select_related("run__job__host", "run__version", "delivery__order").get(job=job)

    def read_context(self, job: Job) -> RunContext:
        part = self._part(job)
        run = part.run
        return RunContext(
            run_id=str(job.pk),
            manifest=run.version.manifest,
            plan=servers.own_steps(job.plan),
            rental=rental_of(part, job),
            selection=Selection(steps=tuple(run.only_steps), input=run.only_input) if run.diagnostic else None,
            place=_place(run, part.delivery.rank),
        )

    def _context_of(self, job: Job, name: str) -> RunContext:
        """With what the reference did on this server, where that matters. Its output is the first server's affair."""
        part = self._part(job)
        baseline = part.run.baseline_run if name in (SETUP, *servers.ROLLBACK) else None
        if not baseline or not (earlier := baseline.parts.filter(delivery__rank=part.delivery.rank).first()):
            return self.context(job)
        reference = Reference(
            run_id=str(earlier.pk),
            manifest=baseline.version.manifest,
            steps=stored_steps(earlier.job),
            on_this_host=earlier.delivery.host_id == job.host_id,
            live=part.run.baseline_switch_id is not None,
            damaged=packages_drifted(earlier),
        )
        return replace(self.context(job), reference=reference)

    def request(self, job: Job, name: str) -> Step | None:
        leader, done = Job.objects.get(pk=job.leader_id), self.done(job)  # type: ignore[misc]
        if name in done or not leader.active:
            return None
        if leader.waiting:
            raise NotYet  # what it found now could be hours old by the run's turn
        if name == servers.SEAL:
            worked = "execution" in done and _finished(done["execution"])
            return replace(step_for(self.context(job), name, {}), shell=Shell()) if worked else None
        asked = plan.request(_to_ask(self._context_of(job, name), self._part(job).run, name), done, name)
        if not isinstance(asked, Step):
            self.keep(job, asked)
            return None
        if name in _TOGETHER and not leader.steps.filter(name=name).exists():
            if leader.judged_steps.filter(name=name).exists():  # it was skipped
                return None
            raise NotYet
        return asked

    def judge(self, job: Job, step: Step, outcome: Outcome) -> tuple[StepResult, list[Attachment]]:
        if step.name != servers.SEAL:
            return plan.judge(self._context_of(job, step.name), self.done(job), step.name, outcome), []
        facts: dict[str, Any]
        try:
            require_completed(outcome)
            sealed = read(outcome, "sealed", Sealed)
            if not sealed.unkept and sealed.size > kept_outputs.MAX_BYTES:
                raise Unusable("it is too large")
            with watched(job, step.name) as look:
                look()
                parts = [] if sealed.unkept else kept_outputs.fetch(job, sealed.sha256, sealed.size, look)
            facts = sealed.model_dump()
        except (Unusable, HostFailed) as problem:
            facts, parts = {"unkept": str(problem).removesuffix(".")}, []
        return StepResult(name=step.name, findings=(), facts=facts), parts

    def store(self, job: Job, step: Step, judged: tuple[StepResult, list[Attachment]]) -> None:
        result, parts = judged
        Attachment.objects.bulk_create(parts)
        self.keep(job, result)
        for one in result.findings:
            if one.key in FOR_THE_PROVIDER and one.verdict is Verdict.NEEDS_REVIEW:
                part = self._part(job)
                there = replace(one, key=on_host(one.key, part.delivery.rank), reason=f"{job.label}: {one.reason}")
                put_to_provider(part.run, there)
        if step.name == "execution" and not _finished(result):
            self._stop_the_rest(job, _failed_on(job))

    def job_ended(self, job: Job) -> None:
        part = self._part(job)
        part.observed = plan.observed(self.done(job))
        part.save(update_fields=["observed"])
        mark_drift(part, part.run.version.manifest, self.done(job), part.observed)
        if job.state != Job.State.FINISHED:
            self._stop_the_rest(job, _lost(job))

    def _stop_the_rest(self, job: Job, reason: str) -> None:
        """A leader whose own workload has ended goes on, and says what failed."""
        leader = Job.objects.get(pk=job.leader_id)  # type: ignore[misc]
        past = leader.steps.filter(name="execution").exclude(ending="").exists()
        stop([*leader.followers.active().exclude(pk=job.pk), *([] if past else [leader])], reason)
