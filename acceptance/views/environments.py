"""The pages of an environment and of its manifest versions."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from acceptance import forms
from acceptance.access import environment_for, survey_for, version_for
from acceptance.actions.environments import add_environment, add_version
from acceptance.jobs.builds import old_builds
from acceptance.manifest import read_source
from acceptance.manifest.source import MAX_SAVED_BYTES
from acceptance.models import Environment, KeptOutput
from acceptance.status.banners import banner_of
from acceptance.status.changes import changes_in_version
from acceptance.status.environments import status_of
from acceptance.status.handover import LaunchReview
from acceptance.status.overview import runs_with_state, version_rows
from acceptance.status.task_references import workdirs_of
from acceptance.steps.builds import SETUP
from acceptance.turns import environment_turns, switch_party
from acceptance.views.drafts import first_draft, with_pasted_packages
from accounts.roles import actor_of, require_member, works_in
from common.errors import BadInput, TooLarge
from common.pages import form_page
from common.text import decode
from orders.access import acceptance_owner, order_for, owns_switch
from remote.jobs import GAVE_WAY

LATEST = 10  # of each list; a link leads to the rest


def rights(request: HttpRequest, environment: Environment) -> dict[str, Any]:
    """What every page below an environment needs to know."""
    actor, order = actor_of(request), environment.order
    member = works_in(actor, order.team_id)
    return {
        "order": order,
        "environment": environment,
        "member": member,
        "can_run": member and bool(order.time_left),
    }


def new_environment(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    require_member(actor, order.team_id)
    return form_page(
        request,
        forms.EnvironmentForm,
        lambda data: add_environment(actor=actor, order=order, **data),
        title=_("Add an environment"),
        intro=_("Each environment has its own manifest, reference and tasks."),
        button=_("Add"),
        back=order.get_absolute_url(),
    )


def environment(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    environment = environment_for(actor_of(request), reference, name)
    reference_run, runs = environment.reference_run, runs_with_state(environment.runs.all())[:LATEST]
    status = status_of(environment)
    context = rights(request, environment) | {
        "next": banner_of(actor_of(request), environment_turns(status), [environment]),
        "rows": [row for row in version_rows([environment], LATEST)[environment.pk] if row.role != "reference"],
        "runs": runs,
        "switches": environment.switches.select_related("run__version", "decided_by").order_by("-created_at")[:LATEST],
        "retrieval": status.retrieval,
        "rollback_request": status.rollback_request,
        "owns_switch": owns_switch(actor_of(request), environment.order),
        "switch_owner": switch_party(status.owners).name,
    }
    builds = any(step.name == SETUP for run in runs for step in run.job.plan)
    if builds and (delivery := environment.order.live_delivery()):
        context["old_builds"] = len(set(old_builds(delivery).values()))
    if reference_run:
        if reference_run.version.manifest.source:
            context["folder"] = workdirs_of([reference_run.pk]).get(reference_run.pk)
        looks = reference_run.drift_checks.filter(job__leader=None).exclude(job__reason=GAVE_WAY)
        context |= {
            "reference": status.reference,
            "launch": LaunchReview(reference_run.version),
            "kept_output": KeptOutput.of(reference_run),
            "drift": looks.select_related("job").order_by("created_at").last(),
        }
    return render(request, "acceptance/environment.html", context)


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


def version(request: HttpRequest, pk: UUID) -> HttpResponse:
    version = version_for(actor_of(request), pk)
    reference = version.environment.reference_run
    is_reference = bool(reference and reference.version_id == version.pk)
    context = {
        "version": version,
        "is_reference": is_reference,
        "changes": None if is_reference else changes_in_version(version),
        "runs": runs_with_state(version.runs.all())[:LATEST],
        "launch": LaunchReview(version),
        "owns_acceptance": actor_of(request) == acceptance_owner(version.environment.order),
    }
    return render(request, "acceptance/version.html", rights(request, version.environment) | context)
