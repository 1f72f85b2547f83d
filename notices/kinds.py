"""The kinds of thing that wait for someone, most pressing first. The inbox lists them in this order."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from accounts.models import User


class Kind(models.TextChoices):
    UNREACHABLE = "unreachable", _("Unreachable hosts")
    RETRIEVAL = "retrieval", _("Results to retrieve")
    ROLLBACK = "rollback", _("Rollback requests")
    QUESTION = "question", _("Scope questions")
    PAYMENT = "payment", _("Payments to confirm")
    DELIVERY = "delivery", _("Orders to deliver")
    EXTENSION = "extension", _("Extensions to grant")
    SSH_KEYS = "ssh_keys", _("SSH keys to install")
    ADOPTION = "adoption", _("Adoptions to decide")
    STALE = "stale", _("Stale acceptances")
    MISSING = "missing", _("Missing items and failed checks")
    REVIEW = "review", _("Reviews")
    LOOSENED = "loosened", _("Loosened criteria")
    GAP = "gap", _("Gaps to sign")
    ACCEPTANCE = "acceptance", _("Runs to accept")
    LAUNCH = "launch", _("Launch questions")
    UNPAID = "unpaid", _("Payments to make")
    RECLAIM = "reclaim", _("GPUs to reclaim")
    QUARANTINE = "quarantine", _("GPUs in quarantine")
    ENDING = "ending", _("Rentals about to end")


BUTTONS = {
    Kind.UNREACHABLE: _("Open host"),
    Kind.RETRIEVAL: _("Retrieve"),
    Kind.ROLLBACK: _("Decide"),
    Kind.QUESTION: _("Answer"),
    Kind.PAYMENT: _("Confirm"),
    Kind.DELIVERY: _("Deliver"),
    Kind.EXTENSION: _("Decide"),
    Kind.SSH_KEYS: _("Open keys"),
    Kind.ADOPTION: _("Decide"),
    Kind.STALE: _("Run again"),
    Kind.MISSING: _("Open"),
    Kind.REVIEW: _("Review"),
    Kind.LOOSENED: _("Decide"),
    Kind.GAP: _("Decide"),
    Kind.ACCEPTANCE: _("Decide"),
    Kind.LAUNCH: _("Answer"),
    Kind.UNPAID: _("Open order"),
    Kind.RECLAIM: _("Reclaim"),
    Kind.QUARANTINE: _("Open unit"),
    Kind.ENDING: _("Open order"),
}
# Work is stopped, or results may be lost, until someone acts.
URGENT = (Kind.UNREACHABLE, Kind.RETRIEVAL, Kind.ROLLBACK)

_OF_CHECK_OWNERS = {Kind.MISSING, Kind.REVIEW, Kind.LOOSENED, Kind.GAP}  # a criterion may name one of the staff
_OF_SWITCH_OWNERS = {Kind.ADOPTION, Kind.ROLLBACK}
_OF_TEAMS = {Kind.RETRIEVAL, Kind.STALE, Kind.ACCEPTANCE, Kind.LAUNCH, Kind.UNPAID}
OF_ALL_STAFF = {Kind.QUESTION}
OF_ROLES = {
    "billing": {Kind.PAYMENT},
    "operations": {
        Kind.UNREACHABLE,
        Kind.DELIVERY,
        Kind.EXTENSION,
        Kind.SSH_KEYS,
        Kind.RECLAIM,
        Kind.QUARANTINE,
        Kind.ENDING,
    },
    "approver": _OF_SWITCH_OWNERS,
}


def kinds_for(user: User) -> list[Kind]:
    """Those that can come to this person."""
    kinds = _OF_CHECK_OWNERS.union(*(OF_ROLES[role] for role in user.staff_roles))
    if user.is_staff:
        kinds |= OF_ALL_STAFF
    if not user.is_staff or user.memberships.exists():
        kinds |= _OF_TEAMS | _OF_SWITCH_OWNERS
    return [kind for kind in Kind if kind in kinds]
