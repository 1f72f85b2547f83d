"""The pages on which operations divide a unit into servers."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.models import StaffRole
from accounts.roles import staff_actor
from common.pages import button_press, form_page
from orders import actions
from orders.forms.catalogue import NewServerForm, ServerForm
from orders.models import Server, Unit


def add(request: HttpRequest, unit_id: UUID) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    unit = get_object_or_404(Unit, pk=unit_id)
    return form_page(
        request,
        NewServerForm,
        lambda data: actions.add_server(actor=actor, unit=unit, **data),
        title=_("Add a server to %(unit)s") % {"unit": unit},
        intro=_("A unit that was added as one machine gives it its GPUs: those you name, or else those with no UUID."),
        button=_("Add the server"),
        back=unit.get_absolute_url(),
    )


def change(request: HttpRequest, server_id: UUID) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    server = get_object_or_404(Server, pk=server_id)
    return form_page(
        request,
        ServerForm,
        lambda data: actions.change_server(actor=actor, server=server, **data),
        title=_("Edit %(server)s of %(unit)s") % {"server": server, "unit": server.unit},
        button=_("Save"),
        back=server.get_absolute_url(),
        template="orders/server_form.html",
        context={"server": server},
        initial={"name": str(server), "serial": server.serial, "host": server.host_id, "labels": server.labels},
    )


@require_POST
def remove(request: HttpRequest, server_id: UUID) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    server = get_object_or_404(Server, pk=server_id)
    back, done = server.get_absolute_url(), _("Server removed.")
    return button_press(request, lambda: actions.remove_server(actor=actor, server=server), back=back, done=done)
