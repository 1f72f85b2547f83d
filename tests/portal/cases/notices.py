"""The inbox, e-mail notices and webhooks."""

from common.encryption import encrypt
from notices.inbox import refreshing
from notices.models import Webhook
from notices.webhooks.actions import send_test
from notices.webhooks.sending import new_secret
from tests.support.programs import free_port

OWNED = """
webhooks webhook-add webhook webhook-edit webhook-replace-secret webhook-remove webhook-test webhook-resend
inbox-socket

api:webhooks api:webhook api:webhook-replace-secret api:webhook-test api:webhook-messages api:webhook-resend
"""

STAFF = """
provider-webhooks provider-webhook-add

api:provider-webhooks api:provider-webhook api:provider-webhook-secret api:provider-webhook-test
api:provider-webhook-messages api:provider-webhook-resend
"""

SHARED = """
inbox inbox-mark-read notice-settings

api:inbox api:inbox-mark-read api:notice-settings
"""


def values(rental, world):
    cast = rental.cast
    url = f"http://127.0.0.1:{free_port()}/{world['task']}"
    webhook = cast.team.webhooks.create(name=world["task"], url=url, encrypted_secret=encrypt(new_secret()))
    refreshing.follow_changes()
    message = send_test(actor=cast.admin, webhook=webhook)
    own = Webhook.objects.create(name=world["task"], url=url, encrypted_secret=encrypt(new_secret()))
    providers = {
        "provider-webhooks/webhook_id": own.pk,
        "provider_message_id": send_test(actor=cast.operator, webhook=own).pk,
    }
    return {"person_id": cast.viewer.pk, "webhook_id": webhook.pk, "message_id": message.pk, **providers}
