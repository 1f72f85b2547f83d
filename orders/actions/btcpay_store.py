"""Connecting the provider's store in BTCPay Server, and hearing from it."""

import re
from urllib.parse import urlsplit

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from pydantic import ValidationError

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from accounts.secrets import new_secret
from common.encryption import decrypt, encrypt
from common.errors import BadInput, Forbidden
from orders import btcpay
from orders.models import BtcpayStore, Invoice, OrderingSettings

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def client_of(store: BtcpayStore) -> btcpay.Client:
    return btcpay.Client(store.url, store.store_id, decrypt(store.encrypted_api_key))


def webhook_url() -> str:
    return settings.SITE_URL + reverse("btcpay-webhook")


def _checked_url(url: str) -> str:
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        whole = parts.hostname and parts.port != 0 and re.fullmatch(r"https?://[^\s@?#]+", url) and url.isprintable()
    except ValueError:
        whole = None
    if not whole:
        raise BadInput("invalid_url", "Give the server's address alone, such as https://pay.example.com.")
    if parts.scheme != "https" and parts.hostname not in _LOOPBACK:
        raise BadInput("invalid_url", "Use https: the API key and the word that an invoice is paid travel this way.")
    return url


def connect_btcpay(*, actor: User, url: str, store_id: str, api_key: str) -> BtcpayStore:
    """Try the key and give the store its webhook. Nothing is saved unless both work."""
    require_staff(actor, StaffRole.BILLING)
    client = btcpay.Client(_checked_url(url), store_id.strip(), api_key.strip())
    if not all(re.fullmatch(r"[\w-]{1,100}", text, re.ASCII) for text in (client.store_id, client.api_key)):
        raise BadInput("invalid", "A store id and an API key are letters and digits. Copy each from BTCPay Server.")
    client.invoices("rackproof")
    store = BtcpayStore.objects.first() or BtcpayStore()
    ours = (store.webhook_id, webhook_url(), True)
    if ours not in [(webhook.id, webhook.url, webhook.enabled) for webhook in client.webhooks()]:
        secret = new_secret()
        store.webhook_id = client.create_webhook(webhook_url(), secret).id
        store.encrypted_webhook_secret, store.last_event_at = encrypt(secret), None
    store.url, store.store_id, store.trouble = client.url, client.store_id, ""
    store.encrypted_api_key = encrypt(client.api_key)
    with transaction.atomic():
        store.save()
        summary = f"Connected the store {store.store_id} of {btcpay.NAME} at {store.url}."
        add_history(actor, "btcpay.connected", summary, subject=OrderingSettings().pk)
    return store


@transaction.atomic
def disconnect_btcpay(*, actor: User) -> None:
    """Forget the credentials. Invoices that are under way then go to billing, as ones that cannot be read."""
    require_staff(actor, StaffRole.BILLING)
    if BtcpayStore.objects.all().delete()[0]:
        add_history(actor, "btcpay.disconnected", f"Disconnected {btcpay.NAME}.", subject=OrderingSettings().pk)


def take_btcpay_event(*, body: bytes, signature: str) -> None:
    """An event only has its invoice read now, so a repeated, late or untrue one can do no harm."""
    store = BtcpayStore.objects.first()
    if not (store and btcpay.is_signed(body, signature, decrypt(store.encrypted_webhook_secret))):
        raise Forbidden("bad_signature", "BTCPay-Sig is not this body's signature by the connected store's webhook.")
    try:
        event = btcpay.Event.model_validate_json(body)
    except ValidationError:
        raise BadInput("parse_error", f"The body is not an event of {btcpay.NAME}.") from None
    BtcpayStore.objects.update(last_event_at=timezone.now())
    Invoice.objects.filter(btcpay_id=event.invoice_id or "").update(due_at=timezone.now())
