"""Drive a live inspection step by step, and keep what each step brings back."""

from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from celery import current_app
from django.db import transaction

from accounts.history import add_history
from common.errors import BadInput, TooLarge
from common.text import printable
from inspections import live, readers, verdicts
from inspections.actions.drafts import new_evidence, save_draft
from inspections.actions.gpus import learn_gpus
from inspections.models import Evidence, Inspection, LiveRun
from inspections.reports.assessing import terms_of_server
from inspections.verdicts import between_servers
from orders.actions import lock_unit
from remote.models import Event, Job
from remote.steps import Ending, Outcome, Step


@dataclass
class Gathered:
    ending: Ending
    detail: str
    limits: list[dict[str, str]]
    evidence: list[Evidence] = field(default_factory=list)
    gpus: tuple[verdicts.GpuResult, ...] = ()
    all_reduce: dict[str, Any] | None = None


def run_of(job: Job) -> LiveRun:
    """Corrections copy a run only once it has ended, so while its job is driven there is one."""
    return LiveRun.objects.select_related("inspection__unit__offer", "server__unit__offer").get(job=job)


def options_of(run: LiveRun) -> live.Options:
    terms = terms_of_server(run.machine)
    chosen = {name: getattr(run, name) for name in ("burn_seconds", "depth", "python", "install")}
    network = {"ports": bool(terms.network_ports), "among": run.group_test.get("among")}
    return live.Options(vendor=terms.vendor, count=terms.gpu_count, **chosen, **network)


def burn_samples(job: Job, after: int = 0) -> list[tuple[int, live.Sample]]:
    """The burn's well-formed chart samples, with their event numbers."""
    events = job.events.filter(
        kind=Event.Kind.OBSERVATION, step=live.BURN, number__gt=after, data__name=live.BURN_SAMPLE
    )
    samples = [(event.number, live.burn_sample(event.data["data"])) for event in events.order_by("number")]
    return [(number, sample) for number, sample in samples if sample]


class InspectionJob:
    def request(self, job: Job, name: str) -> Step:
        return live.request(name, options_of(run_of(job)))

    def judge(self, job: Job, step: Step, outcome: Outcome) -> Gathered:
        # Limits go into the report; a crash's detail may hold the host's paths and logins, so only staff see it.
        collected = live.collect(step, replace(outcome, detail=""))
        limits = [{"check": row.check, "reason": row.reason} for row in collected.limits]
        gathered = Gathered(outcome.ending, printable(outcome.detail)[-1000:], limits)
        read = []
        for item in collected.evidence:
            try:
                readings = readers.read(item.data)
            except (BadInput, TooLarge):
                readings = []
                reason = "Part of its output was not understood. It is kept as evidence and proves nothing."
                gathered.limits.append({"check": live.LABELS[step.name], "reason": reason})
            origin = {"step": step.name, "moment": item.moment, "pci_order": item.pci_order}
            row = new_evidence(item.name, item.data, readings, **origin)
            if step.name == live.BETWEEN and row.formats == ["built-in-tests"]:
                # It is kept, but says nothing of this server alone: any of the others may be at fault.
                gathered.all_reduce, row.formats = asdict(between_servers.ending_of(readings[0])), []
            gathered.evidence.append(row)
            read.append(verdicts.Evidence(name=item.name, readings=readings))
        if live.STEPS[step.name].identifies:
            gathered.gpus = verdicts.assess(terms_of_server(run_of(job).machine), read).gpus
        for row in gathered.evidence:
            row.write()  # now, since `store` holds locks
        return gathered

    def store(self, job: Job, step: Step, judged: Gathered) -> None:
        unit = lock_unit(run_of(job).inspection.unit_id)
        run = run_of(job)  # read again under the lock: staff may be editing the draft
        draft = run.inspection
        for row in judged.evidence:
            row.inspection, row.live_run, row.server = draft, run, run.server
            row.save()
        differences = learn_gpus(run.machine, judged.gpus)
        for difference in differences:
            add_history(None, "gpu.differs", difference, subject=unit.pk, link=run.get_absolute_url())
        compared = differences if any(gpu.present for gpu in judged.gpus) else None
        run.steps.append(
            {
                "name": step.name,
                "ending": judged.ending,
                "detail": judged.detail,
                "limits": judged.limits,
                "cards": compared,
            }
        )
        if judged.all_reduce:
            run.group_test["ending"] = judged.all_reduce
        whole = judged.ending is Ending.COMPLETED and all(row.formats for row in judged.evidence)
        if step.name == live.BURN and not whole:
            run.burn_errors = gpus_with_errors(job)
        run.save()
        if judged.ending is Ending.COMPLETED and draft.power == Inspection.Power.NOT_TRIED:
            draft.power = Inspection.Power.ON
        save_draft(draft, None)

    def job_ended(self, job: Job) -> None:
        lock_unit(run_of(job).inspection.unit_id)
        run = run_of(job)
        if not any(step["name"] == live.BURN for step in run.steps):
            run.burn_errors = gpus_with_errors(job)
            run.save()
        if run.server:  # a sweep repeats this, should the message be lost
            task = "inspections.tasks.test_between_servers"
            transaction.on_commit(partial(current_app.send_task, task, retry=False, ignore_result=True), robust=True)
        if run.group_test:
            return save_draft(run.inspection, None)
        of = f" of {run.server}" if run.server else ""
        save_draft(run.inspection, None, "inspection.ended", f"The live inspection{of} ended: {job.state}.")


def gpus_with_errors(job: Job) -> list[int]:
    return sorted({gpu for _, sample in burn_samples(job) for gpu, errors in enumerate(sample.errors) if errors})
