"""Review a launch procedure, and hand it over."""

from django.db import transaction

from acceptance.actions.decisions import required_text
from acceptance.actions.environments import lock_environment
from acceptance.models import LaunchNote, ManifestVersion
from acceptance.status.handover import LaunchReview
from accounts.models import User
from accounts.roles import require_member
from common.errors import Forbidden, Refused
from orders.access import add_order_history, require_acceptance_owner

_IN_HISTORY = {
    LaunchNote.Kind.QUESTION: ("launch.asked", "Asked about the launch procedure of"),
    LaunchNote.Kind.ANSWER: ("launch.answered", "Answered on the launch procedure of"),
    LaunchNote.Kind.APPROVAL: ("launch.approved", "Approved the launch procedure of"),
    LaunchNote.Kind.HANDOVER: ("launch.handed_over", "Handed over"),
}


def _locked_review(actor: User, version: ManifestVersion) -> LaunchReview:
    require_member(actor, version.environment.order.team_id)
    return LaunchReview(lock_environment(version.environment).versions.get(pk=version.pk))


def _note(
    actor: User, version: ManifestVersion, kind: LaunchNote.Kind, text: str, question: LaunchNote | None = None
) -> LaunchNote:
    note = LaunchNote.objects.create(
        version=version, kind=kind, text=required_text(text), written_by=actor, question=question
    )
    action, words = _IN_HISTORY[kind]
    summary = f"{words} {version}: {note.text}"
    add_order_history(version.environment.order, actor, action, summary, link=version.get_absolute_url())
    return note


@transaction.atomic
def ask_about_launch(*, actor: User, version: ManifestVersion, text: str) -> LaunchNote:
    _locked_review(actor, version)
    return _note(actor, version, LaunchNote.Kind.QUESTION, text)


@transaction.atomic
def answer_about_launch(*, actor: User, question: LaunchNote, text: str) -> LaunchNote:
    if question not in _locked_review(actor, question.version).open_questions:
        raise Refused("already_answered", "This question has been answered. Ask a new one if something is left open.")
    return _note(actor, question.version, LaunchNote.Kind.ANSWER, text, question)


def require_approvable(actor: User, review: LaunchReview) -> None:
    if actor in review.authors:
        raise Forbidden("own_manifest", "You wrote this version or its launch procedure, so someone else reviews it.")
    if refusal := review.why_not_approvable():
        raise refusal
    if review.approval:
        raise Refused("already_approved", f"{review.approval.written_by} has already approved it.")


@transaction.atomic
def approve_launch(*, actor: User, version: ManifestVersion, text: str) -> LaunchNote:
    require_approvable(actor, _locked_review(actor, version))
    return _note(actor, version, LaunchNote.Kind.APPROVAL, text)


def require_ready_to_hand_over(actor: User, review: LaunchReview) -> None:
    require_acceptance_owner(actor, review.version.environment.order)
    if refusal := review.why_held():
        raise refusal


@transaction.atomic
def hand_over(*, actor: User, version: ManifestVersion, text: str) -> LaunchNote:
    require_ready_to_hand_over(actor, _locked_review(actor, version))
    return _note(actor, version, LaunchNote.Kind.HANDOVER, text)
