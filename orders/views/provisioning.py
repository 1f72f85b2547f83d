"""The operator's pages on an order."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from accounts.models import StaffRole, User
from accounts.roles import actor_of, require_staff
from common.pages import ReasonForm, form_page
from orders import actions, forms
from orders.access import order_for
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
    )


def prepare(request: HttpRequest, reference: str) -> HttpResponse:
    actor, order = _operator_on(request, reference)
    return form_page(
        request,
        forms.AllocationForm,
        lambda data: actions.prepare(actor=actor, order=order, gpus=data["gpus"]),
        title=_("Prepare %(reference)s") % {"reference": order},
        intro=_("Set its GPUs aside while you get the host ready. The clock does not start."),
        button=_("Set the GPUs aside"),
        back=order.get_absolute_url(),
        template="orders/provision_form.html",
        context={"order": order},
        user=actor,
        order=order,
    )


def deliver(request: HttpRequest, reference: str) -> HttpResponse:
    actor, order = _operator_on(request, reference)
    return form_page(
        request,
        forms.DeliveryForm,
        lambda data: actions.deliver(actor=actor, order=order, host=data["host"], gpus=data["gpus"]),
        title=_("Deliver %(reference)s") % {"reference": order},
        intro=_("The customer sees the host at once, and the %(days)d days start.") % {"days": order.days},
        button=_("Deliver"),
        back=order.get_absolute_url(),
        template="orders/provision_form.html",
        context={"order": order},
        user=actor,
        order=order,
    )


def replace_host(request: HttpRequest, reference: str) -> HttpResponse:
    actor, order = _operator_on(request, reference)
    return form_page(
        request,
        forms.ReplacementForm,
        lambda data: actions.replace_host(
            actor=actor,
            order=order,
            host=data["host"],
            gpus=data["gpus"],
            reason=data["reason"],
            quarantine=data["quarantine"],
        ),
        title=_("Replace the host of %(reference)s") % {"reference": order},
        intro=_("A run on the old host is stopped. The clock keeps running."),
        button=_("Replace the host"),
        back=order.get_absolute_url(),
        template="orders/provision_form.html",
        context={"order": order},
        user=actor,
        order=order,
    )


def end(request: HttpRequest, reference: str) -> HttpResponse:
    actor, order = _operator_on(request, reference)
    return form_page(
        request,
        forms.OptionalReasonForm,
        lambda data: actions.end_rental(actor=actor, order=order, **data),
        title=_("End %(reference)s now") % {"reference": order},
        intro=_("A run under way is stopped. Then revoke the access, wipe the host and inspect the GPUs."),
        button=_("End the rental"),
        back=order.get_absolute_url(),
    )
