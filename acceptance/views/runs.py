"""A run's page, its files and its record."""

import json
from uuid import UUID

from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from acceptance import files, forms
from acceptance.access import run_for, version_for
from acceptance.actions.runs import cancel, start_run
from acceptance.records import record_of
from acceptance.status.banners import run_banner
from acceptance.status.changes import changes_in_run
from acceptance.status.coverage import load_events, load_points
from acceptance.status.decider import Decider
from acceptance.status.standing import Standing
from acceptance.views.environments import rights
from accounts.roles import actor_of, require_member
from common.pages import button_press, form_page


def run(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor = actor_of(request)
    run = run_for(actor, pk)
    standing = Standing(run)
    context = {
        "run": run,
        "standing": standing,
        "steps": standing.shown_steps,
        "next": run_banner(actor, standing),
        "changes": changes_in_run(run) if run.baseline_run_id and not run.diagnostic else None,
        "decider": Decider(actor, standing),
        "plots_load": run.version.manifest.execution.gpus and (run.job.active or load_events(run).exists()),
    }
    return render(request, "acceptance/run.html", rights(request, run.environment) | context)


def load(request: HttpRequest, pk: UUID) -> HttpResponse:
    run, after = run_for(actor_of(request), pk), request.GET.get("after", "")
    return JsonResponse({"samples": load_points(run, int(after) if after.isdecimal() and len(after) < 10 else 0)})


@require_POST
def start(request: HttpRequest, pk: UUID, trial: bool = False) -> HttpResponse:
    actor = actor_of(request)
    version = version_for(actor, pk)
    return button_press(
        request, lambda: start_run(actor=actor, version=version, trial=trial), back=version.get_absolute_url()
    )


def diagnose(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor = actor_of(request)
    version = version_for(actor, pk)
    require_member(actor, version.environment.order.team_id)
    return form_page(
        request,
        forms.DiagnosticForm,
        lambda data: start_run(actor=actor, version=version, **data),
        title=_("Diagnose version %(number)s") % {"number": version.number},
        intro=_("A diagnostic run helps to find a fault. It can never be accepted."),
        button=_("Start the diagnostic run"),
        builds=version.manifest.builds,
        back=version.get_absolute_url(),
    )


@require_POST
def cancel_run(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = run_for(actor_of(request), pk)
    return button_press(request, lambda: cancel(actor=actor_of(request), work=run), back=run.get_absolute_url())


def preview(request: HttpRequest, pk: UUID, file: str) -> HttpResponse:
    return files.preview(run_for(actor_of(request), pk), file)


def record(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = run_for(actor_of(request), pk)
    context = {"run": run, "record": record_of(run).predicate, "standing": Standing(run)}
    return render(request, "acceptance/record.html", rights(request, run.environment) | context)


def signed_record(request: HttpRequest, pk: UUID) -> FileResponse:
    run = run_for(actor_of(request), pk)
    envelope = json.dumps(record_of(run).envelope).encode()
    return files.as_download(envelope, files.record_name(run, "dsse.json"), "application/json")
