"""E-mail whoever must act next: stored with the item, sent by a worker, and tried again when that fails."""

import logging
import smtplib
from collections.abc import Iterable
from datetime import timedelta
from urllib.parse import urlsplit
from uuid import UUID

from django.conf import settings
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from accounts.models import User
from common.templatetags.parts import uncoded
from notices.inbox import audiences
from notices.kinds import ALWAYS_MAILED, Kind
from notices.models import Item, Mail, MutedKind

logger = logging.getLogger(__name__)

RETRY_MINUTES = (1, 5, 30, 120, 360, 720)
_CLAIM = timedelta(minutes=5)  # after which a worker that died is taken over
_HOST_MAY_RETURN = timedelta(minutes=2)


@transaction.atomic
def mute_kinds(*, actor: User, kinds: Iterable[str]) -> None:
    """These kinds, and no others, bring this person no e-mail."""
    kinds = set(kinds) - set(ALWAYS_MAILED)
    actor.muted_kinds.exclude(kind__in=kinds).delete()
    MutedKind.objects.bulk_create([MutedKind(user=actor, kind=kind) for kind in kinds], ignore_conflicts=True)


def muted_kinds(user: User) -> list[str]:
    return sorted(user.muted_kinds.values_list("kind", flat=True))


def _recipients(item: Item) -> QuerySet[User]:
    return audiences.readers(item).exclude(muted_kinds__kind=item.kind)


def _occasion(item: Item) -> str:
    if item.kind == Kind.UNREACHABLE:
        return item.since.date().isoformat()  # a host that comes and goes is reported once a day
    return str(item.reminder) if item.kind == Kind.RETRIEVAL else ""


def queue(item: Item, *, skipping: UUID | None) -> None:
    if not settings.EMAIL_CONFIGURED or settings.DEMO:
        return
    due_at = timezone.now() + _HOST_MAY_RETURN * (item.kind == Kind.UNREACHABLE)
    people = [user for user in _recipients(item) if user.pk != skipping]
    about = {"item_key": item.key, "occasion": _occasion(item)}
    Mail.objects.filter(user__in=people, state=Mail.State.DROPPED, **about).delete()  # they were never told
    Mail.objects.bulk_create([Mail(user=user, due_at=due_at, **about) for user in people], ignore_conflicts=True)


def _message(mail: Mail, item: Item) -> EmailMessage:
    subject = f"Rackproof: {uncoded(item.text)}" + (f" ({item.order})" if item.order else "")
    with timezone.override(mail.user.time_zone or None):
        body = render_to_string("notices/item.txt", {"item": item, "site": settings.SITE_URL})
    return EmailMessage(
        subject=" ".join(subject.split()).replace("=?", "= ?"),  # a mail program would decode =?…?= into anything
        body=body,
        to=[mail.user.email],
        headers={
            "Message-ID": f"<{mail.pk}@{urlsplit(settings.SITE_URL).hostname}>",  # the same on every try
            "Auto-Submitted": "auto-generated",
        },
    )


def _refused_for_good(error: Exception) -> bool:
    return isinstance(error, smtplib.SMTPRecipientsRefused) and all(
        code >= 500 for code, _ in error.recipients.values()
    )


def send_next() -> bool:
    """Take the e-mail that has been due longest. False when there is none, or when the mail server is in trouble."""
    due = Mail.objects.filter(state=Mail.State.PENDING, due_at__lte=timezone.now())
    mail = due.select_related("user").order_by("due_at").first()
    if mail is None:
        return False
    if not due.filter(pk=mail.pk, tries=mail.tries).update(tries=mail.tries + 1, due_at=timezone.now() + _CLAIM):
        return True  # another worker has it
    row = Mail.objects.filter(pk=mail.pk)
    item = Item.objects.select_related("order", "team").filter(key=mail.item_key).first()
    if item is None or _occasion(item) != mail.occasion or not _recipients(item).filter(pk=mail.user_id).exists():
        row.update(state=Mail.State.DROPPED)
        return True
    try:
        _message(mail, item).send()
    except (OSError, ValueError) as error:  # SMTP's errors are OSErrors
        logger.warning("A notice to %s was not sent: %s", mail.user.email, error)
        if _refused_for_good(error) or mail.tries >= len(RETRY_MINUTES):
            row.update(state=Mail.State.FAILED, error=repr(error))
        else:
            row.update(due_at=timezone.now() + timedelta(minutes=RETRY_MINUTES[mail.tries]), error=repr(error))
        return isinstance(error, smtplib.SMTPRecipientsRefused)
    row.update(state=Mail.State.SENT, error="")
    return True
