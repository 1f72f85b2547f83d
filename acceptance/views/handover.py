"""The pages of launch reviews and handovers."""

from collections.abc import Callable
from functools import partial
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from acceptance import forms
from acceptance.access import launch_question_for, version_for
from acceptance.actions import handover
from acceptance.models import ManifestVersion
from acceptance.status.handover import LaunchReview
from accounts.models import User
from accounts.roles import actor_of, require_member
from common.pages import form_page


def _note_page(
    request: HttpRequest,
    version: ManifestVersion,
    write: Callable[..., object],
    title: str,
    button: str,
    intro: str,
    require: Callable[[User, LaunchReview], None] | None = None,
) -> HttpResponse:
    require_member(actor_of(request), version.environment.order.team_id)
    return form_page(
        request,
        forms.TextForm,
        lambda data: write(actor=actor_of(request), **data),
        title=title,
        intro=intro,
        button=button,
        back=version.get_absolute_url(),
        template="acceptance/launch_note.html",
        context={"version": version},
        require=partial(require, actor_of(request), LaunchReview(version)) if require else None,
    )


def ask(request: HttpRequest, pk: UUID) -> HttpResponse:
    version = version_for(actor_of(request), pk)
    title, intro = _("Ask about the launch procedure"), _("The handover waits until your question is answered.")
    return _note_page(request, version, partial(handover.ask_about_launch, version=version), title, _("Ask"), intro)


def answer(request: HttpRequest, pk: UUID) -> HttpResponse:
    question = launch_question_for(actor_of(request), pk)
    write, intro = partial(handover.answer_about_launch, question=question), f"{question.written_by}: {question.text}"
    return _note_page(request, question.version, write, _("Answer a question"), _("Answer"), intro)


def approve(request: HttpRequest, pk: UUID) -> HttpResponse:
    version, title = version_for(actor_of(request), pk), _("Approve the launch procedure")
    intro = _("Could you launch this without its author? Say what you checked.")
    write = partial(handover.approve_launch, version=version)
    return _note_page(request, version, write, title, _("Approve"), intro, handover.require_approvable)


def hand_over(request: HttpRequest, pk: UUID) -> HttpResponse:
    version, intro = version_for(actor_of(request), pk), _("Say who operates it from here on.")
    title = _("Hand over version %(number)s") % {"number": version.number}
    write = partial(handover.hand_over, version=version)
    return _note_page(request, version, write, title, _("Hand over"), intro, handover.require_ready_to_hand_over)
