"""Teams, their members and invitations."""

from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.db.models import Count, OuterRef, Subquery
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts import actions, forms
from accounts.access import administered_team, team_for, team_history
from accounts.actions.teams import invitation_for, open_invitations, require_open
from accounts.listings import matching_teams
from accounts.mail import why_not_sent
from accounts.models import Invitation, Membership, Team, User
from accounts.roles import actor_of, require_admin, role_in
from accounts.sign_in.passwords import INVITATION_IN_SESSION
from accounts.views.shown_once import shown_once
from common.pages import button_press, form_page, page_of


def _admin_of(request: HttpRequest, team_id: UUID) -> tuple[User, Team]:
    actor = actor_of(request)
    return actor, administered_team(actor, team_id)


@require_safe
def teams(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    memberships = Membership.objects.filter(team=OuterRef("pk"))
    rows = matching_teams(Team.objects.visible_to(actor), request.GET).annotate(
        role=Subquery(memberships.filter(user=actor).values("role")),
        people=Subquery(memberships.values("team").annotate(count=Count("pk")).values("count")),
    )
    page = page_of(request, rows.order_by("name", "pk"))
    return render(request, "accounts/teams.html", {"page": page})


def create_team(request: HttpRequest) -> HttpResponse:
    return form_page(
        request,
        forms.NameForm,
        lambda data: actions.create_team(actor=actor_of(request), **data),
        title=_("New team"),
        intro=_("A team has its own people and orders. You become its admin."),
        button=_("Create the team"),
        back=reverse("teams"),
    )


@require_safe
def team(request: HttpRequest, team_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    team = team_for(actor, team_id)
    is_admin = role_in(actor, team.pk) == Membership.Role.ADMIN
    shown = {
        "team": team,
        "is_admin": is_admin,
        "roles_explained": forms.ROLES_EXPLAINED,
        "members": team.memberships.select_related("user").order_by("role", "user__email"),
        "invitations": open_invitations(team).order_by("-created_at") if is_admin else (),
        "entries": team_history(team)[:8],
    }
    return render(request, "accounts/team.html", shown)


@require_safe
def history(request: HttpRequest, team_id: UUID) -> HttpResponse:
    team = team_for(actor_of(request), team_id)
    page = page_of(request, team_history(team))
    return render(request, "accounts/team_history.html", {"team": team, "page": page})


def change_team(request: HttpRequest, team_id: UUID) -> HttpResponse:
    actor, team = _admin_of(request, team_id)
    return form_page(
        request,
        forms.TeamForm,
        lambda data: actions.change_team(actor=actor, team=team, **data),
        title=_("Settings of %(team)s") % {"team": team},
        button=_("Save"),
        back=team.get_absolute_url(),
        initial={"name": team.name, "two_person_rule": team.two_person_rule},
    )


def change_role(request: HttpRequest, team_id: UUID, member_id: UUID) -> HttpResponse:
    actor, team = _admin_of(request, team_id)
    membership = get_object_or_404(team.memberships, pk=member_id)
    return form_page(
        request,
        forms.RoleForm,
        lambda data: actions.change_role(actor=actor, membership=membership, **data),
        title=_("Role of %(person)s") % {"person": membership.user},
        intro=_("Someone who becomes a viewer stops owning any order's acceptance or switch."),
        button=_("Save"),
        back=team.get_absolute_url(),
        initial={"role": membership.role},
    )


def remove_member(request: HttpRequest, team_id: UUID, member_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    team = team_for(actor, team_id)
    membership = get_object_or_404(team.memberships, pk=member_id)
    leaving = membership.user == actor
    if not leaving:
        require_admin(actor, team.pk)

    def remove(data: object) -> str:
        actions.remove_member(actor=actor, membership=membership)
        return reverse("teams") if leaving else team.get_absolute_url()

    names = {"person": membership.user, "team": team}
    return form_page(
        request,
        Form,
        remove,
        title=(_("Leave %(team)s") if leaving else _("Remove %(person)s from %(team)s")) % names,
        intro=_(
            "Access to the team's orders ends at once, for tokens too. The SSH keys that they added are removed, but "
            "a session that is open on a host goes on."
        ),
        button=_("Leave") if leaving else _("Remove"),
        back=team.get_absolute_url(),
    )


def invite(request: HttpRequest, team_id: UUID) -> HttpResponse:
    actor, team = _admin_of(request, team_id)
    made: list[tuple[Invitation, str]] = []
    response = form_page(
        request,
        forms.InvitationForm,
        lambda data: made.append(actions.invite(actor=actor, team=team, **data)),
        title=_("Invite someone to %(team)s") % {"team": team},
        button=_("Send the invitation"),
        back=team.get_absolute_url(),
    )
    if not made:
        return response
    invitation, link = made[0]
    title, then = _("Invitation sent"), _("You can also pass this link on yourself.")
    if not invitation.emailed:
        title, then = _("The invitation was not e-mailed"), f"{why_not_sent()} {_('Pass this link on yourself.')}"
    intro = f"{then} {_('It works once, for 7 days, and only for the invited address.')}"
    return shown_once(request, link, title=title, intro=intro, back=team.get_absolute_url())


@require_POST
def revoke_invitation(request: HttpRequest, team_id: UUID, invitation_id: UUID) -> HttpResponse:
    actor, team = _admin_of(request, team_id)
    invitation = get_object_or_404(team.invitations, pk=invitation_id)
    return button_press(
        request,
        lambda: actions.revoke_invitation(actor=actor, invitation=invitation),
        back=team.get_absolute_url(),
        done=_("The invitation is withdrawn."),
    )


@login_not_required
@never_cache
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    """Opening the link uses nothing up, since mail scanners open links too."""
    invitation = invitation_for(secret)
    require_open(invitation)
    if not request.user.is_authenticated:
        request.session[INVITATION_IN_SESSION] = str(invitation.pk)
    elif request.method == "POST":
        return redirect(actions.accept_invitation(actor=actor_of(request), invitation=invitation).team)
    return render(request, "accounts/invitation.html", {"invitation": invitation})
