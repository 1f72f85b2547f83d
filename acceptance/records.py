"""The acceptance record: written and signed once, when a run is accepted."""

import hashlib
import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from acceptance.jobs.attempts import attempts, with_outcomes
from acceptance.jobs.drift import label
from acceptance.models import AcceptanceRecord, Check, Decision, Run
from acceptance.status.coverage import coverage_of, coverage_rows
from acceptance.status.standing import CheckStanding, Standing
from acceptance.steps.context import LOOSENED
from acceptance.steps.plan import step_names
from accounts.signing import sign
from common.database import release_connection
from common.envelopes import ACCEPTANCE_RECORD, statement
from common.errors import Refused
from common.pdf import render_pdf
from common.text import counted, listed
from common.verdicts import Verdict
from inspections.reports import pinned_report
from orders.access import switch_owner

LIMITS = (
    "This test covers the acceptance set on this host at the time of the run. "
    "It does not prove larger volumes or continuous load."
)
_ROLES = {"accept": "acceptance owner", "review": "check owner", "reassign": "team admin"}
_EVIDENCE = ("step", "key", "name", "required", "verdict", "expected", "observed", "reason")


def record_of(run: Run) -> AcceptanceRecord:
    record = AcceptanceRecord.objects.filter(run=run).select_related("run__job").first()
    if record is None:
        raise Refused("run_not_accepted", "Only an accepted run has a record.")
    return record


def record_pdf(record: AcceptanceRecord) -> bytes:
    key_id, team = record.envelope["signatures"][0]["keyid"], record.run.job.team_id
    release_connection()
    return render_pdf(Path(__file__).with_name("record.typ"), record.predicate | {"key_id": key_id}, owner=team)


def run_evidence(run: Run) -> bytes:
    """The bytes whose SHA-256 a record gives as `run`."""
    evidence = {
        "id": str(run.pk),
        "manifest_sha256": run.manifest_sha256,
        "verdict": run.verdict,
        "host": run.observed,
        "checks": list(run.job.checks.values(*_EVIDENCE)),
    }
    return json.dumps(evidence, sort_keys=True, separators=(",", ":")).encode()


def issue_record(standing: Standing, accepted: Decision) -> AcceptanceRecord:
    run = standing.run
    report = pinned_report(run.delivery)
    loading = run.job.judged_steps.filter(name="loading").values_list("facts__inputs__sha256", flat=True).first()
    digests = {
        "manifest": run.manifest_sha256,
        "inputs": loading,
        "run": hashlib.sha256(run_evidence(run)).hexdigest(),
        "inspection": report.sha256 if report else None,
    }
    subjects = {name: digest for name, digest in digests.items() if digest}
    inspection = f"{report.code} ({report.verdict.replace('_', ' ')})" if report else "None was issued before delivery"
    earlier = _earlier_attempts(run)
    covered = coverage_of(run)
    predicate = {
        "title": "Acceptance record",
        "simulated": run.simulated or bool(report and report.simulated),
        "order": run.order.code,
        "environment": run.environment.name,
        "version": run.version.number,
        "run": str(run.pk),
        "verdict": run.verdict,
        "accepted_at": accepted.created_at.isoformat(),
        "accepted_by": {"by": accepted.decided_by.name_and_address, "role": _role(accepted)},
        "two_person_rule": run.order.team.two_person_rule,
        "summary": _summary(standing, accepted, inspection, earlier, covered),
        "coverage": covered,
        "earlier_attempts": earlier,
        "checks": [_check(one) for one in standing.decidable if one.resolution in ("passed", "reviewed")],
        "gaps": [_check(one) for one in standing.gaps],
        "digests": [list(pair) for pair in subjects.items()],
        "limits": LIMITS,
    }
    envelope = sign(statement(subjects, ACCEPTANCE_RECORD, predicate))
    return AcceptanceRecord.objects.create(run=run, predicate=predicate, envelope=envelope)


def _summary(
    standing: Standing, accepted: Decision, inspection: str, earlier: list[dict[str, Any]], covered: dict[str, Any]
) -> list[list[str]]:
    run, order = standing.run, standing.run.order
    packages = [f"package:{name}" for name in run.version.manifest.dependencies]
    surveyed = [
        f"{label(item)} {run.observed[item]}" if item not in ("gpu", "os") else run.observed[item]
        for item in ("gpu", "driver", "cuda", "rocm", "os", "image os", "python", *packages[:8])
        if item in run.observed
    ]
    resolutions = [one.resolution for one in standing.decidable]
    owner = switch_owner(order)
    next_decider = owner.name_and_address if owner else "The provider’s approvers"
    failures = sum(bool(attempt["failures"]) for attempt in earlier)
    rows = [
        ["Order", f"{order.code}, {order.team}"],
        ["Accepted", f"{run.version.application}: {run.version}, run {run.number}"],
        ["Environment surveyed", "; ".join(surveyed) or "Not surveyed"],
        ["Acceptance set", run.observed.get("inputs", "The manifest names no inputs")],
        ["Inspection report", inspection],
        ["Accepted checks", f"{resolutions.count('passed')} passed, {resolutions.count('reviewed')} reviewed"],
        ["Remaining gaps", _gaps(standing)],
        ["Earlier attempts", f"{len(earlier):,}, of which {failures:,} failed" if earlier else "None"],
        ["Decided by", f"{accepted.decided_by.name_and_address} on {accepted.created_at:%Y-%m-%d at %H:%M} UTC"],
        ["Reason", accepted.reason],
        ["Signers", _signers(standing, accepted)],
        ["Two-person rule", _two_person_rule(standing)],
        ["Decides next", f"{next_decider}, on adoption"],
        ["Limits", LIMITS],
    ]
    if built := _built_from(run):
        rows.insert(3, ["Built from", built])
    if disputes := _disputes(standing):
        rows.insert(7, ["Refused or reassigned", disputes])
    if standing.loosened:
        stories = [f"{one.check.name.removeprefix('Loosened: ')}: {one.check.reason}" for one in standing.loosened]
        rows.insert(7, ["Loosened criteria", "\n".join(stories)])
    if way_back := standing.rollback_check:
        rows.insert(7, ["Rollback check", way_back.verdict.label if way_back.verdict else "Not checked"])
    return [*rows[:4], *coverage_rows(covered), *rows[4:]]


