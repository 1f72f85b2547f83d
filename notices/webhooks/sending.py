"""Sign the stored messages and send them, in the Standard Webhooks format."""

import base64
import hmac
import random
import secrets
import time
from contextlib import suppress
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.history import add_history
from accounts.models import Membership, User
from common.encryption import CannotDecrypt, decrypt
from common.live import announce
from notices.inbox.audiences import inbox_group
from notices.models import Webhook, WebhookMessage
from notices.webhooks.posting import Answer, post

State = WebhookMessage.State

SECRET_PREFIX = "whsec_"
RETRY_SECONDS = (5, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 14 * 3600, 20 * 3600, 24 * 3600)
_CLAIM = timedelta(minutes=1)  # after which a worker that died is taken over
_SLOW_SECONDS = 2
_JITTER = 0.1  # so that messages which failed together do not come back together


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def _secrets_of(webhook: Webhook) -> list[str]:
    found = [decrypt(webhook.encrypted_secret)]
    if webhook.old_secret_until and timezone.now() < webhook.old_secret_until:
        with suppress(CannotDecrypt):  # which may be why it was replaced
            found.append(decrypt(webhook.encrypted_old_secret))
    return found


def _headers(message: WebhookMessage, signing: list[str]) -> dict[str, str]:
    timestamp = str(int(time.time()))
    keys = (base64.b64decode(secret.removeprefix(SECRET_PREFIX)) for secret in signing)
    signatures = (hmac.digest(key, f"{message.pk}.{timestamp}.{message.body}".encode(), "sha256") for key in keys)
    return {
        "Content-Type": "application/json",
        "User-Agent": "Rackproof",
        "webhook-id": str(message.pk),
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(f"v1,{base64.b64encode(signature).decode()}" for signature in signatures),
    }


def send_next() -> bool:
    """Make one attempt, for the webhook that has waited longest for its turn. False when nothing is due."""
    now = timezone.now()
    due = WebhookMessage.objects.filter(state=State.PENDING, due_at__lte=now)
    free = Webhook.objects.filter(active=True, free_at__lte=now)
    webhook = free.filter(pk__in=due.values("webhook")).order_by("free_at").first()
    if webhook is None:
        return False
    if not free.filter(pk=webhook.pk).update(free_at=now + _CLAIM):
        return True  # another worker has it
    started = time.monotonic()
    if message := due.filter(webhook=webhook).order_by("due_at").first():
        try:
            headers = _headers(message, _secrets_of(webhook))
            answer = post(webhook.url, headers, message.body.encode(), settings.WEBHOOK_NETWORKS)
        except CannotDecrypt:
            answer = Answer(error="The portal can no longer read this webhook's secret. Make a new one.")
        _note(message, answer, time.monotonic() - started)
    seconds = time.monotonic() - started
    rest = timedelta(seconds=3 * seconds if seconds > _SLOW_SECONDS else 0)  # a slow receiver makes way for others
    Webhook.objects.filter(pk=webhook.pk, free_at=now + _CLAIM).update(free_at=timezone.now() + rest)
    return True


@transaction.atomic
def _note(message: WebhookMessage, answer: Answer, seconds: float) -> None:
    webhook = Webhook.objects.select_for_update(no_key=True).filter(pk=message.webhook_id).first()
    if webhook is None:
        return  # removed meanwhile
    message.attempts.create(
        status=answer.status, error=answer.error, response=answer.response, milliseconds=round(seconds * 1000)
    )
    gone = answer.status == 410
    if not answer.error:
        message.state = State.DELIVERED
    elif gone or message.tries >= len(RETRY_SECONDS):
        message.state = State.FAILED
    else:
        pause = RETRY_SECONDS[message.tries] * random.uniform(1, 1 + _JITTER)
        message.due_at = timezone.now() + timedelta(seconds=max(pause, min(answer.retry_after, RETRY_SECONDS[-1])))
    message.tries += 1
    message.save(update_fields=["state", "due_at", "tries"])
    if gone:
        webhook.active = False
        webhook.save(update_fields=["active"])
        summary = f"Paused the webhook “{webhook}”: its receiver answered 410 Gone."
        add_history(None, "webhook.paused", summary, team=webhook.team, subject=webhook.team_id)
    admins = Membership.objects.filter(team=webhook.team_id, role=Membership.Role.ADMIN)
    keepers = User.objects.filter(Q(memberships__in=admins) if webhook.team_id else Q(is_operations=True))
    announce(*map(inbox_group, keepers.values_list("pk", flat=True)))
