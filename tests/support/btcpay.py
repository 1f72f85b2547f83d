"""A simulated BTCPay Server on loopback. No real one is run.

Each request, answer and event is checked against BTCPay's OpenAPI files. How an invoice moves between states is not in
those: it follows `InvoiceWatcher` of the same version.
"""

import hmac
import json
import re
import secrets
import threading
import time
from contextlib import contextmanager
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.support import greenfield


class SimulatedBtcpay:
    store_id = "9CiNzKoANXxmk5ayZngSXrHTiVvvgCrwrpFQd4m2K776"

    def __init__(self, url):
        self.url, self.api_key = url, secrets.token_hex(20)
        self.permissions = {"canviewinvoices", "cancreateinvoice", "webhooks.canmodifywebhooks"}
        self.invoices, self.webhooks, self.mistakes = {}, [], []
        self.tolerance = 0  # the store's, in percent
        self.broken = None  # (status, body) for every request, as from a proxy in front of it

    @property
    def credentials(self):
        return {"url": self.url, "store_id": self.store_id, "api_key": self.api_key}

    def answer(self, method, target, authorization, body):
        address = urlsplit(target)
        store, kind = re.fullmatch(r"/api/v1/stores/([^/]+)/(\w+)", address.path).groups()
        operation = greenfield.document()["paths"][f"/api/v1/stores/{{storeId}}/{kind}"][method.lower()]
        query = parse_qs(address.query)
        self.mistakes += query.keys() - {greenfield.resolved(one)["name"] for one in operation.get("parameters", [])}
        if authorization != f"token {self.api_key}":
            return 401, {"code": "unauthenticated", "message": "Authentication is required."}
        [needed] = operation["security"][0]["API_Key"]
        if store != self.store_id or needed.removeprefix("btcpay.store.") not in self.permissions:
            return 403, {"code": "missing-permission", "message": "Insufficient permissions."}
        if method == "POST":
            self.mistakes += greenfield.mistakes(operation["requestBody"], body)
        found = getattr(self, f"_{method.lower()}_{kind}")(body if method == "POST" else query)
        self.mistakes += greenfield.mistakes(operation["responses"]["200"], found)
        return 200, found

    def _get_invoices(self, query):
        wanted = [one for one in self.invoices.values() if one["metadata"].get("orderId") in query["orderId"]]
        return [one for one in reversed(wanted) if not one["archived"]]

    def _post_invoices(self, body):
        key, now = secrets.token_hex(11), int(time.time())
        self.invoices[key] = {
            **{"id": key, "storeId": self.store_id, "type": "Standard", "archived": False, "paidAmount": "0"},
            **{
                "status": "New",
                "additionalStatus": "None",
                "availableStatusesForManualMarking": ["Settled", "Invalid"],
            },
            **{"createdTime": now, "expirationTime": now + 900, "monitoringExpiration": now + 900 + 86400},
            **{name: body[name] for name in ("amount", "currency", "metadata")},
            "checkout": {"paymentTolerance": self.tolerance} | body.get("checkout", {}),
            "checkoutLink": f"{self.url}/i/{key}",
        }
        return self.invoices[key]

    def _get_webhooks(self, query):
        return [{name: value for name, value in one.items() if name != "secret"} for one in self.webhooks]

    def _post_webhooks(self, body):
        events = body["authorizedEvents"]["specificEvents"]
        self.mistakes += set(events) - greenfield.document()["x-webhooks"].keys()
        self.webhooks.append({"id": secrets.token_hex(11), "automaticRedelivery": True} | body)
        return self.webhooks[-1]

    # What payers, the clock and the store's owner do. Each gives the webhook's delivery, for the test to send or lose.

    def pay(self, key, amount=None):
        invoice = self.invoices[key]
        price = Decimal(invoice["amount"])
        paid = Decimal(invoice["paidAmount"]) + Decimal(amount or price)
        invoice["paidAmount"] = f"{paid:f}"
        if paid < price * (1 - Decimal(invoice["checkout"]["paymentTolerance"]) / 100):
            invoice["additionalStatus"] = "PaidPartial"
        elif invoice["status"] == "Expired":
            invoice["additionalStatus"] = "PaidLate"
        elif invoice["status"] in ("New", "Processing"):
            invoice["status"] = "Processing"
            invoice["additionalStatus"] = "PaidOver" if paid > price else "None"
        return self.event(key, "InvoiceReceivedPayment", afterExpiration=invoice["status"] == "Expired")

    def settle(self, key):
        invoice = self.invoices[key]
        assert invoice["status"] == "Processing"
        invoice["status"] = "Settled"
        return self.event(key, "InvoiceSettled", manuallyMarked=False, overPaid=invoice["additionalStatus"] != "None")

    def expire(self, key):
        invoice = self.invoices[key]
        assert invoice["status"] == "New"
        invoice["status"] = "Expired"
        return self.event(key, "InvoiceExpired", partiallyPaid=invoice["additionalStatus"] == "PaidPartial")

    def fail_to_confirm(self, key):
        self.invoices[key]["status"] = "Invalid"
        return self.event(key, "InvoiceInvalid", manuallyMarked=False)

    def mark(self, key, status):
        self.invoices[key] |= {"status": status, "additionalStatus": "Marked"}
        return self.event(key, f"Invoice{status}", manuallyMarked=True)

    def event(self, key, kind, **more):
        """The body and the signature."""
        webhook, delivery = self.webhooks[-1], secrets.token_hex(11)
        assert kind in webhook["authorizedEvents"]["specificEvents"]
        event = {
            **{"deliveryId": delivery, "originalDeliveryId": delivery, "isRedelivery": False},
            **{"webhookId": webhook["id"], "type": kind, "timestamp": int(time.time()), "storeId": self.store_id},
            **{"invoiceId": key, "metadata": self.invoices.get(key, {}).get("metadata", {}), **more},
        }
        self.mistakes += greenfield.mistakes(greenfield.document()["x-webhooks"][kind]["post"]["requestBody"], event)
        body = json.dumps(event, indent=2).encode()
        return body, "sha256=" + hmac.digest(webhook["secret"].encode(), body, "sha256").hex()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        btcpay = self.server.btcpay
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if btcpay.broken or self.path.startswith(("/i/", "/favicon")):
            status, body = btcpay.broken or (200, b"A simulated checkout")
        else:
            try:
                status, found = btcpay.answer(
                    self.command, self.path, self.headers["Authorization"], sent and json.loads(sent)
                )
            except Exception as error:
                btcpay.mistakes.append(f"{self.command} {self.path}: {error!r}")
                raise
            body = json.dumps(found).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def simulated_btcpay():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.btcpay = SimulatedBtcpay(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.btcpay
        finally:
            server.shutdown()
    assert server.btcpay.mistakes == []


@pytest.fixture
def btcpay():
    with simulated_btcpay() as server:
        yield server
