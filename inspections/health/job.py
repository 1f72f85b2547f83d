"""A health check's job: an inspection's steps, judged together after the last."""

from typing import Any

from common.live import announce
from common.text import listed
from inspections import live, local
from inspections.health.comparing import UNREADABLE, new_faults
from inspections.models import Fault, HealthCheck
from inspections.readers import saved
from inspections.reports import past, pinned_report
from inspections.verdicts import Limit
from orders.access import add_order_history
from remote.agent import step_of
from remote.jobs import outcome_of
from remote.models import Job
from remote.steps import Outcome, Step

_NOT_LOADED = Limit(
    check="Load", reason="This login reaches more GPUs than were rented, or none, so no GPU was put under load."
)


def options_of(check: HealthCheck) -> live.Options:
    terms = check.delivery.terms
    return live.Options(
        vendor=terms.vendor,
        count=terms.gpu_count,
        burn_seconds=check.burn_seconds,
        python=check.python,
        ports=bool(terms.network_ports),
    )


def gathered_by(job: Job) -> saved.Gathered:
    gathered = saved.Gathered.empty()
    for row in job.steps.exclude(ending="").order_by("created_at"):
        local.add_step(gathered, step_of(row.spec), outcome_of(job, row))
    return gathered


def _check_of(job: Job) -> HealthCheck:
    return HealthCheck.objects.select_related("delivery__order").get(job=job)


def _rented(check: HealthCheck) -> list[str]:
    return list(check.delivery.gpus.values_list("uuid", flat=True))


class HealthJob:
    def request(self, job: Job, name: str) -> Step | None:
        check = _check_of(job)
        return live.request(name, options_of(check)) if check.may_load or not live.STEPS[name].loads else None

    def judge(self, job: Job, step: Step, outcome: Outcome) -> dict[str, Any]:
        check = _check_of(job)
        if live.STEPS[step.name].identifies and check.burn_seconds:
            seen = max((len(reading.gpus) for reading in local.read(gathered_by(job))), default=0)
            return {"may_load": 0 < seen <= check.delivery.terms.gpu_count}
        if step.name != job.plan[-1].name:
            return {}
        report = pinned_report(check.delivery)
        result = local.assessed(
            gathered_by(job),
            check.delivery.terms,
            [_NOT_LOADED] if check.burn_seconds and not check.may_load else [],
            known_uuids=_rented(check),
            **(past.in_report(report) if report else {}),
        )
        return {"verdict": result["verdict"], "result": result | {"simulated": job.host.simulated}}

    def store(self, job: Job, step: Step, judged: dict[str, Any]) -> None:
        if judged:
            HealthCheck.objects.filter(job=job).update(**judged)

    def job_ended(self, job: Job) -> None:
        check = _check_of(job)
        announce(check.order.group)
        if check.result is None:
            return
        report, told = pinned_report(check.delivery), set(check.delivery.faults.values_list("key", flat=True))
        news = new_faults(check.result, report, _rented(check))
        # A hanging driver reports no fault. A login that never had the vendor's tools has lost nothing.
        read_before = check.delivery.health_checks.filter(result__gpus__0__present=True)
        if not (news or check.result["gpus"]) and read_before.exists():
            news = [UNREADABLE]
        found = {fault.key[:300]: fault for fault in news}
        faults = Fault.objects.bulk_create(
            Fault(
                delivery=check.delivery, found_by=check, key=key, gpu=one.gpu[:150], verdict=one.verdict, text=one.text
            )
            for key, one in found.items()
            if key not in told
        )
        if faults:
            summary = f"New fault. {listed([str(fault).removesuffix('.') for fault in faults], 3)}."
            details = [{"gpu": fault.gpu, "verdict": fault.verdict, "text": fault.text} for fault in faults]
            link = check.get_absolute_url()
            add_order_history(check.order, None, "fault.found", summary, link=link, faults=details)
