"""The manifest editor."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from acceptance.access import environment_for, survey_for
from acceptance.actions.environments import add_version
from acceptance.manifest import read_source
from acceptance.manifest.source import MAX_SAVED_BYTES
from acceptance.models import Environment
from acceptance.views.drafts import first_draft, with_pasted_packages
from acceptance.views.environments import rights
from accounts.roles import actor_of, require_member
from common.errors import BadInput, TooLarge
from common.text import decode


def editor(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    actor = actor_of(request)
    environment = environment_for(actor, reference, name)
    require_member(actor, environment.order.team_id)
    source, packages = request.POST.get("source", ""), request.POST.get("packages", "")
    errors: Any = []
    status = 200
    try:
        if request.method != "POST":
            source = _starting_text(request, environment)
        else:
            if upload := request.FILES.get("file"):
                saved = upload.read(MAX_SAVED_BYTES + 1)
                source = read_source(saved) if len(saved) > MAX_SAVED_BYTES else decode(saved)
            # A version cannot be changed, so a list still in the paste box is never saved unseen, or lost.
            if not packages.strip() and "add_packages" not in request.POST:
                return redirect(add_version(actor=actor, environment=environment, source=source))
            source, packages = with_pasted_packages(source, packages), ""
            messages.success(request, _("The packages are now under dependencies. Look them over, then save."))
    except (BadInput, TooLarge) as problem:
        errors, status = problem.details.get("errors") or [{"message": problem.message}], problem.status
    context = {"source": source, "packages": packages, "errors": errors, "number": environment.versions.count() + 1}
    return render(request, "acceptance/editor.html", rights(request, environment) | context, status=status)


def _starting_text(request: HttpRequest, environment: Environment) -> str:
    number, survey = request.GET.get("from", ""), request.GET.get("survey", "")
    if number.isdecimal() and len(number) < 9:
        return get_object_or_404(environment.versions, number=number).source
    try:
        return survey_for(actor_of(request), UUID(survey)).draft or first_draft(environment)
    except ValueError:
        return first_draft(environment)
