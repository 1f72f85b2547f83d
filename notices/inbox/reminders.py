"""The turns that the clock opens near a rental's end."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from django.urls import reverse

from acceptance.status.retrieval import FinalRetrieval
from notices.kinds import Kind
from orders.models import Order
from orders.whose_turn import OPERATIONS, Turn, team_members

REMINDER_HOURS = (3, 24, 72)  # before a rental's end


def near_the_end(order: Order) -> Iterator[Turn]:
    marks, left = [hours for hours in REMINDER_HOURS if timedelta(hours=hours) <= order.last_stretch], order.time_left
    reminder = next((hours for hours in marks if left is not None and left <= timedelta(hours=hours)), 0)
    if not reminder or order.ends_at is None:
        return
    since = order.ends_at - timedelta(hours=marks[-1])
    turn = partial(Turn, since=since, due_at=order.ends_at, reminder=reminder)
    end = f"{order.ends_at.timestamp():.0f}"  # an extension starts the reminders afresh
    retrieval = partial(turn, kind=Kind.RETRIEVAL, who=team_members(order))

    finals = FinalRetrieval.of_each(list(order.environments.all()))
    used = {one: final for one, final in finals.items() if final.plan or one.runs.exists()}
    unchecked = [
        retrieval(
            about=f"{environment.pk}:{end}",
            text=f"Get the results of {environment} off the host before the rental ends",
            detail=final.detail,
            link=f"{environment.get_absolute_url()}#retrieval",
        )
        for environment, final in used.items()
        if not final.done
    ]
    if not used:
        text, detail = "Get your results off the host before the rental ends", FinalRetrieval(None, None).detail
        page = reverse("order-acceptance", args=[order.code])
        unchecked.append(retrieval(about=f"{order.pk}:{end}", text=text, detail=detail, link=page))
    yield from unchecked

    delivery = order.deliveries.select_related("unit").latest("created_at")
    renewal = Order.objects.filter(continues=order).first()
    renewed = f" {renewal} renews it{', and keeps the machine' * renewal.keeps_machine}." if renewal else ""
    yield turn(
        kind=Kind.ENDING,
        about=f"{order.pk}:{end}",
        who=OPERATIONS,
        text=f"The rental of {order.hardware} on {delivery.unit} is about to end",
        detail=f"The final retrieval is {'not ' * bool(unchecked)}checked.{renewed}",
        link=order.get_absolute_url(),
    )
