"""Tell a team what happened to its order. `kinds.NEWS` says what."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from accounts.models import HistoryEntry, User
from common.live import announce
from notices.inbox.audiences import inbox_group
from notices.kinds import NEWS, Kind
from notices.models import Change, News, NewsRead
from orders.connection import connection_to
from orders.models import Order
from orders.whose_turn import Turn, team_members

SHOWN_FOR = timedelta(days=14)  # shorter than an e-mail is remembered, or it could be sent again
_NO_KEY = "Add an SSH key on the order: nobody of the team can log in without one."


def store_news(entry: HistoryEntry) -> None:
    notice = NEWS.get(entry.action)
    if notice and entry.team_id and (not notice.only_if or entry.details.get(notice.only_if)):
        News.objects.create(entry=entry)


def _commands(order: Order) -> tuple[str, ...]:
    """As they are now: a login that was taken back may be another team's."""
    return tuple(
        (f"{each.server.name}: " if each.server else "") + connection_to(each.host).command
        for each in order.current_deliveries()
    )


def news_of(order: Order) -> Iterator[Turn]:
    for entry in HistoryEntry.objects.filter(subject=order.pk, pk__in=News.objects.values("entry")):
        notice = NEWS[entry.action]
        text, summary = notice.text.format(order=order), entry.summary
        if not text:
            text, _, summary = summary.partition(". ")
        # A delivery's summary has the address by which the portal logs in, which need not be the customer's.
        remarks = [entry.details.get("reason", "") if notice.connects else summary]
        remarks += [notice.remark.format(order=order)] if notice.remark else []
        commands = _commands(order) if notice.connects else ()
        awaited = notice.kind == Kind.ORDERED and order.provisioning in Order.UNDELIVERED
        if (commands or awaited) and not order.ssh_keys.exists():
            remarks.append(_NO_KEY)
        yield Turn(
            kind=notice.kind,
            about=str(entry.pk),
            who=team_members(order),
            text=text,
            detail=" ".join(remarks),
            commands=commands,
            link=entry.link or order.get_absolute_url(),
            since=entry.created_at,
        )


@transaction.atomic
def mark_read(*, actor: User, until: datetime | None = None) -> None:
    """Name the newest that was seen, so that what came since stays."""
    now = timezone.now()
    until = min(until or now, now)
    NewsRead.objects.get_or_create(user=actor, defaults={"until": until})
    NewsRead.objects.filter(user=actor, until__lt=until).update(until=until)
    announce(inbox_group(actor.pk))


@transaction.atomic
def forget_old_news() -> None:
    old = News.objects.filter(entry__created_at__lt=timezone.now() - SHOWN_FOR)
    orders = set(old.values_list("entry__subject", flat=True))
    Change.objects.bulk_create(Change(subject=order) for order in orders if order)
    old.delete()
