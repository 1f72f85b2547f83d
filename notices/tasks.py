"""Sweeps over what is stored. Each may run twice, or in several workers at once."""

from datetime import timedelta

from celery import shared_task
from django.conf import settings
from django.utils import timezone

from common.sweeps import take_a_turn
from notices import mail
from notices.inbox import news, refreshing
from notices.models import Mail, WebhookMessage
from notices.webhooks import sending

KEPT_FOR = timedelta(days=30)


@shared_task(every=1, lane="inbox")
def update_inbox() -> None:
    take_a_turn(refreshing.follow_changes)


@shared_task(every=20)
def watch_hosts_and_clock() -> None:
    refreshing.notice_unrecorded_changes()


@shared_task(every=5, lane="mail")
def send_mail() -> None:
    if settings.EMAIL_CONFIGURED:
        take_a_turn(mail.send_next)


@shared_task(every=2, lane="webhooks", threads=settings.WORKER_SLOTS // 4)
def send_webhooks() -> None:
    take_a_turn(sending.send_next)


@shared_task(every=3600)
def forget_old_messages() -> None:
    news.forget_old_news()
    before = timezone.now() - KEPT_FOR
    WebhookMessage.objects.filter(due_at__lt=before).delete()
    Mail.objects.filter(due_at__lt=before).delete()