def _built_from(run: Run) -> str:
    manifest, seen = run.version.manifest, run.observed
    parts = [
        manifest.source and f"Commit {manifest.source.commit} of {manifest.source.git}",
        manifest.container and f"Image {manifest.container.image}, {seen.get('image', 'not identified')}",
        manifest.lock and f"Lock file {manifest.lock}, {seen.get('lock', 'not read')}",
    ]
    return "\n".join(str(part) for part in parts if part)


def _gaps(standing: Standing) -> str:
    names = [one.check.name for one in standing.gaps]
    return f"{counted(len(names), 'gap')}: {listed(names)}" if names else "None"


def _check(one: CheckStanding) -> dict[str, Any]:
    """With every decision on it, so that an owner who was overruled or replaced shows."""
    return {name: getattr(one.check, name) for name in _EVIDENCE} | {
        "resolution": one.resolution,
        "named_owner": one.check.owner,
        "decisions": [
            {
                "by": decision.decided_by.name_and_address,
                "role": _role(decision),
                "did": _deed(decision, one),
                "reason": decision.reason,
                "run": str(decision.run_id),
            }
            for decision in one.decisions
        ],
    }


def _deed(decision: Decision, one: CheckStanding) -> str:
    where = "" if decision.run_id == one.check.job_id else f" in run {decision.run.number}"
    if decision.new_owner:
        return f"reassigned it to {decision.new_owner.name_and_address}{where}"
    if one.check.step == LOOSENED:
        return f"{'signed it off' if decision.verdict == Verdict.PASSED else 'refused it'}{where}"
    return f"reviewed it as {decision.verdict}{where}" if decision.verdict else "accepted the gap"


def _role(decision: Decision) -> str:
    return listed(_roles(decision))


def _roles(decision: Decision) -> list[str]:
    if decision.kind == Decision.Kind.GAP:
        return ["check owner"] * decision.as_check_owner + ["switch owner"] * decision.as_switch_owner
    return [_ROLES[decision.kind]]


def _signers(standing: Standing, accepted: Decision) -> str:
    roles: dict[str, dict[str, None]] = defaultdict(dict)
    for decision in (accepted, *(decision for one in standing.decidable for decision in one.decisions)):
        roles[decision.decided_by.name_and_address] |= dict.fromkeys(_roles(decision))
    return "\n".join(f"{name}: {listed(list(held))}" for name, held in roles.items())


def _two_person_rule(standing: Standing) -> str:
    if not standing.run.order.team.two_person_rule:
        return "Off at acceptance: whoever accepted a run could also adopt it"
    alone = [
        f"“{one.check.name}”"
        for one in standing.gaps
        if one.check.affects_service and len({signature.decided_by for signature in one.gap_signatures}) == 1
    ]
    if alone:
        return f"On at acceptance, but while it was off one person signed twice for {listed(alone)}"
    return "On at acceptance: whoever accepted a run could not also adopt it"


def _earlier_attempts(run: Run) -> list[dict[str, Any]]:
    """Oldest first, so that a pass at the third try does not read as one at the first."""
    earlier = [one for one in reversed(attempts(run.version, run.baseline_run)) if one.created_at < run.created_at]
    failures = defaultdict(list)
    checks = Check.objects.filter(job__in=[one.pk for one in earlier], step__in=step_names(), required=True)
    for check in with_outcomes(checks).filter(outcome=Verdict.FAILED):
        failures[check.job_id].append({"key": check.key, "name": check.name, "reason": check.finding})
    return [
        {
            "run": str(one.pk),
            "number": one.number,
            "environment": one.version.environment.name,
            "version": one.version.number,
            "kind": one.kind,
            "state": one.job.state,
            "verdict": one.verdict,
            "failures": failures[one.pk],
        }
        for one in earlier
    ]


def _disputes(standing: Standing) -> str:
    return " ".join(
        f"“{one.check.name}”: {decision.decided_by.email} {_deed(decision, one)}."
        for one in standing.decidable
        for decision in one.decisions
        if decision.new_owner or decision.verdict == Verdict.FAILED
    )
