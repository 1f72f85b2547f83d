from django.urls import URLPattern, path

from accounts.api import people as people_api
from accounts.api import signing_keys as keys_api
from accounts.api import teams as teams_api
from accounts.views import first_staff, own, signing_keys, staff, teams

TEAM = "teams/<uuid:team_id>"
MEMBER = f"{TEAM}/members/<uuid:member_id>"
INVITATION = f"{TEAM}/invitations/<uuid:invitation_id>"

pages: list[URLPattern] = [
    path("setup/<str:signed>/", first_staff.first_staff, name="first-staff"),
    path("accounts/name/", own.rename, name="own-name"),
    path("accounts/time-zone/", own.time_zone, name="own-time-zone"),
    path("tokens/", own.tokens, name="tokens"),
    path("tokens/add/", own.create_token, name="token-add"),
    path("tokens/<uuid:token_id>/revoke/", own.revoke_token, name="token-revoke"),
    path("teams/", teams.teams, name="teams"),
    path("teams/add/", teams.create_team, name="team-add"),
    path(f"{TEAM}/", teams.team, name="team"),
    path(f"{TEAM}/history/", teams.history, name="team-history"),
    path(f"{TEAM}/settings/", teams.change_team, name="team-settings"),
    path(f"{TEAM}/invite/", teams.invite, name="team-invite"),
    path(f"{MEMBER}/role/", teams.change_role, name="member-role"),
    path(f"{MEMBER}/remove/", teams.remove_member, name="member-remove"),
    path(f"{INVITATION}/revoke/", teams.revoke_invitation, name="invitation-revoke"),
    path("invitations/<str:secret>/", teams.invitation, name="invitation"),
    path("staff/", staff.staff, name="staff"),
    path("staff/history/", staff.history, name="staff-history"),
    path("staff/add/", staff.add_staff, name="staff-add"),
    path("staff/<uuid:user_id>/", staff.change_roles, name="staff-roles"),
    path("signing-keys/", signing_keys.key_list, name="signing-keys"),
    path("signing-keys/rotate/", signing_keys.key_rotate, name="signing-key-rotate"),
    path("signing-keys/<slug:key_id>.pem", signing_keys.key_download, name="signing-key-download"),
]
api: list[URLPattern] = [
    path("me/", people_api.Me.as_view(), name="me"),
    path("tokens/", people_api.Tokens.as_view(), name="tokens"),
    path("tokens/<uuid:token_id>/revoke/", people_api.RevokeToken.as_view(), name="token-revoke"),
    path("teams/", teams_api.Teams.as_view(), name="teams"),
    path(f"{TEAM}/", teams_api.OneTeam.as_view(), name="team"),
    path(f"{TEAM}/history/", teams_api.TeamHistory.as_view(), name="team-history"),
    path(f"{TEAM}/members/", teams_api.Members.as_view(), name="members"),
    path(f"{MEMBER}/", teams_api.OneMember.as_view(), name="member"),
    path(f"{TEAM}/invitations/", teams_api.Invitations.as_view(), name="invitations"),
    path(f"{INVITATION}/revoke/", teams_api.RevokeInvitation.as_view(), name="invitation-revoke"),
    path("invitations/accept/", teams_api.AcceptInvitation.as_view(), name="invitation-accept"),
    path("staff/", people_api.Staff.as_view(), name="staff"),
    path("staff/history/", people_api.StaffHistory.as_view(), name="staff-history"),
    path("staff/<uuid:user_id>/", people_api.OneOfStaff.as_view(), name="staff-roles"),
    path("signing-keys/", keys_api.SigningKeys.as_view(), name="signing-keys"),
    path("signing-keys/rotate/", keys_api.RotateSigningKey.as_view(), name="signing-key-rotate"),
]
sockets: list[URLPattern] = []
