from typing import Any

from django.urls import URLPattern, path

from notices.api import inbox as inbox_api
from notices.api import provider_webhooks as provider_api
from notices.api import webhooks as webhooks_api
from notices.sockets import InboxSocket
from notices.views import inbox, webhooks

TEAM = "teams/<uuid:team_id>"
WEBHOOK = "webhooks/<uuid:webhook_id>"
MESSAGE = f"{WEBHOOK}/messages/<uuid:message_id>"

pages: list[URLPattern] = [
    path("inbox/", inbox.inbox, name="inbox"),
    path("inbox/mark-read/", inbox.mark_read, name="inbox-mark-read"),
    path("accounts/notices/", inbox.mail_settings, name="notice-settings"),
    path(f"{TEAM}/webhooks/", webhooks.webhooks, name="webhooks"),
    path(f"{TEAM}/webhooks/add/", webhooks.add, name="webhook-add"),
    path("provider-webhooks/", webhooks.webhooks, name="provider-webhooks"),
    path("provider-webhooks/add/", webhooks.add, name="provider-webhook-add"),
    path(f"{WEBHOOK}/", webhooks.webhook, name="webhook"),
    path(f"{WEBHOOK}/edit/", webhooks.edit, name="webhook-edit"),
    path(f"{WEBHOOK}/replace-secret/", webhooks.replace_secret, name="webhook-replace-secret"),
    path(f"{WEBHOOK}/remove/", webhooks.remove, name="webhook-remove"),
    path(f"{WEBHOOK}/test/", webhooks.send_test, name="webhook-test"),
    path(f"{MESSAGE}/resend/", webhooks.resend, name="webhook-resend"),
]
api: list[URLPattern] = [
    path("inbox/", inbox_api.Items.as_view(), name="inbox"),
    path("inbox/mark-read/", inbox_api.MarkRead.as_view(), name="inbox-mark-read"),
    path("me/notices/", inbox_api.NoticeSettings.as_view(), name="notice-settings"),
    path(f"{TEAM}/webhooks/", webhooks_api.Webhooks.as_view(), name="webhooks"),
    path("provider-webhooks/", provider_api.Webhooks.as_view(), name="provider-webhooks"),
    path(f"provider-{WEBHOOK}/", provider_api.OneWebhook.as_view(), name="provider-webhook"),
    path(f"provider-{WEBHOOK}/replace-secret/", provider_api.ReplaceSecret.as_view(), name="provider-webhook-secret"),
    path(f"provider-{WEBHOOK}/test/", provider_api.SendTest.as_view(), name="provider-webhook-test"),
    path(f"provider-{WEBHOOK}/messages/", provider_api.Messages.as_view(), name="provider-webhook-messages"),
    path(
        f"provider-{WEBHOOK}/messages/<uuid:provider_message_id>/resend/",
        provider_api.Resend.as_view(),
        name="provider-webhook-resend",
    ),
    path(f"{WEBHOOK}/", webhooks_api.OneWebhook.as_view(), name="webhook"),
    path(f"{WEBHOOK}/replace-secret/", webhooks_api.ReplaceSecret.as_view(), name="webhook-replace-secret"),
    path(f"{WEBHOOK}/test/", webhooks_api.SendTest.as_view(), name="webhook-test"),
    path(f"{WEBHOOK}/messages/", webhooks_api.Messages.as_view(), name="webhook-messages"),
    path(f"{MESSAGE}/resend/", webhooks_api.Resend.as_view(), name="webhook-resend"),
]
_inbox_socket: Any = InboxSocket.as_asgi()
sockets: list[URLPattern] = [path("ws/inbox/<uuid:person_id>/", _inbox_socket, name="inbox-socket")]
