"""The few calls that the portal makes to BTCPay Server's Greenfield API, and its webhook's signature."""

import hashlib
import hmac
import ssl
import time
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import quote

import httpx
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel

from common.database import release_connection
from common.errors import Refused
from common.text import printable
from orders import money

NAME = "BTCPay Server"
SECONDS = 10.0
MAX_ANSWER_BYTES = 2**20
PERMISSIONS = (
    "btcpay.store.canviewinvoices",
    "btcpay.store.cancreateinvoice",
    "btcpay.store.webhooks.canmodifywebhooks",
)
_VIEW, _CREATE, _WEBHOOKS = PERMISSIONS
_trusted = cache(ssl.create_default_context)  # reading the system's certificates costs more than a call
EVENTS = (
    *("InvoiceReceivedPayment", "InvoicePaymentSettled", "InvoiceProcessing"),
    *("InvoiceSettled", "InvoiceExpired", "InvoiceInvalid"),
)

Shape = TypeVar("Shape")
_Id = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=100)]  # \w{1,100} would compile to 9 MB
_Amount = Annotated[Decimal, Field(ge=0, lt=10**10)]


class Unavailable(Refused):
    """BTCPay Server gave no answer that can be used."""

    def __init__(self, message: str) -> None:
        super().__init__("btcpay_unavailable", message)


class _Answer(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class Reading(_Answer):
    """An invoice, as BTCPay Server gives it."""

    id: _Id
    store_id: str
    amount: _Amount
    paid_amount: _Amount
    currency: str
    status: Literal["New", "Processing", "Expired", "Invalid", "Settled"]
    additional_status: str
    checkout_link: Annotated[str, Field(pattern=r"^https?://[!-~]+$", max_length=500)]
    expiration_time: AwareDatetime
    monitoring_expiration: AwareDatetime
    metadata: dict[str, Any]


class Webhook(_Answer):
    id: _Id
    url: str
    enabled: bool


class Event(_Answer):
    """All that is taken from a webhook: which invoice to read."""

    invoice_id: _Id | None = None


def is_signed(body: bytes, signature: str, secret: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return hmac.compare_digest(expected.encode(), signature.encode(errors="replace"))


@dataclass(frozen=True)
class Client:
    url: str
    store_id: str
    api_key: str = field(repr=False)

    def invoices(self, reference: str) -> list[Reading]:
        # The store's list has had one address in every version, which a single invoice has not.
        return self._call("GET", "invoices", list[Reading], _VIEW, params={"orderId": reference})

    def create_invoice(self, price: Decimal, currency: str, metadata: dict[str, str], back: str) -> Reading:
        # Whatever the store's own tolerance, settled must mean paid in full.
        checkout = {"paymentTolerance": 0, "redirectURL": back}
        body = {"amount": money.figure(price), "currency": currency, "metadata": metadata, "checkout": checkout}
        return self._call("POST", "invoices", Reading, _CREATE, json=body)

    def webhooks(self) -> list[Webhook]:
        return self._call("GET", "webhooks", list[Webhook], _WEBHOOKS)

    def create_webhook(self, url: str, secret: str) -> Webhook:
        body = {"url": url, "secret": secret, "authorizedEvents": {"everything": False, "specificEvents": EVENTS}}
        return self._call("POST", "webhooks", Webhook, _WEBHOOKS, json=body | {"enabled": True})

    def _call(self, method: str, path: str, shape: type[Shape], permission: str, **sent: Any) -> Shape:
        status, body = self._exchange(method, f"{self.url}/api/v1/stores/{quote(self.store_id, safe='')}/{path}", sent)
        if status == 401:
            raise Unavailable(f"{NAME} does not know the API key.")
        if status == 403:
            raise Unavailable(f"{NAME} has no such store, or the API key lacks {permission} for it.")
        if status != 200:
            raise Unavailable(f"{NAME} answered {status}. {_complaint(body)}".strip())
        try:
            return TypeAdapter(shape).validate_json(body)
        except ValidationError as error:
            where = ".".join(part for part in error.errors()[0]["loc"] if isinstance(part, str)) or "the whole"
            raise Unavailable(f"The answer is not as {NAME} documents it: see {where}.") from None

    def _exchange(self, method: str, url: str, sent: dict[str, Any]) -> tuple[int, bytes]:
        headers = {"Authorization": f"token {self.api_key}", "Accept-Encoding": "identity"}
        release_connection()
        body, deadline = b"", time.monotonic() + SECONDS
        try:
            with (
                httpx.Client(timeout=SECONDS, trust_env=False, verify=_trusted()) as client,
                client.stream(method, url, headers=headers, **sent) as answer,
            ):
                for part in answer.iter_bytes():
                    if len(body := body + part) > MAX_ANSWER_BYTES or time.monotonic() > deadline:
                        raise Unavailable(f"{NAME}'s answer took more than {SECONDS:g} seconds or 1 MiB.")
                return answer.status_code, body
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise Unavailable(f"{NAME} cannot be reached: {str(error) or type(error).__name__}") from None


class _Complaint(_Answer):
    message: str


def _complaint(body: bytes) -> str:
    """Only BTCPay's own wording of an error is passed on, never whatever else answers at the address."""
    try:
        found: Any = TypeAdapter(_Complaint | list[_Complaint]).validate_json(body)
    except ValidationError:
        return ""
    return printable(" ".join(one.message for one in (found if isinstance(found, list) else [found])))[:300]
