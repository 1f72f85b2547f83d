"""Keep the stored items equal to the turns that are open on orders, units, hosts and enrolments."""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.text import Truncator

from acceptance import turns as acceptance_turns
from acceptance.models import Question
from accounts.models import User
from common.live import announce
from common.text import printable
from inspections import turns as inspection_turns
from inspections.models import Fault
from notices import mail
from notices.inbox import audiences
from notices.inbox.news import news_of
from notices.inbox.reminders import REMINDER_HOURS, near_the_end
from notices.kinds import NEWS_KINDS, Kind
from notices.models import Change, Item, News
from orders.models import Allocation, Extension, Invoice, Offer, Order, Reclaim, Refund, Unit
from orders.models.rentals import SHORTEST_DAYS
from orders.turns import enrolment_turns, host_turns, lost_hold, order_turns, unit_turns
from orders.whose_turn import Turn, person
from provisioning import turns as provisioning_turns
from remote.models import EnrolledMachine, Enrolment, Host

logger = logging.getLogger(__name__)

_RETRY_AFTER = timedelta(minutes=1)
_RANKS = {kind: rank for rank, kind in enumerate(Kind)}


def _turns_of(subject: UUID) -> list[Turn]:
    if order := Order.objects.select_related("team").filter(pk=subject).first():
        turns = [*order_turns(order), *acceptance_turns.order_turns(order), *near_the_end(order), *lost_hold(order)]
        turns += inspection_turns.order_turns(order)
        turns += news_of(order)
        return [replace(turn, order=order) for turn in turns if turn.about]
    if unit := Unit.objects.filter(pk=subject).first():
        turns = [*unit_turns(unit), *inspection_turns.unit_turns(unit), *provisioning_turns.unit_turns(unit)]
        return [turn for turn in turns if turn.about and not unit.retired_at]
    if host := Host.objects.filter(pk=subject).first():
        return list(host_turns(host))
    enrolment = Enrolment.objects.filter(pk=subject).first()
    return list(enrolment_turns(enrolment)) if enrolment else []


def _line(text: str, most: int) -> str:
    return Truncator(" ".join(printable(text).split())).chars(most)


def position_of(kind: Kind, moment: datetime, key: str, *, can_wait: bool = False) -> str:
    tie_break = hashlib.sha256(key.encode()).hexdigest()[:12]
    if kind in NEWS_KINDS:  # together after all else, and newest first
        return f"990{10**17 - round(moment.timestamp() * 10**6):020}{tie_break}"
    return f"{_RANKS[kind]:02}{can_wait:d}{moment.astimezone(UTC):%Y%m%d%H%M%S%f}{tie_break}"


def _fields(turn: Turn, stored: Item | None) -> dict[str, Any]:
    since = turn.since or (stored.since if stored else timezone.now())
    remark = _line(turn.detail, 2000 if turn.kind in NEWS_KINDS else 300)  # an e-mail may be all that is read of news
    commands = [printable(command).replace("\n", " ") for command in turn.commands]
    return {
        "kind": turn.kind,
        "audience": turn.audience,
        "barred": turn.barred.pk if turn.barred else None,
        "position": position_of(Kind(turn.kind), turn.due_at or since, turn.key, can_wait=turn.can_wait),
        "order_id": turn.order.pk if turn.order else None,
        "team_id": turn.order.team_id if turn.order else None,
        "text": _line(turn.text, 200),
        "detail": "\n".join([remark, *commands]),
        "link": turn.link,
        "since": since,
        "due_at": turn.due_at,
        "reminder": turn.reminder,
    }


def _bring_in_line(subject: UUID, actor: UUID | None, *, with_mail: bool) -> bool:
    """Whether anything had to be written."""
    stored = {item.key: item for item in Item.objects.filter(subject=subject)}
    differing = []
    for turn in _turns_of(subject):
        old = stored.pop(turn.key, None)
        fields = _fields(turn, old)
        if old is None or any(getattr(old, name) != value for name, value in fields.items()):
            differing.append((turn, old, fields))
    if not differing and not stored:
        return False
    touched = list(stored.values())
    with transaction.atomic():
        Item.objects.filter(key__in=stored).delete()
        for turn, old, fields in differing:
            item, _ = Item.objects.update_or_create(key=turn.key, defaults={"subject": subject, **fields})
            touched += [item, old] if old else [item]
            handed_on = old is not None and (old.audience, old.barred) != (item.audience, item.barred)
            if with_mail and (old is None or handed_on or old.reminder != item.reminder):
                mail.queue(item, skipping=actor if handed_on else turn.caused_by)
    for item in {(item.audience, item.barred): item for item in touched}.values():
        announce(*map(audiences.inbox_group, audiences.readers(item).values_list("pk", flat=True)))
    return True


def refresh(subject: UUID, actor: UUID | None = None, *, with_mail: bool = True) -> None:
    """Takes no lock that a decision could wait for.

    Instead it looks again after each write, so a worker that wrote from an older reading corrects itself.
    """
    for _ in range(5):
        if not _bring_in_line(subject, actor, with_mail=with_mail):
            return
    Change.objects.create(subject=subject, actor=actor)


