"""The kinds of thing that wait for someone, most pressing first, then of news. The inbox lists them in this order."""

from typing import Any, NamedTuple, Self

from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts.models import User


class Kind(models.TextChoices):
    """Its name, whom it goes to, its button and its heading. An "owner" is whoever a criterion names."""

    UNREACHABLE = "unreachable", "operations", _("Open host"), _("Unreachable hosts")
    FAULT = "fault", "operations", _("See the evidence"), _("Faults in rented GPUs")
    OWN_FAULT = "own_fault", "team", _("See the evidence"), _("Faults in your GPUs")
    SCRIPT = "script", "operations", _("Read the log"), _("Provisioning that failed")
    RETRIEVAL = "retrieval", "team", _("Retrieve"), _("Results to retrieve")
    ROLLBACK = "rollback", "approver", _("Decide"), _("Rollback requests")
    QUESTION = "question", "staff", _("Answer"), _("Questions from customers")
    PAYMENT = "payment", "billing", _("Confirm"), _("Payments to confirm")
    INVOICE = "invoice", "billing", _("Decide"), _("Invoices to decide")
    REFUND = "refund", "billing", _("Record"), _("Refunds to make")
    DELIVERY = "delivery", "operations", _("Deliver"), _("Orders to deliver")
    EXTENSION = "extension", "operations", _("Decide"), _("Extensions to grant")
    SSH_KEYS = "ssh_keys", "operations", _("Open keys"), _("SSH keys to install")
    ADOPTION = "adoption", "approver", _("Decide"), _("Adoptions to decide")
    STALE = "stale", "team", _("Run again"), _("Stale acceptances")
    MISSING = "missing", "owner", _("Open"), _("Missing items and failed checks")
    REVIEW = "review", "owner", _("Review"), _("Reviews")
    LOOSENED = "loosened", "owner", _("Decide"), _("Loosened criteria")
    GAP = "gap", "owner", _("Decide"), _("Gaps to sign")
    ACCEPTANCE = "acceptance", "team", _("Decide"), _("Runs to accept")
    LAUNCH = "launch", "team", _("Answer"), _("Launch questions")
    UNPAID = "unpaid", "team", _("Open order"), _("Payments to make")
    RECLAIM = "reclaim", "operations", _("Reclaim"), _("GPUs to reclaim")
    QUARANTINE = "quarantine", "operations", _("Open unit"), _("GPUs in quarantine")
    INSPECTION = "inspection", "operations", _("Read"), _("Inspections to read")
    ENDING = "ending", "operations", _("Open order"), _("Rentals about to end")
    HOLD = "hold", "team", _("Open order"), _("Holds that ended")
    ENROLLED = "enrolled", "operations", _("Confirm"), _("New machines to confirm")
    # News, which asks nothing of anyone.
    ORDERED = "ordered", "team", _("Open order"), _("Orders placed")
    PAID = "paid", "team", _("Open order"), _("Payments confirmed")
    DELIVERED = "delivered", "team", _("Open order"), _("Hosts delivered")
    HOST_REPLACED = "host_replaced", "team", _("Open order"), _("Hosts replaced")
    EXTENDED = "extended", "team", _("Open order"), _("Rentals extended")
    ENDED_EARLY = "ended_early", "team", _("Open order"), _("Early ends")
    DATA_KEPT = "data_kept", "team", _("Open order"), _("Data kept")

    to: str
    button: str

    def __new__(cls, value: str, to: str = "", button: Any = "") -> Self:
        kind = str.__new__(cls, value)
        kind._value_, kind.to, kind.button = value, to, button
        return kind


# Work is stopped, or results may be lost, until someone acts.
URGENT = (Kind.UNREACHABLE, Kind.FAULT, Kind.OWN_FAULT, Kind.RETRIEVAL, Kind.ROLLBACK)
# Someone who is not told may pay for GPUs that are no longer theirs.
ALWAYS_MAILED = (Kind.HOLD,)


class Notice(NamedTuple):
    kind: Kind
    text: str = ""  # above the history entry's summary; without one, that summary's first sentence leads
    remark: str = ""  # after that summary
    connects: bool = False  # it gives the commands that log in
    only_if: str = ""  # a detail of the entry that must be true


# What a team is told of, by the action in its order's history.
NEWS = {
    "order.placed": Notice(Kind.ORDERED, "Your order for {order.hardware} is placed", "The price is {order.amount}."),
    "payment.confirmed": Notice(Kind.PAID, "Your payment is confirmed"),
    "extension.payment_confirmed": Notice(Kind.PAID, "Your payment for more days is confirmed"),
    "order.delivered": Notice(Kind.DELIVERED, "{order.hardware} is yours for {order.days} days", connects=True),
    "order.host_replaced": Notice(Kind.HOST_REPLACED, "Your host was replaced", connects=True),
    "extension.granted": Notice(Kind.EXTENDED, "Your rental is extended"),
    "order.ended": Notice(Kind.ENDED_EARLY, "Your rental ended early", only_if="early"),
    "order.cancelled": Notice(Kind.ENDED_EARLY, "Your order was cancelled"),
    "order.data_kept": Notice(Kind.DATA_KEPT),
    "order.data_wiped": Notice(Kind.DATA_KEPT),
}
NEWS_KINDS = tuple(dict.fromkeys(notice.kind for notice in NEWS.values()))


def kinds_to(*parties: str) -> list[Kind]:
    return [kind for kind in Kind if kind.to in parties]


def kinds_for(user: User) -> list[Kind]:
    """Those that can come to this person, and whose e-mail they can turn off."""
    parties = ["owner", *user.staff_roles, *(["staff"] if user.is_staff else [])]
    if not user.is_staff or user.memberships.exists():
        parties += ["team", "approver"]  # a team may decide its own switches
    return [kind for kind in kinds_to(*parties) if kind not in ALWAYS_MAILED]
