"""Review a launch procedure, hand it over, and get the results off the host."""

from django.db import transaction

from acceptance.actions.decisions import required_text
from acceptance.actions.environments import lock_environment
from acceptance.actions.runs import on_delivered_host
from acceptance.models import Environment, LaunchNote, ManifestVersion, Retrieval, RetrievalPlan
from acceptance.status.handover import FinalRetrieval, LaunchReview
from accounts.models import User
from accounts.roles import require_member
from common.errors import BadInput, Forbidden, Refused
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


@transaction.atomic
def approve_launch(*, actor: User, version: ManifestVersion, text: str) -> LaunchNote:
    review = _locked_review(actor, version)
    if actor in review.authors:
        raise Forbidden("own_manifest", "You wrote this version or its launch procedure, so someone else reviews it.")
    if refusal := review.why_not_approvable():
        raise refusal
    if review.approval:
        raise Refused("already_approved", f"{review.approval.written_by} has already approved it.")
    return _note(actor, version, LaunchNote.Kind.APPROVAL, text)


@transaction.atomic
def hand_over(*, actor: User, version: ManifestVersion, text: str) -> LaunchNote:
    review = _locked_review(actor, version)
    require_acceptance_owner(actor, version.environment.order)
    if refusal := review.why_held():
        raise refusal
    return _note(actor, version, LaunchNote.Kind.HANDOVER, text)


@transaction.atomic
def plan_retrieval(*, actor: User, environment: Environment, folder: str) -> RetrievalPlan:
    require_member(actor, environment.order.team_id)
    if not folder.strip() or not folder.isprintable():
        raise BadInput("invalid_folder", "Name one folder on the host, on one line.")
    plan = RetrievalPlan.objects.create(
        environment=lock_environment(environment), folder=folder.strip(), planned_by=actor
    )
    summary = f"Planned the final retrieval of {plan} for {environment}."
    add_order_history(environment.order, actor, "retrieval.planned", summary, link=environment.get_absolute_url())
    return plan


@transaction.atomic
def start_retrieval(*, actor: User, environment: Environment) -> Retrieval:
    """Export the planned folder as the reference's manifest says (else the latest's), and read it back."""
    require_member(actor, environment.order.team_id)
    environment = lock_environment(environment)
    plan = FinalRetrieval.of(environment).plan
    if plan is None:
        raise Refused("retrieval_not_planned", "Name the folder to retrieve first.")
    reference = environment.reference_run
    versions = [reference.version if reference else None, environment.latest_version()]
    version = next((one for one in versions if one and one.manifest.export), None)
    if version is None:
        raise Refused("no_export", "Neither the reference nor the latest manifest has an `export` to retrieve through.")
    retrieval = Retrieval.objects.create(
        **on_delivered_host(actor, environment, "retrieval"), plan=plan, version=version
    )
    add_order_history(
        environment.order, actor, "retrieval.started", f"Started the {retrieval}.", link=retrieval.get_absolute_url()
    )
    return retrieval