def _orders_affected_by(subject: UUID) -> Iterable[UUID]:
    """A change to a team or to a person can move the items of their orders to someone else."""
    theirs = Q(team=subject)
    if user := User.objects.filter(pk=subject).first():
        # Whether the two-person rule leaves anyone to act depends on who the approvers are.
        narrowed = Q(barred__isnull=False) | Q(audience__startswith="admins:")
        theirs = Q(audience=person(user).audience) | Q(narrowed, kind__in=[Kind.ADOPTION, Kind.GAP])
    return set(Item.objects.filter(theirs).values_list("subject", flat=True))


def _units_awaiting(order: UUID) -> Iterable[UUID]:
    """Whether a machine is to be reclaimed depends on its rental's renewal, which names no rental once cancelled."""
    theirs = Q(delivery__order__renewal=order) | Q(delivery__order=order)
    return Reclaim.objects.filter(theirs, closed_at=None).values_list("delivery__unit", flat=True)


def _orders_under_rule(subject: UUID) -> Iterable[UUID]:
    """Whether staff have to deliver an order depends on the rule of its offer or its unit."""
    held = Allocation.objects.filter(gpu__unit=subject, released_at=None).values("order")
    offers = Offer.objects.filter(Q(units=subject) | Q(split_units=subject))
    theirs = Q(offer=subject) | Q(pk__in=held) | Q(offer__in=offers, payment=Order.Payment.CONFIRMED)
    return Order.objects.filter(theirs, provisioning__in=Order.UNDELIVERED).values_list("pk", flat=True)


def follow_changes(*, of: User | None = None, most: int = 200) -> int:
    """Redo the subjects that history has touched, or only those that this person touched. Gives how many changes."""
    due = Change.objects.filter(due_at__lte=timezone.now(), **({"actor": of.pk} if of else {}))
    changes = list(due.order_by("due_at")[:most])
    for subject, actor in {change.subject: change.actor for change in changes}.items():
        followed = Change.objects.filter(pk__in=[change.pk for change in changes if change.subject == subject])
        try:
            others = (*_orders_affected_by(subject), *_orders_under_rule(subject), *_units_awaiting(subject))
            for affected in (subject, *others):
                refresh(affected, actor)
        except Exception:
            logger.exception("Could not bring the inbox up to date for %s; trying again in a minute.", subject)
            followed.update(due_at=timezone.now() + _RETRY_AFTER)
        else:
            followed.delete()
    return len(changes)


def _orders_at_a_new_mark() -> Iterator[UUID]:
    now = timezone.now()
    for nearer, hours in zip((0, *REMINDER_HOURS), REMINDER_HOURS, strict=False):
        orders = Order.objects.filter(
            ~Exists(Item.objects.filter(subject=OuterRef("pk"), kind=Kind.ENDING, reminder=hours)),
            provisioning=Order.Provisioning.DELIVERED,
            ends_at__gt=now + timedelta(hours=nearer),
            ends_at__lte=now + timedelta(hours=hours),
            days__gt=SHORTEST_DAYS if hours == REMINDER_HOURS[-1] else 0,
        )
        yield from orders.values_list("pk", flat=True)


def notice_unrecorded_changes() -> None:
    """Time passes, and hosts come and go, without a history entry."""
    shown = Item.objects.filter(kind=Kind.UNREACHABLE).values_list("subject", flat=True)
    subjects = {*_orders_at_a_new_mark(), *Host.objects.unreachable().values_list("pk", flat=True), *shown}
    subjects -= set(Change.objects.filter(subject__in=subjects).values_list("subject", flat=True))
    Change.objects.bulk_create(Change(subject=subject) for subject in subjects)


def rebuild() -> int:
    """Derive every item anew, and e-mail nobody. Gives how many there are."""
    paid = Order.Payment.CONFIRMED
    settled = Q(provisioning=Order.Provisioning.ENDED, payment=paid) | Q(provisioning=Order.Provisioning.CANCELLED)
    subjects = {
        *Item.objects.values_list("subject", flat=True),
        *filter(None, News.objects.values_list("entry__subject", flat=True)),
        *Order.objects.exclude(settled).values_list("pk", flat=True),
        *Extension.objects.exclude(payment=paid).values_list("order", flat=True),
        *Refund.objects.filter(state=Refund.State.DUE).values_list("order", flat=True),
        *Invoice.objects.filter(needs_decision=True).values_list("order", flat=True),
        *Question.objects.filter(answer=None).values_list("order", flat=True),
        *Fault.objects.filter(noted_by_provider=False).values_list("delivery__order", flat=True),
        *Unit.objects.values_list("pk", flat=True),
        *EnrolledMachine.objects.values_list("enrolment", flat=True),
        *Host.objects.unreachable().values_list("pk", flat=True),
    }
    for subject in subjects:
        refresh(subject, with_mail=False)
    return Item.objects.count()
