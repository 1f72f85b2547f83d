"""The checks that rest on what staff saw and on how far a live inspection got, rather than on tool output."""

from typing import Any

from common.text import listed
from common.verdicts import Finding, Verdict
from inspections import live
from inspections.models import Condition, Inspection, LiveRun
from remote.models import Event, Job
from remote.steps import Ending

PART_NAMES = {"chassis": "Chassis", "connectors": "Connectors", "fans": "Fans", "labels": "Labels", "damage": "Damage"}
DAMAGE_NAMES = {"not_checked": "Not checked", "good": "None seen", "worn": "Cosmetic only", "defective": "Damaged"}
LOT_REASON = "It is offered as a lot, so its parts were not tested one by one."


def condition_rows(inspection: Inspection) -> list[dict[str, str]]:
    rows = []
    for part in Inspection.PARTS:
        seen = inspection.condition.get(part, {})
        state = Condition(seen.get("state", Condition.NOT_CHECKED))
        verdict = {Condition.NOT_CHECKED: Verdict.NOT_CHECKED, Condition.DEFECTIVE: Verdict.FAILED}.get(state)
        carried = f"Carried forward from {seen['seen_on']}." if "seen_on" in seen else ""
        rows.append(
            {
                "part": part,
                "name": PART_NAMES[part],
                "state": state.value,
                "label": DAMAGE_NAMES[state] if part == "damage" else str(state.label),
                "verdict": (verdict or Verdict.PASSED).value,
                "note": f"{sentence(seen.get('note', ''))} {carried}".strip() if carried else seen.get("note", ""),
            }
        )
    return rows


def carried_forward(inspection: Inspection) -> str:
    days = [seen["seen_on"] for seen in inspection.condition.values() if "seen_on" in seen]
    return f"Nobody looked at the unit this time. What was seen on {min(days)} is carried forward." if days else ""


def judge_condition(inspection: Inspection) -> Finding:
    rows = condition_rows(inspection)
    defects = [f"{row['name']}: {sentence(row['note'])}" for row in rows if row["verdict"] == Verdict.FAILED]
    unseen = [row["part"] for row in rows if row["verdict"] == Verdict.NOT_CHECKED]
    if defects:
        verdict, reason = Verdict.FAILED, " ".join(defects)
    elif unseen:
        verdict, reason = Verdict.NOT_CHECKED, f"Not inspected: {listed(unseen)}."
    else:
        verdict, reason = Verdict.PASSED, ""
    observed = "" if reason else carried_forward(inspection) or "No defect seen."
    return Finding(key="condition", name="Visual condition", verdict=verdict, observed=observed, reason=reason)


def judge_power(inspection: Inspection) -> Finding:
    verdict, reason = {
        Inspection.Power.ON: (Verdict.PASSED, ""),
        Inspection.Power.FAILS: (Verdict.FAILED, "It does not power on."),
        Inspection.Power.UNAVAILABLE: (Verdict.NOT_CHECKED, "It could not be powered."),
        Inspection.Power.NOT_TRIED: (Verdict.NOT_CHECKED, "No attempt to power it on was recorded."),
    }[Inspection.Power(inspection.power)]
    note = sentence(inspection.power_note)
    observed = "" if reason else f"It powers on. {note}".strip()
    return Finding(
        key="power", name="Power-on", verdict=verdict, observed=observed, reason=reason and f"{reason} {note}".strip()
    )


def judge_lot(inspection: Inspection) -> list[Finding]:
    lot = Finding(key="lot", name="Tests of each part", verdict=Verdict.NOT_CHECKED, reason=LOT_REASON)
    return [lot] if inspection.as_lot else []


def planned_steps(run: LiveRun) -> list[str]:
    return [step.name for step in run.job.plan]


def step_rows(run: LiveRun) -> list[dict[str, Any]]:
    """A step is "done" when it ran to its end, which says nothing about the GPUs: the report judges those."""
    stored = {step["name"]: step for step in run.steps}
    rows = []
    for name in planned_steps(run):
        step, progress = stored.get(name, {}), None
        if step:
            state = "done" if step["ending"] == Ending.COMPLETED else "not_completed"
        elif not run.job.active:
            state = "not_completed"
        elif run.job.step == name:
            state = "running"
            events = run.job.events.filter(kind=Event.Kind.PROGRESS, step=name).order_by("-number")
            progress = events.values_list("data", flat=True).first()
        else:
            state = "waiting"
        notes = [limit["reason"] for limit in step.get("limits", [])] + (step.get("cards") or [])
        notes += filter(None, [step.get("detail")])
        rows.append({"name": name, "label": live.LABELS[name], "state": state, "notes": notes, "progress": progress})
    return rows


def unfinished(run: LiveRun) -> str:
    """What a live inspection did not complete. The job's own reason stays out: it may name the host."""
    completed = {step["name"] for step in run.steps if step["ending"] == Ending.COMPLETED}
    missing = [live.LABELS[name] for name in planned_steps(run) if name not in completed]
    if not missing:
        return ""
    how = "is still under way" if run.job.active else f"was {run.job.state}"
    if run.job.state == Job.State.FINISHED:
        how = "ended"
    return f"The live inspection of {run.created_at:%Y-%m-%d %H:%M} UTC {how} without completing: {listed(missing)}."


def judge_live_runs(runs: list[LiveRun]) -> list[Finding]:
    """A later, complete run makes up for an unfinished one, but never for errors that the unfinished one saw."""
    findings = [
        Finding(
            key=f"stopped-burn-{number}",
            name="Stopped burn",
            verdict=Verdict.FAILED,
            reason=f"The burn had reported errors on GPU {listed([str(index) for index in run.burn_errors])} "
            "when it was stopped.",
        )
        for number, run in enumerate(runs, 1)
        if run.burn_errors
    ]
    compared = [step["cards"] for run in runs for step in run.steps if step.get("cards") is not None]
    if compared and (differences := compared[-1]):
        reason = " ".join(differences)
        findings.append(Finding(key="cards", name="GPUs on record", verdict=Verdict.NEEDS_REVIEW, reason=reason))
    if runs and (reason := unfinished(runs[-1])):
        findings.append(Finding(key="live", name="Live inspection", verdict=Verdict.NOT_CHECKED, reason=reason))
    return findings


def sentence(text: str) -> str:
    return text if not text or text.endswith((".", "!", "?", "。")) else f"{text}."
