"""The buttons for builds, and a run's packages."""

from uuid import UUID

from django.http import FileResponse, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from acceptance import files
from acceptance.access import environment_for, run_for
from acceptance.actions.builds import rebuild_reference, remove_old_builds
from accounts.roles import actor_of
from common.pages import button_press


@require_POST
def rebuild(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    actor = actor_of(request)
    environment = environment_for(actor, reference, name)
    back = environment.get_absolute_url()
    return button_press(request, lambda: rebuild_reference(actor=actor, environment=environment), back=back)


@require_POST
def remove(request: HttpRequest, reference: str, name: str) -> HttpResponse:
    actor = actor_of(request)
    environment = environment_for(actor, reference, name)
    return button_press(
        request,
        lambda: remove_old_builds(actor=actor, order=environment.order),
        back=environment.get_absolute_url(),
        done=_("The old builds are being removed. The order’s history will say when they are gone."),
    )


def requirements(request: HttpRequest, pk: UUID) -> FileResponse:
    return files.requirements(run_for(actor_of(request), pk))
