"""The pages on which staff prepare a report."""

from functools import partial
from typing import Any
from uuid import UUID

from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.models import StaffRole
from accounts.roles import actor_of, require_staff
from common.pages import NextAction, button_press, form_page
from common.text import listed
from inspections import forms
from inspections.access import inspection_for, unit_for
from inspections.actions import drafts, issuing
from inspections.layout.display import display
from inspections.models import Inspection, LiveRun
from inspections.reports import document, exports


@require_POST
def open_draft(request: HttpRequest, unit_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    unit = unit_for(actor, unit_id)
    return button_press(request, lambda: drafts.open_draft(actor=actor, unit=unit), back=unit.get_absolute_url())


def draft(request: HttpRequest, inspection_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    inspection = inspection_for(actor, inspection_id)
    if inspection.issued:
        return redirect(inspection.report)
    content = document.build(inspection)
    runs = list(inspection.live_runs.select_related("job", "server"))
    shown = display(content, request.GET.get("server"))
    evidence = zip(content["evidence"], document.evidence_files(inspection).values(), strict=False)
    photos = inspection.photos.all()
    context = {
        "inspection": inspection,
        "report": content,
        "shown": shown,
        "runs": [run for run in runs if not shown["server"] or str(run.server) == shown["server"]],
        "discardable": not drafts.holds_live_evidence(inspection),
        "next": _next_action(inspection, content, runs, mine=actor.is_operations),
        "evidence": [(row, stored) for row, stored in evidence if row["file"] in shown["files"]],
        "photos": [(photo, reverse("draft-photo", args=[inspection.pk, photo.pk])) for photo in photos],
    }
    return render(request, "inspections/draft.html", context)


def _next_action(inspection: Inspection, content: dict[str, Any], runs: list[LiveRun], *, mine: bool) -> NextAction:
    if active := [run for run in runs if run.job.active]:
        silent = listed([str(run.server) for run in active if run.server and run.job.trouble])
        detail = _("Not reached: %s. Cancel there, to go on without.") % silent if silent else ""
        return NextAction(text=_("A live inspection is under way"), detail=detail, url=active[0].get_absolute_url())
    page = "inspection-issue"
    text, button = _("Read the draft, then issue it"), _("Issue the report")
    running = inspection.power in (Inspection.Power.ON, Inspection.Power.NOT_TRIED) and not inspection.as_lot
    if running and not content["evidence"]:
        page, text, button = "inspection-import", _("Inspect live, or import tool output"), _("Import output")
    elif not inspection.condition:
        page, text, button = "inspection-edit", _("Record the labels and the visual condition"), _("Record them")
    url = reverse(page, args=[inspection.pk]) if mine else ""
    return NextAction(text=text, owner=_("operations staff"), mine=mine, url=url, button=button)


def _to_change(request: HttpRequest, inspection_id: UUID) -> Inspection:
    inspection = inspection_for(actor_of(request), inspection_id)
    require_staff(actor_of(request), StaffRole.OPERATIONS)
    return inspection


def edit(request: HttpRequest, inspection_id: UUID) -> HttpResponse:
    inspection = _to_change(request, inspection_id)
    return form_page(
        request,
        forms.DraftForm,
        lambda data: drafts.edit_draft(actor=actor_of(request), inspection=inspection, **data),
        title=_("Labels and condition of %(unit)s") % {"unit": inspection.unit},
        intro=_("Buyers read everything on this page, so name no customer and no host."),
        button=_("Save the draft"),
        back=inspection.get_absolute_url(),
        done=_("The draft is saved."),
        template="inspections/edit.html",
        inspection=inspection,
    )


def import_output(request: HttpRequest, inspection_id: UUID) -> HttpResponse:
    inspection = _to_change(request, inspection_id)
    servers = list(inspection.unit.servers.all())
    return form_page(
        request,
        partial(forms.RackImportForm, servers=servers) if servers[1:] else forms.ImportForm,
        lambda data: drafts.import_evidence(
            actor=actor_of(request),
            inspection=inspection,
            files=forms.uploaded_output(data["uploads"], data["text"]),
            moment=data["moment"],
            simulated=data["simulated"],
            server=data.get("server", ""),
        ),
        title=_("Import tool output for %(unit)s") % {"unit": inspection.unit},
        intro=_(
            "The format is recognised by content: nvidia-smi, gpu-burn, amd-smi, rocm-smi, dcgmi diag, "
            "nccl-tests and kernel logs."
        ),
        button=_("Import"),
        back=inspection.get_absolute_url(),
        done=_("The output is imported and judged."),
    )


def add_photos(request: HttpRequest, inspection_id: UUID) -> HttpResponse:
    inspection = _to_change(request, inspection_id)
    return form_page(
        request,
        forms.PhotoForm,
        lambda data: drafts.add_photos(
            actor=actor_of(request),
            inspection=inspection,
            files=forms.uploaded_photos(data["photos"]),
            caption=data["caption"],
        ),
        title=_("Add photos of %(unit)s") % {"unit": inspection.unit},
        button=_("Add"),
        back=inspection.get_absolute_url(),
        done=_("Added to the draft."),
    )


def caption_photo(request: HttpRequest, inspection_id: UUID, photo_id: UUID) -> HttpResponse:
    inspection = _to_change(request, inspection_id)
    return form_page(
        request,
        forms.CaptionForm,
        lambda data: drafts.caption_photo(actor=actor_of(request), inspection=inspection, photo_id=photo_id, **data),
        title=_("Caption a photo of %(unit)s") % {"unit": inspection.unit},
        intro=_("Buyers read it in the report and its PDF."),
        button=_("Save"),
        back=f"{inspection.get_absolute_url()}#photos",
        done=_("The caption is saved."),
        initial={"caption": get_object_or_404(inspection.photos, pk=photo_id).caption},
    )


def issue(request: HttpRequest, inspection_id: UUID) -> HttpResponse:
    inspection = _to_change(request, inspection_id)
    content = document.build(inspection)
    return form_page(
        request,
        forms.IssueForm,
        lambda data: issuing.issue_report(actor=actor_of(request), inspection=inspection, **data),
        title=_("Issue the report on %(unit)s") % {"unit": inspection.unit},
        intro=_("It is signed, shown on the offer and never changes. A mistake takes a new report that supersedes it."),
        button=_("Issue and sign"),
        back=inspection.get_absolute_url(),
        done=_("The report is issued."),
        template="inspections/issue.html",
        context={"report": content, "shown": display(content), "revision": inspection.revision},
    )


def discard(request: HttpRequest, inspection_id: UUID) -> HttpResponse:
    inspection = _to_change(request, inspection_id)

    def act(data: dict[str, Any]) -> str:
        drafts.discard_draft(actor=actor_of(request), inspection=inspection)
        return inspection.unit.get_absolute_url()

    return form_page(
        request,
        Form,
        act,
        title=_("Discard the draft %(code)s") % {"code": inspection.code},
        intro=_("What was typed, its photos and its imported output are deleted."),
        button=_("Discard"),
        back=inspection.get_absolute_url(),
        done=_("The draft is discarded."),
    )


def preview(request: HttpRequest, inspection_id: UUID) -> HttpResponse:
    inspection = inspection_for(actor_of(request), inspection_id)
    if inspection.issued:
        return redirect("report-file", inspection.code, "report.pdf")
    return exports.draft_pdf(inspection)


def evidence(request: HttpRequest, inspection_id: UUID, evidence_id: UUID) -> HttpResponse:
    row = get_object_or_404(inspection_for(actor_of(request), inspection_id).evidence, pk=evidence_id)
    return exports.evidence_file(row, row.name)


def photo(request: HttpRequest, inspection_id: UUID, photo_id: UUID) -> HttpResponse:
    return exports.photo_file(get_object_or_404(inspection_for(actor_of(request), inspection_id).photos, pk=photo_id))


@require_POST
def remove_evidence(request: HttpRequest, inspection_id: UUID, evidence_id: UUID) -> HttpResponse:
    inspection = _to_change(request, inspection_id)
    return button_press(
        request,
        lambda: drafts.remove_evidence(actor=actor_of(request), inspection=inspection, evidence_id=evidence_id),
        back=inspection.get_absolute_url(),
        done=_("The output is removed from the draft."),
    )


@require_POST
def remove_photo(request: HttpRequest, inspection_id: UUID, photo_id: UUID) -> HttpResponse:
    inspection = _to_change(request, inspection_id)
    return button_press(
        request,
        lambda: drafts.remove_photo(actor=actor_of(request), inspection=inspection, photo_id=photo_id),
        back=inspection.get_absolute_url(),
        done=_("The photo is removed."),
    )
