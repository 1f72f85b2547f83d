"""Put a discrepancy to the provider, and answer it."""

from django.db import transaction

from acceptance.actions.decisions import check_of, required_text
from acceptance.models import Answer, Question, Run
from acceptance.status.standing import Standing
from accounts.models import User
from accounts.roles import require_member, require_staff
from common.errors import Refused
from orders.access import add_order_history
from orders.actions import lock_order
from orders.models import Order


@transaction.atomic
def ask_provider(*, actor: User, order: Order, subject: str, text: str, **about: object) -> Question:
    require_member(actor, order.team_id)
    question = Question.objects.create(order=order, subject=subject, text=required_text(text), asked_by=actor, **about)
    summary = f"Asked the provider about “{subject}”: {question.text}"
    add_order_history(order, actor, "question.asked", summary, link=question.get_absolute_url())
    return question


def ask_about_check(*, actor: User, run: Run, key: str, text: str = "") -> Question:
    """Expected and observed are copied from the check, so the provider reads what was measured."""
    check = check_of(Standing(run), key).check
    return ask_provider(
        actor=actor,
        order=run.order,
        subject=check.name,
        text=text or suggested_question(check.reason),
        run=run,
        check_key=key,
        expected=check.expected,
        observed=check.observed,
    )


def suggested_question(reason: str) -> str:
    return f"{reason} Is this what was meant to be delivered, and if not, when can it be put right?".strip()


@transaction.atomic
def answer_customer(*, actor: User, question: Question, text: str) -> Answer:
    require_staff(actor)
    order = lock_order(question.order)
    if Answer.objects.filter(question=question).exists():
        raise Refused("already_answered", "This question has been answered.")
    answer = Answer.objects.create(question=question, text=required_text(text), answered_by=actor)
    summary = f"Answered the question about “{question}”: {answer.text}"
    add_order_history(order, actor, "question.answered", summary, link=question.get_absolute_url())
    return answer
