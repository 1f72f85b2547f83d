"""The manifest editor, and the check that it asks for as one types."""

from dataclasses import asdict, dataclass
from functools import cache
from hashlib import sha256
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from acceptance.access import environment_for, survey_for
from acceptance.actions.environments import add_version
from acceptance.manifest import ManifestError, load_manifest, read_source
from acceptance.manifest.document import parse
from acceptance.manifest.drafts import with_dependencies
from acceptance.manifest.outline import outline
from acceptance.manifest.source import MAX_SAVED_BYTES
from acceptance.models import Environment, ManifestVersion, Survey
from acceptance.views.drafts import first_draft, next_after, with_pasted_packages
from acceptance.views.environments import rights
from accounts.roles import actor_of, require_member
from common.errors import BadInput, TooLarge
from common.templatetags.parts import coded
from common.text import decode


@dataclass
class _Boxes:
    """What the page's text boxes hold."""

    source: str
    packages: str = ""
    displaced: str = ""  # what was typed before a file took its place


@login_not_required
def editor(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    boxes = _Boxes(request.POST.get("source", ""), request.POST.get("packages", ""))
    if not request.user.is_authenticated:
        if boxes.source:  # a redirect would throw the text away
            return render(request, "acceptance/editor_signed_out.html", {"boxes": boxes}, status=403)
        return redirect_to_login(request.get_full_path())
    environment = _writable(request, reference, name)
    context: dict[str, Any] = {}
    status = 200
    try:
        if request.method != "POST":
            boxes.source, context["after"] = _starting_text(request, environment)
        elif version := _submit(request, environment, boxes):
            return redirect(version)
    except (BadInput, TooLarge) as problem:
        context["errors"], status = _errors(problem), problem.status
    context |= {"source": boxes.source, "boxes": boxes, "number": environment.versions.count() + 1, "keys": _keys()}
    return render(request, "acceptance/editor.html", rights(request, environment) | context, status=status)


@require_POST
def check(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    """What saving would say. Nothing is stored."""
    environment = _writable(request, reference, name)
    same = None
    try:
        source = read_source(request.POST.get("source", ""))
        reason = load_manifest(source).change.reason
    except (BadInput, TooLarge) as problem:
        marks = [error | {"severity": "error"} for error in _errors(problem)]
    else:
        same = environment.versions.filter(sha256=sha256(source.encode()).hexdigest()).order_by("number").last()
        marks = []
        if reason and (latest := environment.latest_version()) and latest.manifest.change.reason == reason:
            message = _("This is version %(number)s’s reason, word for word.") % {"number": latest.number}
            marks = [{"line": parse(source).line_at(("change", "reason")), "message": message, "severity": "warning"}]
    shown = [mark | {"html": coded(mark["message"])} for mark in marks]
    return JsonResponse({"marks": shown, "saved_as": same.number if same else None})


def _writable(request: HttpRequest, reference: str, name: str) -> Environment:
    environment = environment_for(actor_of(request), reference, name)
    require_member(actor_of(request), environment.order.team_id)
    return environment


def _starting_text(request: HttpRequest, environment: Environment) -> tuple[str, ManifestVersion | None]:
    """The text, and the version that it was made from."""
    number = request.GET.get("from", "")
    if number.isdecimal() and len(number) < 9:
        version = get_object_or_404(environment.versions, number=number)
        return next_after(version), version
    try:
        surveyed = survey_for(actor_of(request), UUID(request.GET.get("survey", ""))).draft
    except ValueError:
        surveyed = ""
    return (surveyed, None) if surveyed else (first_draft(environment), environment.latest_version())


def _submit(request: HttpRequest, environment: Environment, boxes: _Boxes) -> ManifestVersion | None:
    """Save a version, or else change the boxes as the pressed button asks."""
    if upload := request.FILES.get("file"):
        saved = upload.read(MAX_SAVED_BYTES + 1)
        text = read_source(saved) if len(saved) > MAX_SAVED_BYTES else decode(saved)
        boxes.source, boxes.displaced = text, boxes.source
    if "add_surveyed" in request.POST:
        boxes.source = with_dependencies(boxes.source, _surveyed_packages(environment))
    # A version cannot be changed, so a list still in the paste box is never saved unseen, or lost.
    elif boxes.packages.strip() or "add_packages" in request.POST:
        boxes.source, boxes.packages = with_pasted_packages(boxes.source, boxes.packages), ""
    else:
        return add_version(actor=actor_of(request), environment=environment, source=boxes.source)
    messages.success(request, _("The packages are now under `dependencies`. Look them over, then save."))
    return None


def _surveyed_packages(environment: Environment) -> dict[str, str | None]:
    surveys = Survey.objects.filter(environment=environment, against=None, job__leader=None)
    survey = surveys.order_by("created_at").last()
    if not survey or not survey.draft:
        raise BadInput("no_survey", _("No survey has finished. Survey this host, and wait for its result."))
    return load_manifest(survey.draft).dependencies


def _errors(problem: BadInput | TooLarge) -> list[dict[str, Any]]:
    return (
        [asdict(error) for error in problem.errors]
        if isinstance(problem, ManifestError)
        else [{"message": problem.message}]
    )


@cache
def _keys() -> dict[str, Any]:
    return outline(coded)
