"""Placing an order, paying for it, and who owns its decisions."""

from decimal import Decimal
from typing import Any

from django.db import transaction
from guardian.shortcuts import assign_perm

from accounts.actions.teams import lock_team
from accounts.models import StaffRole, Team, User
from accounts.roles import require_admin, require_member, require_staff, works_in
from common.errors import BadInput, Refused
from orders.access import OWN_ACCEPTANCE, OWN_SWITCH, acceptance_owner, add_order_history, switch_owner
from orders.actions.holds import try_to_hold
from orders.actions.locks import lock_order
from orders.actions.paying import count_latest_invoice, require_payer, take_signal
from orders.actions.renewals import lock_waiting_renewal
from orders.actions.ssh_keys import give_team_keys
from orders.models import DURATIONS, Offer, Order, OrderUserGrant
from orders.quotes import order_quote
from orders.signals import order_placed
from orders.terms import Terms

OWNER_ROLES = {"acceptance": OWN_ACCEPTANCE, "switch": OWN_SWITCH}


@transaction.atomic
def place_order(
    *,
    actor: User,
    team: Team,
    offer: Offer,
    days: int,
    preset: str,
    continues: Order | None = None,
    price: Decimal | None = None,
    currency: str | None = None,
) -> Order:
    """`price` and `currency` are those that the buyer expects."""
    lock_team(team.pk)
    require_member(actor, team.pk)
    if days not in dict(DURATIONS):
        raise BadInput("invalid_duration", "A rental lasts 3, 7 or 30 days.")
    if preset not in Order.Preset.values:
        raise BadInput("invalid_preset", f"A preset is one of {', '.join(Order.Preset.values)}.")
    offer = Offer.objects.get(pk=offer.pk)
    if not offer.listed:
        raise Refused("offer_withdrawn", "This offer is no longer listed. Choose another.")
    order_quote(offer, days).require(price, currency)
    if continues:
        _check_renewal(lock_order(continues), team)
    order = Order.objects.create(
        team=team,
        ordered_by=actor,
        offer=offer,
        days=days,
        preset=preset,
        price=offer.price_for(days),
        currency=offer.currency,
        continues=continues,
        **{name: getattr(offer, name) for name in Terms.__dataclass_fields__},
    )
    kept = continues if order.keeps_machine else None
    assign_perm(OWN_ACCEPTANCE, (kept and acceptance_owner(kept)) or actor, order)
    if kept and (owner := switch_owner(kept)):
        assign_perm(OWN_SWITCH, owner, order)
    order_placed.send(Order, order=order)
    summary = f"Ordered {order.hardware} for {days} days with the {order.get_preset_display()} preset"
    add_order_history(order, actor, "order.placed", summary + (f", continuing {continues}." if continues else "."))
    if continues:
        add_order_history(
            continues, actor, "order.renewed", f"Ordered {order} as its renewal.", link=order.get_absolute_url()
        )
    give_team_keys(actor, order)
    try_to_hold(order)
    return order


def _check_renewal(earlier: Order, team: Team) -> None:
    if earlier.team_id != team.pk:
        raise Refused("renewal_of_another_team", "A renewal belongs to the same team as the order that it continues.")
    if earlier.provisioning == Order.Provisioning.CANCELLED:
        raise Refused("order_cancelled", f"{earlier} was cancelled, so there is nothing to continue.")
    if renewal := Order.objects.filter(continues=earlier).first():
        raise Refused("already_renewed", f"{earlier} is already continued by {renewal}.")


def _refuse_cancelled(order: Order) -> None:
    if order.provisioning == Order.Provisioning.CANCELLED:
        raise Refused("order_cancelled", "This order was cancelled.")


@transaction.atomic
def signal_payment(*, actor: User, order: Order, transaction: str = "") -> Order:
    """The customer's "I have paid". It confirms nothing and delivers nothing, but a hold no longer expires.

    Said again with another `transaction`, it corrects that.
    """
    lock_team(order.team_id)
    lock_order(order)
    require_payer(actor, order)
    _refuse_cancelled(order)
    if news := take_signal(order, transaction):
        verb, named = news
        add_order_history(order, actor, f"payment.{verb}", f"Said that the payment was made. {named}".strip())
        try_to_hold(order)
    return order


@transaction.atomic
def confirm_payment(*, actor: User, order: Order) -> Order:
    require_staff(actor, StaffRole.BILLING)
    lock_team(order.team_id)
    lock_order(order)
    _refuse_cancelled(order)
    if order.payment != Order.Payment.CONFIRMED:
        count_latest_invoice(order)
        order.payment = Order.Payment.CONFIRMED
        order.save(update_fields=["payment"])
        add_order_history(order, actor, "payment.confirmed", f"Confirmed the payment of {order.amount}.")
        try_to_hold(order)
    return order


@transaction.atomic
def assign_owner(*, actor: User, order: Order, role: str, user: User | None, reason: str = "") -> Order:
    """`role` is "acceptance" or "switch". No user gives the switch back to the provider's approvers."""
    lock_team(order.team_id)
    lock_order(order)
    require_admin(actor, order.team_id)
    if role not in OWNER_ROLES:
        raise BadInput("invalid_role", "An owner's role is acceptance or switch.")
    if user is None and role == "acceptance":
        raise BadInput("owner_needed", "Name the member who owns the acceptance.")
    if user and not (user.is_active and works_in(user, order.team_id)):
        raise Refused("owner_not_a_member", "An owner must be a member or admin of the order's team.")
    owner_of = acceptance_owner if role == "acceptance" else switch_owner
    before = owner_of(order)
    order.grants.filter(permission__codename=OWNER_ROLES[role]).delete()
    if user:
        assign_perm(OWNER_ROLES[role], user, order)
    if user != before:
        nobody = "nobody" if role == "acceptance" else "the provider's approvers"
        old, new = (person.email if person else nobody for person in (before, user))
        summary = f"Changed the {role} owner from {old} to {new}. {reason}".strip()
        add_order_history(order, actor, f"owner.{role}_assigned", summary, before=old, after=new, reason=reason)
        if (renewal := lock_waiting_renewal(order)) and owner_of(renewal) == before:
            assign_owner(actor=actor, order=renewal, role=role, user=user, reason=reason)
    return order


def drop_ownerships(*, actor: User, user: User, team: Team, **_: Any) -> None:
    """Someone stopped working in a team. Coming back later must not quietly make them an owner again."""
    grants = OrderUserGrant.objects.filter(user=user, content_object__team=team)
    for grant in grants.select_related("content_object__team", "permission"):
        role = grant.permission.codename.removeprefix("own_")
        then = "An admin has to name another" if role == "acceptance" else "The provider's approvers decide again"
        summary = f"{user.email} no longer works in the team and is no longer the {role} owner. {then}."
        add_order_history(grant.content_object, actor, f"owner.{role}_lost", summary)
    grants.delete()
