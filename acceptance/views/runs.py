"""A run's pages, its files and its record."""

import json
from dataclasses import replace
from typing import Any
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
from acceptance.status.coverage import load_points
from acceptance.status.decider import Decider
from acceptance.status.numbers import numbers_of
from acceptance.status.standing import Standing
from acceptance.status.summary import summary_of
from acceptance.steps.context import ROLLBACK_CHECK
from acceptance.steps.kinds.gpu_load import LOAD
from acceptance.views.environments import rights
from accounts.roles import actor_of, require_member
from common.pages import button_press, form_page, page_of

PICTURES_A_PAGE = 6


def _frame(request: HttpRequest, pk: UUID) -> dict[str, Any]:
    """What is above the tabs, on each of them."""
    actor = actor_of(request)
    run = run_for(actor, pk)
    standing = Standing(run)
    summary, banner = summary_of(standing), run_banner(actor, standing)
    said = [*(one.check.reason for one in summary.causes), *summary.caveats, standing.stale]
    said += [decision.reason for decision in (standing.rejected, standing.declined) if decision]
    repeats = any(banner.detail.startswith(text.rstrip(".")) for text in said if text.rstrip("."))
    return rights(request, run.environment) | {
        "run": run,
        "standing": standing,
        "summary": summary,
        "next": replace(banner, detail="") if repeats else banner,
        "decider": Decider(actor, standing),
        "pictures": files.pictures_of([one.check for one in standing.checks]),
    }


def _headings(standing: Standing) -> dict[str, str]:
    """What the log says above each step's output."""
    headings = {step.name: step.label for step in standing.steps}
    return headings | {ROLLBACK_CHECK: _("Rollback check: the reference’s output, not this version’s")}


def run(request: HttpRequest, pk: UUID) -> HttpResponse:
    context = _frame(request, pk)
    run, standing = context["run"], context["standing"]
    context |= {
        "numbers": numbers_of(standing),
        "sheet": files.contact_sheet(run, context["pictures"][:1]),
        "headings": _headings(standing),
    }
    return render(request, "acceptance/run.html", context)


def images(request: HttpRequest, pk: UUID) -> HttpResponse:
    context = _frame(request, pk)
    page = page_of(request, context["pictures"], PICTURES_A_PAGE)
    context |= {"page": page, "sheet": files.contact_sheet(context["run"], list(page))}
    return render(request, "acceptance/run_images.html", context)


def gpus(request: HttpRequest, pk: UUID) -> HttpResponse:
    context = _frame(request, pk)
    context["load"] = next((one.check for one in context["standing"].checks if one.check.key == LOAD.key), None)
    return render(request, "acceptance/run_gpus.html", context)


def changes(request: HttpRequest, pk: UUID) -> HttpResponse:
    context = _frame(request, pk)
    return render(request, "acceptance/run_changes.html", context | {"changes": changes_in_run(context["run"])})


def log(request: HttpRequest, pk: UUID) -> HttpResponse:
    context = _frame(request, pk)
    return render(request, "acceptance/run_log.html", context | {"headings": _headings(context["standing"])})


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
