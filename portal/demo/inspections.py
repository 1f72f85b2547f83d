"""Inspect the demo's units and issue their reports, through the same actions as staff use."""

import io
from collections.abc import Sequence
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from accounts.models import User
from inspections.actions.between_servers import carry_on
from inspections.actions.drafts import add_photos, edit_draft, open_draft, open_draft_of
from inspections.actions.issuing import issue_report
from inspections.actions.live_runs import inspect_live
from inspections.models import Condition, Inspection, LiveRun
from orders.models import Unit
from portal.demo.waiting import ended
from remote.models import Job

BURN_SECONDS = 1


def issue_sample_reports(operator: User, units: Sequence[Unit]) -> None:
    """Carries on from wherever an earlier start stopped."""
    waiting = [unit for unit in units if unit.reports.count() <= (unit.servers.count() > 1)]  # the rack has a past
    runs = {unit: _live_run(operator, unit) for unit in waiting if unit.host}
    for unit in waiting:
        if unit in runs:
            _wait_for(runs[unit])
        draft = open_draft_of(unit) or open_draft(actor=operator, unit=unit)
        edit_draft(actor=operator, inspection=draft, **(_as_found(unit) if unit.host else _unpowered_lot()))
        if not draft.photos.exists():
            for side in ("Front", "Rear"):
                files = [(f"{side}.png", _drawing(unit, side))]
                add_photos(actor=operator, inspection=draft, files=files, caption=f"{side} (a sample drawing)")
        issue_report(actor=operator, inspection=draft)


def _live_run(operator: User, unit: Unit) -> LiveRun:
    begun = LiveRun.objects.filter(inspection__unit=unit, job__state__in=[*Job.ACTIVE, Job.State.FINISHED]).last()
    return begun or inspect_live(actor=operator, unit=unit, burn_seconds=BURN_SECONDS)


def _wait_for(run: LiveRun) -> None:
    ended(run.job)
    while Inspection.objects.get(pk=run.inspection_id).tests_between:
        for job in Job.objects.active().filter(live_runs__inspection=run.inspection):
            ended(job)
        carry_on(run.inspection)


def _condition(**seen: tuple[Condition, str]) -> dict[str, dict[str, str]]:
    parts = dict.fromkeys(Inspection.PARTS, (Condition.GOOD, "")) | seen
    return {part: {"state": state, "note": note} for part, (state, note) in parts.items()}


def _as_found(unit: Unit) -> dict[str, Any]:
    labels = {"Chassis": unit.serial, "GPU baseboard": f"{unit.serial}-B", "Power supply": f"{unit.serial}-P"}
    return {
        "serials": [{"part": part, "serial": serial} for part, serial in labels.items()],
        "condition": _condition(chassis=(Condition.WORN, "Light rail marks on the lid.")),
        "publish_evidence": True,
    }


def _unpowered_lot() -> dict[str, Any]:
    return {
        "serials": [{"part": "Rack frame", "serial": "SAMPLE-FRAME-17"}, {"part": "Power strip A", "serial": ""}],
        "condition": _condition(
            fans=(Condition.NOT_CHECKED, "They cannot be spun up without power."),
            labels=(Condition.WORN, "One power strip has lost its label."),
        ),
        "power": Inspection.Power.UNAVAILABLE,
        "power_note": "The warehouse has no three-phase feed.",
        "as_lot": True,
    }


def _drawing(unit: Unit, side: str) -> bytes:
    """Stands where a photo would, and says that it is none."""
    image = Image.new("RGB", (960, 640), "#dfe4ec")
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((60, 150, 900, 470), 14, fill="#283143")
    for column in range(4):
        left = 95 + column * 197
        if side == "Front":
            for top in (185, 320):
                draw.rounded_rectangle((left, top, left + 178, top + 115), 8, fill="#3d4960")
                draw.ellipse((left + 14, top + 14, left + 28, top + 28), fill="#7edca0" if unit.host else "#283143")
        else:
            draw.ellipse((left, 220, left + 178, 398), fill="#1a2231", outline="#566174", width=6)
            draw.ellipse((left + 64, 284, left + 114, 334), fill="#566174")
    draw.text((480, 550), f"Sample drawing: {unit}", fill="#434d5e", font=ImageFont.load_default(34), anchor="mm")
    output = io.BytesIO()
    image.save(output, "PNG")
    return output.getvalue()
