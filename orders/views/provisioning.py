"""The operator's pages on an order."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from accounts.models import StaffRole, User
from accounts.roles import actor_of, require_staff
from common.pages import ReasonForm, form_page
from orders import actions, forms
from orders.access import order_for
from orders.actions.holds import require_releasable
from orders.actions.provisioning import require_state
from orders.models import Order


def _operator_on(request: HttpRequest, reference: str) -> tuple[User, Order]:
    actor = actor_of(request)
    order = order_for(actor, reference)
    require_staff(actor, StaffRole.OPERATIONS)
    return actor, order


def release_hold(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    require_staff(actor, StaffRole.OPERATIONS, StaffRole.BILLING)
    return form_page(
        request,
        ReasonForm,
        lambda data: actions.release_hold(actor=actor, order=order, **data),
        title=_("Release the hold of %(reference)s") % {"reference": order},
        intro=_("Its GPUs go back into stock. The order stands, and its team sees your reason."),
        button=_("Release the hold"),
        back=order.get_absolute_url(),
        require=lambda: require_releasable(order),
    )


def _provision(
    request: HttpRequest, reference: str, form: Any, action: Any, title: str, intro: str, button: str
) -> HttpResponse:
    actor, order = _operator_on(request, reference)
    facts = {"reference": order, "days": order.days}
    states = [Order.Provisioning.DELIVERED] if action is actions.replace_host else Order.UNDELIVERED
    return form_page(
        request,
        form,
        lambda data: action(actor=actor, order=order, **{key: data[key] for key in data.keys() - {"unit", "numbers"}}),
        title=title % facts,
        intro=intro % facts,
        button=button,
        back=order.get_absolute_url(),
        template="orders/provision_form.html",
        context={"order": order},
        require=lambda: require_state(order, *states),
        user=actor,
        order=order,
    )


def prepare(request: HttpRequest, reference: str) -> HttpResponse:
    title, button = _("Prepare %(reference)s"), _("Set the GPUs aside")
    intro = _("Set its GPUs aside while you get the host ready. The clock does not start.")
    return _provision(request, reference, forms.AllocationForm, actions.prepare, title, intro, button)


def deliver(request: HttpRequest, reference: str) -> HttpResponse:
    title, intro = _("Deliver %(reference)s"), _("The customer sees the host at once, and the %(days)d days start.")
    return _provision(request, reference, forms.DeliveryForm, actions.deliver, title, intro, _("Deliver"))


def replace_host(request: HttpRequest, reference: str) -> HttpResponse:
    title, button = _("Replace the host of %(reference)s"), _("Replace the host")
    intro = _("A run on the old host is stopped. The clock keeps running.")
    return _provision(request, reference, forms.ReplacementForm, actions.replace_host, title, intro, button)


def end(request: HttpRequest, reference: str) -> HttpResponse:
    actor, order = _operator_on(request, reference)
    then = _("Then revoke the access, wipe the host and inspect the GPUs.")
    if order.deliveries.filter(ended_at=None, host__made_on__isnull=False).exists():
        then = _("Its script then revokes the access and wipes the login, and the GPUs are inspected.")
    if hasattr(order, "renewal") and order.renewal.keeps_machine:
        then = _("The machine is kept for its renewal, %s, so do not wipe it.") % order.renewal
    return form_page(
        request,
        forms.OptionalReasonForm,
        lambda data: actions.end_rental(actor=actor, order=order, **data),
        title=_("End %(reference)s now") % {"reference": order},
        intro=_("A run under way is stopped.") + " " + then,
        button=_("End the rental"),
        require=lambda: require_state(order, Order.Provisioning.DELIVERED),
        back=order.get_absolute_url(),
    )
