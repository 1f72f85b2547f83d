"""Who holds the provider's roles."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts import actions, forms
from accounts.access import staff_history
from accounts.actions.staff import staff as staff_members
from accounts.listings import matching_people
from accounts.mail import why_not_sent
from accounts.roles import actor_of, staff_actor
from accounts.views.shown_once import shown_once
from common.errors import Forbidden
from common.pages import form_page, page_of


@require_safe
def staff(request: HttpRequest) -> HttpResponse:
    entries = staff_history(actor_of(request))[:15]
    people = matching_people(staff_members(), request.GET).order_by("email")
    page = page_of(request, people)
    return render(request, "accounts/staff.html", {"page": page, "entries": entries})


@require_safe
def history(request: HttpRequest) -> HttpResponse:
    page = page_of(request, staff_history(actor_of(request)))
    return render(request, "accounts/staff_history.html", {"page": page})


def add_staff(request: HttpRequest) -> HttpResponse:
    actor = staff_actor(request)
    links: list[str | None] = []
    emailed: list[bool] = []
    response = form_page(
        request,
        forms.NewStaffForm,
        lambda data: links.append(actions.add_staff(actor=actor, emailed=emailed.append, **data)[1]),
        title=_("Add a colleague to the staff"),
        intro=_("Any staff role can read every team's orders."),
        button=_("Add"),
        back=reverse("staff"),
        held=actor.staff_roles,
    )
    if not (links and links[0]):
        return response
    title, then = _("Account created"), _("Your colleague was e-mailed this link.")
    if not any(emailed):
        title, then = _("Account created, but not e-mailed"), f"{why_not_sent()} {_('Pass this link on yourself.')}"
    intro = f"{then} {_('It sets their password, and works once, for 3 days.')}"
    return shown_once(request, links[0], title=title, intro=intro, back=reverse("staff"))


def change_roles(request: HttpRequest, user_id: UUID) -> HttpResponse:
    actor = staff_actor(request)
    user = get_object_or_404(staff_members(), pk=user_id)
    if user == actor:
        raise Forbidden("own_roles", _("Your own roles are changed by a colleague."))
    kept = [role for role in user.staff_roles if role not in actor.staff_roles]  # the form does not offer these
    return form_page(
        request,
        forms.StaffRolesForm,
        lambda data: actions.set_staff_roles(actor=actor, user=user, roles=[*kept, *data["roles"]]),
        title=_("Staff roles of %(person)s") % {"person": user},
        intro=_("With no role left, they are no longer staff."),
        button=_("Save"),
        back=reverse("staff"),
        initial={"roles": user.staff_roles},
        held=actor.staff_roles,
    )
