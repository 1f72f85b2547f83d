"""Sweeps over what is stored. Each may run twice, or in several workers at once."""

import time
from collections.abc import Callable
from datetime import timedelta
from threading import Semaphore

from celery import shared_task
from django.conf import settings
from django.utils import timezone

from notices import mail
from notices.inbox import news, refreshing
from notices.models import Mail, WebhookMessage
from notices.webhooks import sending

KEPT_FOR = timedelta(days=30)
_TURN_SECONDS = 5

# However slow the receivers or the mail server, they hold only these few of a worker's slots.
_inbox_slot = Semaphore()
_mail_slot = Semaphore()
_webhook_slots = Semaphore(max(settings.WORKER_SLOTS // 4, 1))


def _take_a_turn(slots: Semaphore, step: Callable[[], object]) -> None:
    if not slots.acquire(blocking=False):
        return
    try:
        until = time.monotonic() + _TURN_SECONDS
        while step() and time.monotonic() < until:
            pass
    finally:
        slots.release()


@shared_task(every=1)
def update_inbox() -> None:
    _take_a_turn(_inbox_slot, refreshing.follow_changes)


@shared_task(every=20)
def watch_hosts_and_clock() -> None:
    refreshing.notice_unrecorded_changes()


@shared_task(every=5)
def send_mail() -> None:
    if settings.EMAIL_CONFIGURED:
        _take_a_turn(_mail_slot, mail.send_next)


@shared_task(every=2)
def send_webhooks() -> None:
    _take_a_turn(_webhook_slots, sending.send_next)


@shared_task(every=3600)
def forget_old_messages() -> None:
    news.forget_old_news()
    before = timezone.now() - KEPT_FOR
    WebhookMessage.objects.filter(due_at__lt=before).delete()
    Mail.objects.filter(due_at__lt=before).delete()
