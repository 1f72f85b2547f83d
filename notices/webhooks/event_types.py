"""The events that a webhook can be narrowed to: their released codes, in groups and in words."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from accounts.models import Team

Groups = dict[Any, dict[str, Any]]  # the words are translated lazily

TEST_EVENT = "webhook.test"

# A webhook that takes everything also gets the rest of an order's history.
_OF_ORDERS: Groups = {
    _("Orders"): {
        "order.placed": _("Order placed"),
        "order.delivered": _("Host delivered"),
        "order.host_replaced": _("Host replaced"),
        "order.ended": _("Rental ended"),
        "order.cancelled": _("Order cancelled"),
    },
    _("Payment"): {
        "payment.signalled": _("Customer says they have paid"),
        "payment.confirmed": _("Payment confirmed"),
        "refund.due": _("Refund due"),
        "refund.recorded": _("Refund paid"),
    },
    _("Hardware held for an order"): {
        "hold.expired": _("Hold ran out"),
        "hold.lost": _("Held hardware no longer available"),
        "hold.released": _("Hold released"),
    },
    _("Extensions"): {
        "extension.requested": _("Extension requested"),
        "extension.granted": _("Extension granted"),
        "extension.payment_confirmed": _("Extension paid"),
    },
    _("Runs"): {
        "manifest.written": _("Manifest version saved"),
        "run.started": _("Run started"),
        "run.ended": _("Run ended"),
    },
    _("Decisions on a run"): {
        "check.reviewed": _("Check reviewed"),
        "gap.accepted": _("Gap accepted"),
        "run.accepted": _("Run accepted"),
        "run.rejected": _("Run rejected"),
        "run.adopted": _("Version adopted"),
        "run.declined": _("Adoption declined"),
    },
    _("After acceptance"): {
        "acceptance.stale": _("Acceptance out of date"),
        "acceptance.restored": _("Acceptance holds again"),
        "rollback.requested": _("Rollback requested"),
        "rollback.declined": _("Rollback declined"),
        "reference.rolled_back": _("Rolled back to an earlier version"),
        "fault.found": _("Hardware fault found"),
        "output.not_kept": _("Adopted output could not be kept"),
    },
    _("Questions and handover"): {
        "question.asked": _("Question asked"),
        "question.answered": _("Question answered"),
        "launch.handed_over": _("Launch handed over"),
    },
    _("Final retrieval"): {
        "retrieval.ended": _("Retrieval ended"),
        "retrieval.confirmed": _("Retrieval confirmed"),
        "retrieval.reopened": _("Retrieval open again"),
    },
}
# The provider's own history, which no team's webhook gets.
_OF_FLEET: Groups = {
    _("Machines and GPUs"): {
        "unit.added": _("Unit added"),
        "unit.delivered": _("Unit delivered"),
        "unit.returned": _("Unit taken back"),
        "unit.retired": _("Unit retired"),
        "unit.brought_back": _("Unit back in service"),
        "gpu.quarantined": _("GPU quarantined"),
        "gpu.released": _("GPU out of quarantine"),
    },
    _("Inspections"): {
        "inspection.ended": _("Live inspection ended"),
        "inspection.waiting": _("Inspection waits for a person"),
        "report.issued": _("Report issued"),
    },
    _("Clearing up after a rental"): {
        "reclaim.opened": _("Clearing up started"),
        "reclaim.closed": _("Clearing up finished"),
    },
    _("Hosts"): {
        "host.added": _("Host added"),
        "host.unreachable": _("Host stopped answering"),
        "host.reachable": _("Host answers again"),
        "host.key_accepted": _("Host’s new key accepted"),
        "host.retired": _("Host retired"),
        "host.brought_back": _("Host back in service"),
    },
}


def groups_for(team: Team | None) -> Groups:
    return _OF_ORDERS if team else _OF_ORDERS | _OF_FLEET


def events_for(team: Team | None) -> tuple[str, ...]:
    return tuple(code for group in groups_for(team).values() for code in group)


EVENTS = tuple(code for group in _OF_ORDERS.values() for code in group)
_WORDS = {code: words for group in groups_for(None).values() for code, words in group.items()}


def in_words(code: str) -> str:
    """The rest of history has codes that read well enough once their signs are spaces."""
    if code == TEST_EVENT:
        return str(_("Test event"))
    return str(_WORDS.get(code) or code.replace(".", " ").replace("_", " ").capitalize())
