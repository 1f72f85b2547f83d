"""What is open on an order, a unit, a host or an enrolment. Payment and provisioning each have their own turns."""

from collections.abc import Iterator

from django.db.models import Count, Min
from django.urls import reverse
from django.utils.translation import gettext as _

from common.text import counted, listed
from orders import queues
from orders.models import Extension, Order, Reclaim, Unit
from orders.payment_turns import PaymentTurns
from orders.whose_turn import OPERATIONS, Turn, amended, origin, person_in_team, team_members
from remote.models import Enrolment, Host

State, Payment = Order.Provisioning, Order.Payment

_PAYMENT_WORDS: dict[str, str] = {
    Payment.UNPAID: "Not paid yet.",
    Payment.SIGNALLED: "The payment is still to be confirmed.",
    Payment.CONFIRMED: "Paid.",
}


def order_turns(order: Order) -> Iterator[Turn]:
    payments = PaymentTurns(order)
    yield from payments.for_billing()
    if order.provisioning == State.CANCELLED:
        return
    yield from payments.to_pay(order)
    yield from (amended(turn, order) for turn in _provisioning(order))
    for extension in order.related("extensions").select_related("requested_by"):
        if extension.stands:
            yield from _extension(extension)
            yield from payments.to_pay(extension)


def _extension(extension: Extension) -> Iterator[Turn]:
    order = extension.order
    if extension.state == Extension.State.REQUESTED and order.time_left:
        yield Turn(
            kind="extension",
            about=str(extension.pk),
            who=OPERATIONS,
            text=f"Grant or refuse {extension.days} more days of {order.hardware}",
            detail=_PAYMENT_WORDS[extension.payment],
            advice=_("Until then the rental ends as planned."),
            link=extension.get_absolute_url(),
            shortcut=reverse("extension-grant", args=[order.code, extension.pk]),
            button=_("Grant the extension"),
            since=extension.created_at,
            caused_by=extension.requested_by_id,
            due_at=order.ends_at,
        )


def running_rental_to_keep(order: Order) -> Order | None:
    earlier = order.continues if order.provisioning == State.WAITING and order.keeps_machine else None
    return earlier if earlier and earlier.provisioning in (*Order.UNDELIVERED, State.DELIVERED) else None


def why_no_hold(order: Order) -> str:
    """How a waiting order lost its hold, and how it gets another. Empty once it has one, or has done its part."""
    unpaid, confirmed = order.payment == Payment.UNPAID, order.payment == Payment.CONFIRMED
    then = (
        _("Paying puts it in line for the next that are free.")
        if unpaid
        else _("It is in line for the next that are free.")
    )
    words = {
        "expired": unpaid and _("The hold expired unpaid. Paying holds GPUs again, if some are free."),
        "released": not confirmed and _("The provider released the hold. A confirmed payment holds GPUs again."),
        "outranked": f"{_('Its GPUs went to an order whose payment is confirmed.')} {then}",
        "faulty": f"{_('A GPU that was held for it was taken out of service.')} {then}",
    }
    return (order.provisioning == State.WAITING and words.get(order.hold_ending)) or ""


def lost_hold(order: Order) -> Iterator[Turn]:
    """News for the inbox. The order's page says it under Provisioning."""
    if why := why_no_hold(order):
        lost = origin(order.pk, "hold.expired", "hold.released", "hold.lost")
        yield Turn(
            kind="hold",
            about=f"{order.pk}:{lost['since']}",
            who=team_members(order),
            asked=person_in_team(order.ordered_by, order),
            text=f"{order.hardware} is no longer held for your order",
            states=True,
            detail=why,
            link=order.get_absolute_url(),
            since=lost["since"],
        )


