"""An issued report, for buyers, customers, staff and whoever holds a link."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.models import StaffRole
from accounts.roles import actor_of, require_staff
from common.pages import button_press, form_page
from inspections import forms
from inspections.access import report_for, reports_for, shared_report
from inspections.actions import issuing
from inspections.layout.display import display
from inspections.models import Report
from inspections.reports import current_report, exports


@login_not_required
def report(request: HttpRequest, code: str) -> HttpResponse:
    issued = report_for(request.user, code)
    links = issued.links.order_by("created_at") if request.user.is_staff else None
    return _page(request, issued, lambda name: reverse("report-file", args=[issued.code, name]), links=links)


@login_not_required
def report_file(request: HttpRequest, code: str, name: str) -> HttpResponse:
    return exports.report_file(report_for(request.user, code), name, staff=request.user.is_staff)


@login_not_required
@never_cache
def shared(request: HttpRequest, token: str) -> HttpResponse:
    response = _page(request, shared_report(token), lambda name: reverse("shared-file", args=[token, name]))
    response["X-Robots-Tag"] = "noindex"
    return response


@login_not_required
def shared_file(request: HttpRequest, token: str, name: str) -> HttpResponse:
    return exports.report_file(shared_report(token), name, staff=request.user.is_staff)


def _page(request: HttpRequest, issued: Report, url_of: Callable[[str], str], **more: Any) -> HttpResponse:
    content = issued.document
    current = current_report(issued.unit) if hasattr(issued, "superseded_by") else None
    raw = request.user.is_staff or content["evidence_published"]
    shown = display(content, request.GET.get("server"))
    evidence = [row for row in content["evidence"] if row["file"] in shown["files"]]
    context = {
        "issued": issued,
        "report": content,
        "shown": shown,
        "files": {kind: url_of(f"report.{kind}") for kind in ("pdf", "json", "csv")},
        "envelope": url_of("report.dsse.json"),
        "photos": [(photo, url_of(photo["file"])) for photo in content["photos"]],
        "evidence": [(row, url_of(row["file"]) if raw else "") for row in evidence],
        "current": current,
        "current_readable": current and reports_for(request.user).filter(pk=current.pk).exists(),
        "site_url": settings.SITE_URL,
    }
    return render(request, "inspections/report.html", context | more)


@require_POST
def correct(request: HttpRequest, code: str) -> HttpResponse:
    actor = actor_of(request)
    issued = report_for(actor, code)
    return button_press(
        request,
        lambda: issuing.correct_report(actor=actor, report=issued),
        back=issued.get_absolute_url(),
        done=_("This draft is a copy of the report. Issuing it supersedes the report."),
    )


def share(request: HttpRequest, code: str) -> HttpResponse:
    actor = actor_of(request)
    issued = report_for(actor, code)
    require_staff(actor, StaffRole.OPERATIONS)

    def act(data: dict[str, Any]) -> Report:
        return issuing.share_report(actor=actor, report=issued, **data).report

    return form_page(
        request,
        forms.ShareForm,
        act,
        title=_("Share %(code)s") % {"code": issued.code},
        intro=_("Anyone with the link can read this report, its PDF and its photos, until you revoke it."),
        button=_("Make the link"),
        back=issued.get_absolute_url(),
        done=_("The link is ready. Copy it from “Share links”."),
    )


@require_POST
def revoke(request: HttpRequest, code: str, link_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    issued = report_for(actor, code)
    return button_press(
        request,
        lambda: issuing.revoke_link(actor=actor, report=issued, link_id=link_id).report,
        back=issued.get_absolute_url(),
        done=_("The link no longer works."),
    )
