"""What an order waits for."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.urls import reverse

from acceptance.handover import FinalRetrieval
from acceptance.models import Environment, LaunchNote, Question
from accounts.models import StaffRole, User
from accounts.roles import works_in
from notices.inbox import audiences
from notices.inbox.needs import Need, origin, reminder_hours, reminder_reached
from notices.inbox.of_runs import run_needs, switch_audience
from notices.kinds import Kind
from orders import queues
from orders.models import Extension, Order

State, Payment = Order.Provisioning, Order.Payment

_BILLING, _OPERATIONS = audiences.role(StaffRole.BILLING), audiences.role(StaffRole.OPERATIONS)
_PAYMENT_WORDS: dict[str, str] = {
    Payment.UNPAID: "Not paid yet.",
    Payment.SIGNALLED: "The payment is still to be confirmed.",
    Payment.CONFIRMED: "Paid.",
}
_RETRIEVAL_WORDS = {
    "not_planned": "No folder is named for the final retrieval.",
    "planned": "The final retrieval is planned, and has not been run.",
    "running": "The final retrieval is under way.",
    "failed": "The last final retrieval did not pass.",
}


def orders_that_may_need() -> set[UUID]:
    settled = Order.objects.filter(provisioning=State.ENDED, payment=Payment.CONFIRMED)
    return {
        *Order.objects.exclude(pk__in=settled).exclude(provisioning=State.CANCELLED).values_list("pk", flat=True),
        *Extension.objects.exclude(payment=Payment.CONFIRMED).values_list("order", flat=True),
        *Question.objects.filter(answer=None).values_list("order", flat=True),
    }


def order_needs(order: Order) -> Iterator[Need]:
    yield from _questions(order)
    if order.provisioning == State.CANCELLED:
        return
    yield from _payment(order)
    yield from _extensions(order)
    if order.provisioning == State.ENDED:
        return
    yield from _provisioning(order)
    environments = list(order.environments.select_related("current_switch"))
    for environment in environments:
        yield from run_needs(environment)
        yield from _rollback(environment)
        yield from _launch_questions(environment)
    yield from _near_the_end(order, environments)


def _member_or_team(user: User, order: Order) -> str:
    there = user.is_active and works_in(user, order.tenant_id)
    return audiences.person(user) if there else audiences.team(order.tenant_id)


def _payment(order: Order) -> Iterator[Need]:
    amount = f"{order.price:,} {order.currency}"
    if order.payment == Payment.SIGNALLED:
        yield Need(
            kind=Kind.PAYMENT,
            about=str(order.pk),
            audience=_BILLING,
            text=f"Confirm that {amount} arrived",
            detail=f"For {order.days} days of {order.hardware}.",
            link=reverse("order-confirm-payment", args=[order.code]),
            **origin(order.pk, "payment.signalled"),
        )
    elif order.payment == Payment.UNPAID:
        yield Need(
            kind=Kind.UNPAID,
            about=str(order.pk),
            audience=_member_or_team(order.ordered_by, order),
            text=f"Pay {amount}, and say so on the order",
            detail=f"For {order.days} days of {order.hardware}.",
            link=order.get_absolute_url(),
            since=order.created_at,
            caused_by=order.ordered_by_id,
        )


def _extensions(order: Order) -> Iterator[Need]:
    for extension in order.extensions.select_related("requested_by"):
        need = partial(Need, about=str(extension.pk), link=extension.get_absolute_url())
        asked = partial(need, since=extension.created_at, caused_by=extension.requested_by_id)
        what_for = f"For an extension of {extension.days} days."
        if extension.state == Extension.State.REQUESTED:
            yield asked(
                kind=Kind.EXTENSION,
                audience=_OPERATIONS,
                text=f"Grant or refuse {extension.days} more days of {order.hardware}",
                detail=_PAYMENT_WORDS[extension.payment],
                due_at=order.ends_at,
            )
        if extension.stands and extension.payment == Payment.SIGNALLED:
            text, signalled = (
                f"Confirm that {extension.amount} arrived",
                origin(order.pk, "extension.payment_signalled"),
            )
            yield need(kind=Kind.PAYMENT, audience=_BILLING, text=text, detail=what_for, **signalled)
        elif extension.stands and extension.payment == Payment.UNPAID:
            text, audience = (
                f"Pay {extension.amount}, and say so on the order",
                _member_or_team(extension.requested_by, order),
            )
            yield asked(kind=Kind.UNPAID, audience=audience, text=text, detail=what_for)


def _provisioning(order: Order) -> Iterator[Need]:
    if order.provisioning in (State.WAITING, State.PREPARING):
        renews = f" It renews {order.continues}." if order.continues_id else ""
        yield Need(
            kind=Kind.DELIVERY,
            about=str(order.pk),
            audience=_OPERATIONS,
            text=f"Deliver {order.hardware} for {order.days} days",
            detail=f"{_PAYMENT_WORDS[order.payment]} {order.get_preset_display()} preset.{renews}",
            link=reverse("order-deliver", args=[order.code]),
            can_wait=order.payment != Payment.CONFIRMED,
            since=order.created_at,
            caused_by=order.ordered_by_id,
        )
    elif queues.keys_to_install().filter(pk=order.pk).exists():
        asked = origin(order.pk, "ssh_key.added", "ssh_key.removed", "order.delivered", "order.host_replaced")
        yield Need(
            kind=Kind.SSH_KEYS,
            about=f"{order.pk}:{origin(order.pk, 'ssh_key.installed')['since']}",  # each round is news
            audience=_OPERATIONS,
            text="Put the team’s present SSH keys on its host",
            link=f"{order.get_absolute_url()}#ssh-keys",
            **asked,
        )


def _questions(order: Order) -> Iterator[Need]:
    for question in order.questions.filter(answer=None):
        compared = f"Expected {question.expected}; observed {question.observed}. " * bool(question.expected)
        yield Need(
            kind=Kind.QUESTION,
            about=str(question.pk),
            audience=audiences.STAFF,
            text=f"Answer the question on “{question.subject}”",
            detail=compared + question.text,
            link=question.get_absolute_url(),
            since=question.created_at,
            caused_by=question.asked_by_id,
        )


def _rollback(environment: Environment) -> Iterator[Need]:
    if request := environment.open_rollback_request():
        yield Need(
            kind=Kind.ROLLBACK,
            about=str(request.pk),
            audience=switch_audience(environment.order),
            text=f"Roll back or keep {request.switch.run.version}",
            detail=f"{request.requested_by} asks: {request.reason}",
            link=request.get_absolute_url(),
            since=request.created_at,
            caused_by=request.requested_by_id,
        )


def _launch_questions(environment: Environment) -> Iterator[Need]:
    questions = LaunchNote.objects.filter(version__environment=environment, kind=LaunchNote.Kind.QUESTION, answer=None)
    for question in questions.select_related("version__written_by", "written_by"):
        author, order = question.version.written_by, environment.order
        yield Need(
            kind=Kind.LAUNCH,
            about=str(question.pk),
            audience=audiences.team(order.tenant_id)
            if author == question.written_by
            else _member_or_team(author, order),
            text=f"Answer a question on the launch procedure of {question.version}",
            detail=f"{question.written_by} asks: {question.text}",
            link=reverse("launch-answer", args=[question.pk]),
            since=question.created_at,
            caused_by=question.written_by_id,
        )


def _near_the_end(order: Order, environments: list[Environment]) -> Iterator[Need]:
    reminder = reminder_reached(order)
    if not reminder or order.ends_at is None:
        return
    since = order.ends_at - timedelta(hours=reminder_hours(order)[-1])
    need = partial(Need, since=since, due_at=order.ends_at, reminder=reminder)
    end = f"{order.ends_at.timestamp():.0f}"  # an extension starts the reminders afresh
    retrieval = partial(need, kind=Kind.RETRIEVAL, audience=audiences.team(order.tenant_id))

    states = {environment: FinalRetrieval.of(environment).state for environment in environments}
    used = {one: state for one, state in states.items() if state != "not_planned" or one.runs.exists()}
    unchecked = [
        retrieval(
            about=f"{environment.pk}:{end}",
            text=f"Get the results of {environment} off the host before the rental ends",
            detail=_RETRIEVAL_WORDS[state],
            link=f"{environment.get_absolute_url()}#retrieval",
        )
        for environment, state in used.items()
        if state != "checked"
    ]
    if not used:
        text, detail = "Get your results off the host before the rental ends", _RETRIEVAL_WORDS["not_planned"]
        unchecked.append(retrieval(about=f"{order.pk}:{end}", text=text, detail=detail, link=order.get_absolute_url()))
    yield from unchecked

    delivery = order.deliveries.select_related("unit").latest("created_at")
    renewal = Order.objects.filter(continues=order).first()
    yield need(
        kind=Kind.ENDING,
        about=f"{order.pk}:{end}",
        audience=_OPERATIONS,
        text=f"The rental of {order.hardware} on {delivery.unit} is about to end",
        detail=f"The final retrieval is {'not ' * bool(unchecked)}checked." + f" {renewal} renews it." * bool(renewal),
        link=order.get_absolute_url(),
    )
