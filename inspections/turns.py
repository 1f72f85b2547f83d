"""What is open on a rental's GPUs, and on a unit's inspections."""

from collections.abc import Iterator
from itertools import groupby

from django.db.models import Q
from django.utils.translation import gettext as _

from common.text import listed
from inspections.models import Fault, Inspection
from orders.models import Order, Unit
from orders.whose_turn import OPERATIONS, Turn, team_members


def order_turns(order: Order) -> Iterator[Turn]:
    """One for each side and each check that found something new."""
    open_ = Fault.objects.filter(Q(noted_by_team=False) | Q(noted_by_provider=False), delivery__order=order)
    for check, group in groupby(open_.select_related("found_by"), lambda fault: fault.found_by):
        faults = list(group)
        sides = (
            ("fault", OPERATIONS, faults[0].noted_by_provider),
            ("own_fault", team_members(order), faults[0].noted_by_team or not order.time_left),
        )
        where = listed(list(dict.fromkeys(fault.gpu.partition(" (")[0] or "the machine" for fault in faults)), 4)
        for kind, who, _noted in (side for side in sides if not side[2]):
            yield Turn(
                kind=kind,
                about=str(check.pk),
                who=who,
                text=f"A new fault was found on {where}",
                states=True,
                detail=" ".join(str(fault) for fault in faults),
                link=check.get_absolute_url(),
                button=_("See the evidence"),
                since=faults[0].created_at,
            )


def unit_turns(unit: Unit) -> Iterator[Turn]:
    for draft in unit.inspections.filter(unattended=Inspection.Unattended.WAITING, report=None):
        yield Turn(
            kind="inspection",
            about=str(draft.pk),
            who=OPERATIONS,
            text=f"Read the inspection of {unit}",
            detail=f"It was started by {draft.rule}, and did not pass by itself.",
            link=draft.get_absolute_url(),
        )
