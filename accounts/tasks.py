"""Housekeeping."""

from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from accounts.api.idempotency import KEPT_FOR
from accounts.models import SentForm, StoredAnswer


@shared_task(every=3600)
def forget_expired() -> None:
    for model in (StoredAnswer, SentForm):
        model.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    SessionStore.clear_expired()
