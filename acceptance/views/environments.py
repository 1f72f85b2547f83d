"""The pages of an environment and of its manifest versions."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from acceptance import forms
from acceptance.access import environment_for, version_for
from acceptance.actions.environments import add_environment
from acceptance.jobs.builds import old_builds
from acceptance.models import Drift, Environment, KeptOutput
from acceptance.status.banners import banner_of
from acceptance.status.changes import changes_when_proposed
from acceptance.status.environments import EnvironmentStatus, status_of
from acceptance.status.handover import LaunchReview
from acceptance.status.overview import runs_with_state, version_rows
from acceptance.status.retrieval import copies_into_itself, version_to_follow
from acceptance.status.standing import Standing
from acceptance.status.task_references import workdirs_of
from acceptance.steps.builds import SETUP
from acceptance.turns import environment_turns, switch_party
from accounts.roles import actor_of, require_member, works_in
from common.pages import form_page
from orders.access import acceptance_owner, order_for, owns_switch
from remote.jobs import GAVE_WAY

LATEST = 6  # of each list; a link leads to the rest
_LOOKED_AT = 10  # runs, for builds to remove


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
    reference_run = environment.reference_run
    status = status_of(environment)
    context = rights(request, environment) | {
        "next": banner_of(actor_of(request), environment_turns(status), [environment]),
        "rows": [row for row in version_rows([environment], LATEST)[environment.pk] if row.role != "reference"],
        "retrieval": status.retrieval,
        "rollback_request": status.rollback_request,
        "owns_switch": owns_switch(actor_of(request), environment.order),
        "switch_owner": switch_party(status.owners).name,
    }
    if context["can_run"]:
        context |= _ways_off_the_host(status)
    runs = environment.runs.select_related("job").defer("observed").order_by("-number")[:_LOOKED_AT]
    builds = any(step.name == SETUP for run in runs for step in run.job.plan)
    if builds and (delivery := environment.order.live_delivery()):
        context["old_builds"] = len(set(old_builds(delivery).values()))
    if reference_run:
        if reference_run.version.manifest.source:
            context["folder"] = workdirs_of([reference_run.pk]).get(reference_run.pk)
        looks = reference_run.drift_checks.filter(job__leader=None).exclude(job__reason=GAVE_WAY)
        found = Drift.objects.filter(
            Q(found_by=OuterRef("job")) | Q(found_by__leader=OuterRef("job")), run=reference_run
        )
        looks = looks.annotate(found_change=Exists(found))
        context |= {
            "reference": status.reference,
            "launch": LaunchReview(reference_run.version),
            "kept_output": KeptOutput.of(reference_run),
            "drift": looks.select_related("job").order_by("created_at").last(),
        }
    return render(request, "acceptance/environment.html", context)


def _ways_off_the_host(status: EnvironmentStatus) -> dict[str, Any]:
    latest, plan = status.version, status.retrieval.plan
    if latest and latest.number != status.last_number:  # a retrieval also follows one that was only tried
        latest = status.environment.latest_version()
    version = version_to_follow(status.reference.run.version if status.reference else None, latest)
    return {
        "site_url": settings.SITE_URL,
        "exporter": version,
        "into_itself": bool(version and plan and copies_into_itself(version.manifest, plan.folder)),
    }


def version(request: HttpRequest, pk: UUID) -> HttpResponse:
    version = version_for(actor_of(request), pk)
    reference = version.environment.reference_run
    is_reference = bool(reference and reference.version_id == version.pk)
    runs = list(runs_with_state(version.runs.all())[:LATEST])
    outdated = next((Standing(run) for run in runs if getattr(run, "stale", False)), None)
    context = {
        "version": version,
        "reference": reference,
        "remedy": outdated.remedy if outdated and outdated.remedy.way != "run" else None,
        "is_reference": is_reference,
        "changes": changes_when_proposed(version),
        "runs": runs,
        "launch": LaunchReview(version),
        "owns_acceptance": actor_of(request) == acceptance_owner(version.environment.order),
    }
    return render(request, "acceptance/version.html", rights(request, version.environment) | context)
