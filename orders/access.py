"""The one door to an order, and who owns its decisions."""

from uuid import UUID

from django.shortcuts import get_object_or_404

from accounts.history import add_history
from accounts.models import HistoryEntry, User
from accounts.roles import WORKING_ROLES
from common.errors import Forbidden
from common.live import announce
from common.references import tidy_reference
from orders.models import REFERENCE_PREFIX, Extension, Invoice, Order, OrderUserGrant, Purchase, Refund
from orders.models.rentals import OrderQuerySet

OWN_ACCEPTANCE = "own_acceptance"
OWN_SWITCH = "own_switch"


def order_for(actor: User, reference: str, among: OrderQuerySet | None = None) -> Order:
    """Another team's order looks absent. `among` says what to read with it."""
    orders = (Order.objects.select_related("team", "offer") if among is None else among).visible_to(actor)
    return get_object_or_404(orders, code=tidy_reference(REFERENCE_PREFIX, reference))


def extension_for(actor: User, reference: str, extension_id: UUID) -> Extension:
    return get_object_or_404(order_for(actor, reference).extensions, pk=extension_id)


def purchase_for(actor: User, reference: str, extension_id: UUID | None) -> Purchase:
    return extension_for(actor, reference, extension_id) if extension_id else order_for(actor, reference)


def invoice_for(actor: User, reference: str, invoice_id: UUID) -> Invoice:
    return get_object_or_404(order_for(actor, reference).invoices, pk=invoice_id)


def refund_for(actor: User, reference: str, refund_id: UUID) -> Refund:
    return get_object_or_404(order_for(actor, reference).refunds, pk=refund_id)


def owners_of(order: Order) -> dict[str, User]:
    """By permission."""
    # Grants are read directly: guardian's own checks let superusers through and cache their answers.
    grants = OrderUserGrant.objects.filter(
        content_object=order,
        user__is_active=True,
        user__memberships__team_id=order.team_id,
        user__memberships__role__in=WORKING_ROLES,
    )
    return {grant.permission.codename: grant.user for grant in grants.select_related("user", "permission")}


def acceptance_owner(order: Order) -> User | None:
    """None when the owner has left the team, until an admin names another."""
    return owners_of(order).get(OWN_ACCEPTANCE)


def switch_owner(order: Order) -> User | None:
    """The member whom a team admin named. None means the provider's approvers."""
    return owners_of(order).get(OWN_SWITCH)


def owns_switch(user: User, order: Order) -> bool:
    named = switch_owner(order)
    return user == named if named else user.is_approver


def require_acceptance_owner(user: User, order: Order) -> None:
    if user != acceptance_owner(order):
        raise Forbidden("not_acceptance_owner", "Only this order's acceptance owner can decide this.")


def require_switch_owner(user: User, order: Order) -> None:
    if not owns_switch(user, order):
        raise Forbidden("not_switch_owner", "Only this order's switch owner can decide this.")


def add_order_history(
    order: Order, actor: User | None, action: str, summary: str, *, link: str = "", **details: object
) -> HistoryEntry:
    """Add to an order's history and refresh its open pages."""
    announce(order.group)
    return add_history(actor, action, summary, team=order.team, subject=order.pk, link=link, **details)