def _provisioning(order: Order) -> Iterator[Turn]:
    if running_rental_to_keep(order):
        return  # delivering it now would move its team to another machine
    no_key = Turn(
        kind="ssh_key",
        who=team_members(order),
        text="Add an SSH key",
        detail="Nobody of the team can log in without one. It is kept for later orders.",
        link=reverse("ssh-keys-add", args=[order.code]),
        button=_("Add a key"),
    )
    if order.provisioning == State.ENDED:
        yield from _data_kept(order)
    elif order.provisioning in Order.UNDELIVERED:
        if not (has_keys := order.ssh_keys.exists()):
            yield no_key
        renews = f" It renews {order.continues}." if order.continues_id else ""
        yield Turn(
            kind="delivery",
            about=str(order.pk),
            who=OPERATIONS,
            text=f"Deliver {order.hardware} for {order.days} days",
            detail=f"{_PAYMENT_WORDS[order.payment]} {order.get_preset_display()} preset.{renews}",
            advice=_("The days start at delivery.") if has_keys else _("The team has given no SSH key yet."),
            link=reverse("order-deliver", args=[order.code]),
            button=_("Deliver"),
            can_wait=order.payment != Payment.CONFIRMED,
            since=order.created_at,
            caused_by=order.ordered_by_id,
        )
    elif order.keys_pending and order.time_left:
        yield Turn(
            kind="ssh_keys",
            about=f"{order.pk}:{origin(order.pk, 'ssh_key.installed')['since']}",  # each round is news
            who=OPERATIONS,
            text="Put the team’s present SSH keys on its host",
            link=f"{order.get_absolute_url()}#ssh-keys",  # as the API's inbox has it
            shortcut=f"{reverse('order-access', args=[order.code])}#ssh-keys",
            button=_("See the keys"),
            **origin(order.pk, "ssh_key.added", "ssh_key.removed", "order.delivered", "order.host_replaced"),
        )
    elif order.deliveries.filter(ended_at=None, host__made_on__isnull=False, order__ssh_keys=None).exists():
        yield no_key  # no person gave this team another way in


def _data_kept(order: Order) -> Iterator[Turn]:
    kept = Reclaim.objects.filter(delivery__order=order, delivery__order__renewal=None, by_script=True)
    if until := kept.aggregate(until=Min("kept_until"))["until"]:
        yield Turn(
            kind="data_kept",
            who=team_members(order),
            text=f"Your data is wiped on {until:%-d %b %Y, %H:%M} UTC",
            states=True,
            detail="To reach it, renew the order before then.",
            link=reverse("order-renew", args=[order.code]),
            button=_("Renew"),
        )


def unit_turns(unit: Unit) -> Iterator[Turn]:
    for reclaim in queues.open_reclaims().filter(delivery__unit=unit):
        if reclaim.kept_for:
            continue
        held = sum(one.released_at is None for one in reclaim.gpus.all())
        turn = Turn(
            kind="reclaim",
            about=str(reclaim.pk),
            who=OPERATIONS,
            text=f"Reclaim {counted(held, 'GPU') if held else 'the login'} of {unit}",
            detail=f"Next: {reclaim.next_step}.",
            link=reclaim.get_absolute_url(),
            since=reclaim.created_at,
            order=reclaim.order,
            caused_by=origin(unit.pk, "reclaim.opened")["caused_by"],
        )
        yield amended(turn, reclaim)
    if gpus := list(unit.gpus.exclude(quarantined_at=None).order_by("quarantined_at", "index")):
        turn = Turn(
            kind="quarantine",
            about=f"{unit.pk}:{gpus[0].quarantined_at}",
            who=OPERATIONS,
            text=f"Repair or replace {listed([str(gpu) for gpu in gpus], 4)} of {unit}",
            detail=" ".join(dict.fromkeys(gpu.quarantine_reason for gpu in gpus)),
            link=unit.get_absolute_url(),
            since=gpus[0].quarantined_at,
            caused_by=origin(unit.pk, "gpu.quarantined")["caused_by"],
        )
        yield amended(turn, gpus)


def host_turns(host: Host) -> Iterator[Turn]:
    if troubled := Host.objects.unreachable().filter(pk=host.pk).first():
        yield Turn(
            kind="unreachable",
            about=str(host.pk),
            who=OPERATIONS,
            text=f"{host} cannot be reached",
            states=True,
            detail=troubled.why_unreachable,
            link=host.get_absolute_url(),
            order=Order.objects.filter(deliveries__host=host, deliveries__ended_at=None).first(),
        )


def enrolment_turns(enrolment: Enrolment) -> Iterator[Turn]:
    """One for all its machines. It names none, since whoever has the command chooses their names."""
    waiting = enrolment.machines.aggregate(count=Count("pk"), since=Min("created_at"))
    if waiting["count"]:
        yield Turn(
            kind="enrolled",
            about=f"{enrolment.pk}:{waiting['since']}",
            who=OPERATIONS,
            text=f"Confirm or dismiss {counted(waiting['count'], 'new machine')}",
            detail=f"Enrolled with the command that {enrolment.made_by} made. A machine is no host until confirmed.",
            link=reverse("hosts-enrol"),
            since=waiting["since"],
        )
