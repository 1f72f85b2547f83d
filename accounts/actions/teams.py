"""Teams, their members and their invitations."""

from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from accounts.history import add_history
from accounts.mail import send_later
from accounts.models import HistoryEntry, Invitation, Membership, Team, User
from accounts.roles import WORKING_ROLES, require_admin
from accounts.secrets import digest_of, new_secret
from accounts.signals import stopped_working
from accounts.sockets import user_group
from common.errors import BadInput, Forbidden, Refused
from common.live import announce

INVITATION_LIFE = timedelta(days=7)
MAX_INVITATIONS_A_DAY = 100  # each is an e-mail to a stranger, in the provider's name


def lock_team(team_id: UUID) -> Team:
    """Changes to a team's people, holds and webhooks take turns on this lock: two admins cannot remove each other."""
    return Team.objects.select_for_update(no_key=True).get(pk=team_id)


def _add_team_history(team: Team, actor: User, action: str, summary: str) -> HistoryEntry:
    return add_history(actor, action, summary, team=team, subject=team.pk)


def _known_role(role: str) -> None:
    if role not in Membership.Role.values:
        raise BadInput("invalid_role", "A role is admin, member or viewer.")


@transaction.atomic
def create_team(*, actor: User, name: str) -> Team:
    team = Team.objects.create(name=name)
    Membership.objects.create(team=team, user=actor, role=Membership.Role.ADMIN)
    _add_team_history(team, actor, "team.created", f"Created the team “{name}”.")
    return team


@transaction.atomic
def change_team(*, actor: User, team: Team, name: str | None = None, two_person_rule: bool | None = None) -> Team:
    team = lock_team(team.pk)
    require_admin(actor, team.pk)
    if name is not None and name != team.name:
        _add_team_history(team, actor, "team.renamed", f"Renamed the team from “{team.name}” to “{name}”.")
        team.name = name
    if two_person_rule is not None and two_person_rule != team.two_person_rule:
        word = "on" if two_person_rule else "off"
        _add_team_history(team, actor, f"team.two_person_rule_{word}", f"Turned the two-person rule {word}.")
        team.two_person_rule = two_person_rule
    team.save()
    return team


@transaction.atomic
def change_role(*, actor: User, membership: Membership, role: str) -> Membership:
    team = lock_team(membership.team_id)
    require_admin(actor, team.pk)
    _known_role(role)
    membership = get_object_or_404(Membership, pk=membership.pk)
    if role != membership.role:
        summary = f"Changed the role of {membership.user.email} from {membership.role} to {role}."
        _step_down(actor, membership, still_works=role in WORKING_ROLES)
        membership.role = role
        membership.save(update_fields=["role"])
        _add_team_history(team, actor, "member.role_changed", summary)
    return membership


@transaction.atomic
def remove_member(*, actor: User, membership: Membership) -> None:
    """An admin removes anyone, and anyone may leave."""
    team = lock_team(membership.team_id)
    if membership.user_id != actor.pk:
        require_admin(actor, team.pk)
    membership = get_object_or_404(Membership, pk=membership.pk)
    _step_down(actor, membership, still_works=False)
    summary = "Left the team." if membership.user == actor else f"Removed {membership.user.email} from the team."
    membership.delete()
    _add_team_history(team, actor, "member.removed", summary)


def _step_down(actor: User, membership: Membership, *, still_works: bool) -> None:
    team, user = membership.team, membership.user
    if membership.role == Membership.Role.ADMIN:
        if not team.memberships.filter(role=Membership.Role.ADMIN, user__is_active=True).exclude(user=user).exists():
            raise Refused("last_admin", "A team needs an admin. Make someone else an admin first.")
        # They saw these links, and could let themselves back in with one.
        for invitation in open_invitations(team).filter(invited_by=user):
            _revoke(actor, invitation)
    if not still_works:
        stopped_working.send(Membership, actor=actor, user=user, team=team)
    announce(user_group(user), kind="recheck")


def open_invitations(team: Team) -> QuerySet[Invitation]:
    return team.invitations.filter(accepted_at=None, revoked_at=None, expires_at__gt=timezone.now())


@transaction.atomic
def invite(*, actor: User, team: Team, email: str, role: str) -> tuple[Invitation, str]:
    """The invitation and its link, which is e-mailed and cannot be had again. It replaces one to the same address."""
    team = lock_team(team.pk)
    require_admin(actor, team.pk)
    _known_role(role)
    email, now = email.strip().lower(), timezone.now()
    if team.memberships.filter(user__email__iexact=email).exists():
        raise Refused("already_a_member", f"{email} is already in this team.")
    if Invitation.objects.filter(invited_by=actor, created_at__gt=now - timedelta(1)).count() >= MAX_INVITATIONS_A_DAY:
        raise Refused("too_many_invitations", f"One person can send {MAX_INVITATIONS_A_DAY} invitations a day.")
    open_invitations(team).filter(email=email).update(revoked_at=now)
    secret = new_secret()
    invitation = team.invitations.create(
        email=email, role=role, invited_by=actor, digest=digest_of(secret), expires_at=now + INVITATION_LIFE
    )
    _add_team_history(team, actor, "invitation.sent", f"Invited {email} as {role}.")
    link = settings.SITE_URL + reverse("invitation", args=[secret])

    def note(emailed: bool) -> None:
        invitation.emailed = emailed
        invitation.save(update_fields=["emailed"])

    send_later(email, f"Join {team} on Rackproof", "accounts/invitation.txt", note, invitation=invitation, link=link)
    return invitation, link


@transaction.atomic
def revoke_invitation(*, actor: User, invitation: Invitation) -> Invitation:
    lock_team(invitation.team_id)
    require_admin(actor, invitation.team_id)
    invitation.refresh_from_db()
    if invitation.accepted_at:
        raise Refused("invitation_accepted", "This invitation was already used. Remove the member instead.")
    if not invitation.revoked_at:
        _revoke(actor, invitation)
    return invitation


def _revoke(actor: User, invitation: Invitation) -> None:
    invitation.revoked_at = timezone.now()
    invitation.save(update_fields=["revoked_at"])
    _add_team_history(invitation.team, actor, "invitation.revoked", f"Withdrew the invitation to {invitation.email}.")


def invitation_for(secret: str) -> Invitation:
    return get_object_or_404(Invitation.objects.select_related("team", "invited_by"), digest=digest_of(secret))


def require_open(invitation: Invitation) -> None:
    if invitation.state != "open":
        what = {"accepted": "was already used", "revoked": "was withdrawn", "expired": "has expired"}[invitation.state]
        raise Refused(f"invitation_{invitation.state}", f"This invitation {what}. Ask the team's admin for a new one.")


@transaction.atomic
def accept_invitation(*, actor: User, invitation: Invitation) -> Membership:
    """Get `invitation` from `invitation_for`: holding the link is half of the proof."""
    team = lock_team(invitation.team_id)
    invitation.refresh_from_db()
    require_open(invitation)
    if actor.email.lower() != invitation.email:
        raise Forbidden("invitation_for_another", "This invitation is for another address than your account's.")
    membership, _ = Membership.objects.get_or_create(team=team, user=actor, defaults={"role": invitation.role})
    invitation.accepted_at = timezone.now()
    invitation.save(update_fields=["accepted_at"])
    _add_team_history(team, actor, "member.joined", f"Joined the team as {membership.role}.")
    return membership
