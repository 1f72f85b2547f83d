"""Importing units and hosts: choose a file, read the preview, confirm."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.models import StaffRole
from accounts.roles import actor_of, require_staff, staff_actor
from common.errors import Problem
from orders import actions
from orders.actions.importing import sample_file
from orders.forms.importing import ImportForm, packed


def import_fleet(request: HttpRequest) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    if request.method != "POST":
        return render(request, "orders/import.html", {"form": ImportForm()})
    form, preview, source = ImportForm(request.POST, request.FILES), None, ""
    if form.is_valid():
        source = form.cleaned_data["source"]
        try:
            if form.cleaned_data["previewed"]:
                done = actions.import_fleet(actor=actor, source=source)
                messages.success(request, _("Imported %(summary)s.") % {"summary": done.summary})
                return redirect("units")
            preview = actions.preview_import(actor=actor, source=source)
        except Problem as problem:
            form.add_error(None, problem.message)
    shown = {"form": form, "preview": preview, "previewed": packed(source)}
    return render(request, "orders/import.html", shown, status=200 if preview and not preview.faulty else 400)


@require_safe
def sample(request: HttpRequest) -> HttpResponse:
    require_staff(actor_of(request))
    headers = {"Content-Disposition": 'attachment; filename="units-and-hosts.csv"'}
    # The mark tells Excel that the file is UTF-8.
    return HttpResponse("\ufeff" + sample_file(), content_type="text/csv; charset=utf-8", headers=headers)
