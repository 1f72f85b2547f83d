"""Asking for more days, paying for them and granting them."""

from uuid import UUID

from django import forms as django_forms
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.models import StaffRole
from accounts.roles import actor_of, require_member, require_staff
from common.pages import button_press, form_page
from common.states import IN_PLAIN_WORDS
from orders import actions, forms
from orders.access import extension_for, order_for
from orders.actions.extensions import require_extendable, require_unpaid_or_provider


def extend(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    require_member(actor, order.team_id)
    return form_page(
        request,
        forms.ExtensionForm,
        lambda data: actions.request_extension(actor=actor, order=order, **data),
        title=_("Extend %(reference)s") % {"reference": order},
        intro=_(
            "You keep the host, the GPUs and the acceptance. The days are added when the provider grants them, "
            "which has to happen before the rental ends."
        ),
        button=_("Ask for the extension"),
        require=lambda: require_extendable(order),
        back=order.get_absolute_url(),
        order=order,
    )


@require_POST
def signal_payment(request: HttpRequest, reference: str, extension_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    extension = extension_for(actor, reference, extension_id)
    named = request.POST.get("transaction", "")
    return button_press(
        request,
        lambda: actions.signal_extension_payment(actor=actor, extension=extension, transaction=named),
        back=extension.get_absolute_url(),
        done=_("Thank you. The provider confirms the payment once it has arrived."),
    )


def confirm_payment(request: HttpRequest, reference: str, extension_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    extension = extension_for(actor, reference, extension_id)
    require_staff(actor, StaffRole.BILLING)
    facts = {"amount": extension.amount, "team": extension.order.team, "extension": extension}
    return form_page(
        request,
        django_forms.Form,
        lambda data: actions.confirm_extension_payment(actor=actor, extension=extension),
        title=_("Confirm the payment of %(extension)s") % facts,
        intro=_("Confirm only once %(amount)s from %(team)s has arrived. This adds no time and cannot be undone.")
        % facts,
        button=_("Confirm payment"),
        template="orders/confirm_payment.html",
        context={"bought": extension},
        back=extension.get_absolute_url(),
    )


def grant(request: HttpRequest, reference: str, extension_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    extension = extension_for(actor, reference, extension_id)
    require_staff(actor, StaffRole.OPERATIONS)
    facts = {
        "amount": extension.amount,
        "payment": IN_PLAIN_WORDS.get(extension.payment, extension.payment).lower(),
        "extension": extension,
    }
    return form_page(
        request,
        django_forms.Form,
        lambda data: actions.grant_extension(actor=actor, extension=extension),
        title=_("Grant %(extension)s") % facts,
        intro=_("The rental's end moves at once. The payment of %(amount)s is %(payment)s, and stays so.") % facts,
        button=_("Grant the extension"),
        back=extension.get_absolute_url(),
    )


def cancel(request: HttpRequest, reference: str, extension_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    extension = extension_for(actor, reference, extension_id)
    if not (actor.is_operations or actor.is_billing):
        require_member(actor, extension.order.team_id)
    return form_page(
        request,
        forms.OptionalReasonForm,
        lambda data: actions.cancel_extension(actor=actor, extension=extension, **data),
        title=_("Cancel the request for %(extension)s") % {"extension": extension},
        intro=_("The rental ends as planned."),
        button=_("Cancel the request"),
        require=lambda: require_unpaid_or_provider(actor, extension),
        back=extension.get_absolute_url(),
    )
