"""How this app hears of the others, which cannot import it: through the history that every change writes."""

import logging
from typing import Any

from django.db import transaction

from acceptance.models import Drift, DriftCleared
from accounts.models import HistoryEntry
from common.full_disk import is_disk_full
from notices.inbox.news import store_news
from notices.models import Change
from notices.webhooks.events import store_event

logger = logging.getLogger(__name__)


def _mark_changed(entry: HistoryEntry) -> None:
    if entry.subject and entry.action != "host.surveyed":  # what a survey changes comes through `on_drift`
        Change.objects.create(subject=entry.subject, actor=entry.actor_id)


def on_history(instance: HistoryEntry, created: bool, raw: bool, **_: Any) -> None:
    """Runs inside the decision's transaction, so it only stores. A failure here does not undo the decision."""
    if not created or raw:
        return
    for store in (_mark_changed, store_news, store_event):
        try:
            with transaction.atomic():
                store(instance)
        except Exception as error:
            if is_disk_full(error):  # SQLite has undone the decision too, so it must not be reported as made
                raise
            logger.exception("The notices for %s (%s) could not be stored.", instance.action, instance.pk)


def on_drift(instance: Drift | DriftCleared, created: bool, raw: bool, **_: Any) -> None:
    """A run that nobody has accepted goes stale, or stops being so, without a history entry."""
    if created and not raw:
        Change.objects.create(subject=instance.run.environment.order_id)
