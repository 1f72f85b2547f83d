"""Hand out the files that a run sent along. A host's bytes are never shown as they came."""

import re
from io import BytesIO
from pathlib import PurePosixPath

from django.http import FileResponse, Http404, HttpResponse

from acceptance.criteria import budget, pixels
from acceptance.models import Check, Run
from acceptance.steps.requirements import requirements_of
from common.database import release_connection
from common.errors import BadInput
from common.slots import Slots
from common.verdicts import Verdict
from remote.jobs import attachments_of
from remote.probe.limits import PART_PREFIX
from remote.steps import Attachment

PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".exr", ".ppm", ".tga")

_previews = Slots(2)  # taken before the file is read, so that those who wait hold none


def files_of(run: Run) -> dict[str, Attachment]:
    return {name: one for name, one in attachments_of(run.job, "result").items() if not name.startswith(PART_PREFIX)}


def _file(run: Run, name: str) -> Attachment:
    """The connection is handed back, since reading and decoding it may be slow."""
    if name.startswith(PART_PREFIX) or "\0" in name or not (found := attachments_of(run.job, "result", name=name)):
        raise Http404
    release_connection()
    return found[name]


def as_download(data: bytes, name: str, content_type: str = "application/octet-stream") -> FileResponse:
    safe_name = "".join(character if character.isprintable() else "_" for character in name)
    return FileResponse(BytesIO(data), as_attachment=True, filename=safe_name, content_type=content_type)


def download(run: Run, name: str) -> FileResponse:
    return as_download(_file(run, name).read(), PurePosixPath(name).name)


def requirements(run: Run) -> FileResponse:
    inventory = run.job.judged_steps.filter(name="inventory").values_list("facts", flat=True).first()
    return as_download(requirements_of(inventory or {}).encode(), "requirements.txt", "text/plain; charset=utf-8")


def preview(run: Run, name: str) -> HttpResponse:
    team, file = run.job.team_id, _file(run, name)
    try:
        with _previews.taken(team), budget.for_team(team):
            picture = pixels.preview(file.read())
    except pixels.Unreadable as error:
        raise BadInput("not_an_image", f"{name} cannot be shown: {error}") from None
    return HttpResponse(picture, content_type="image/png", headers={"Cache-Control": "private, max-age=3600"})


def pictures_of(checks: list[Check]) -> list[str]:
    """The names of those that these checks show, from the worst check on. Each check puts its own worst first."""
    ranked = sorted(checks, key=lambda check: -list(Verdict).index(Verdict(check.verdict)))
    return list(dict.fromkeys(name for check in ranked for name in check.files if name.lower().endswith(PICTURES)))


def contact_sheet(run: Run, names: list[str]) -> list[dict[str, object]]:
    """Each file of a check, beside the reference's file of the same name."""
    own = files_of(run) if names else {}
    theirs = files_of(run.baseline_run) if names and run.baseline_run else {}
    theirs |= {name: theirs[plain] for name in names if (plain := re.sub(r"^repeat \d+: ", "", name)) in theirs}
    return [
        {"name": name, "picture": name.lower().endswith(PICTURES), "own": own.get(name), "reference": theirs.get(name)}
        for name in names
    ]


def record_name(run: Run, ending: str) -> str:
    return f"{run.order.code}-{run.environment}-run-{run.number}{'-simulated' * run.simulated}.{ending}"
