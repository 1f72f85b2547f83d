"""BTCPay Server and its invoices, and money that has to go back."""

from uuid import UUID

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.models import User
from common.models import Entity
from orders import money
from orders.models.fields import PriceField
from orders.models.rentals import Extension, Order

Purchase = Order | Extension


class BtcpayStore(models.Model):
    """The provider's one store. There is a row only while it is connected."""

    id = models.UUIDField(primary_key=True, default=UUID(int=2), editable=False)
    url = models.CharField(max_length=300)
    store_id = models.CharField(max_length=100)
    encrypted_api_key = models.TextField()
    webhook_id = models.CharField(max_length=100)
    encrypted_webhook_secret = models.TextField()
    last_event_at = models.DateTimeField(null=True)
    trouble = models.TextField(blank=True)  # why the last call failed; for staff only

    def __str__(self) -> str:
        return self.url


class ForPurchase(Entity):
    """About an order's own price, or about one of its extensions."""

    order = models.ForeignKey(Order, models.PROTECT, related_name="%(class)ss")
    extension = models.ForeignKey(Extension, models.PROTECT, null=True, related_name="+")
    price = PriceField(max_digits=18, decimal_places=money.MAX_DECIMALS)
    currency = models.CharField(max_length=4)

    class Meta:
        abstract = True
        ordering = ["created_at"]

    @property
    def bought(self) -> Purchase:
        return self.extension or self.order

    @property
    def amount(self) -> str:
        return money.amount(self.price, self.currency)


class Invoice(ForPurchase):
    """An invoice in BTCPay Server, as it was last read there."""

    class State(models.TextChoices):
        OPEN = "open", _("Open")
        PROCESSING = "processing", _("Paid, and not yet final")
        SETTLED = "settled", _("Settled")
        EXPIRED = "expired", _("Expired")
        UNDERPAID = "underpaid", _("Underpaid")
        LATE = "late", _("Paid late")
        MARKED = "marked", _("Marked as settled by hand")
        INVALID = "invalid", _("Invalid")
        MISMATCHED = "mismatched", _("Not as it was made")
        UNREADABLE = "unreadable", _("Cannot be read")

    UNDER_WAY = (State.OPEN, State.PROCESSING)

    btcpay_id = models.CharField(max_length=100, unique=True)
    checkout_url = models.CharField(max_length=500)
    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    paid = PriceField(max_digits=18, decimal_places=money.MAX_DECIMALS, default=0)
    expires_at = models.DateTimeField()
    watched_until = models.DateTimeField()  # BTCPay looks for late payments until then
    read_at = models.DateTimeField(null=True)  # when the stored reading was asked for
    due_at = models.DateTimeField(null=True, db_index=True)  # the next reading
    counted = models.BooleanField(default=False)  # its money is what was confirmed
    needs_decision = models.BooleanField(default=False)
    decided_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Invoice {self.btcpay_id}"

    def get_absolute_url(self) -> str:
        return reverse("invoice", args=[self.order.code, self.pk])

    @property
    def paid_amount(self) -> str:
        return money.amount(self.paid, self.currency)


class Refund(ForPurchase):
    """Money that the provider owes. Rackproof moves none: billing sends it, and records that here."""

    class State(models.TextChoices):
        DUE = "due", _("Due")
        REFUNDED = "refunded", _("Refunded")
        NOT_OWED = "not_owed", _("Not owed")

    invoice = models.ForeignKey(Invoice, models.PROTECT, null=True, related_name="refunds")
    cause = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.DUE)
    transaction = models.CharField(max_length=200, blank=True)
    note = models.TextField(blank=True)
    recorded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    recorded_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Refund of {self.amount} for {self.order}"

    def get_absolute_url(self) -> str:
        return f"{reverse('order-payment', args=[self.order.code])}#payments"
