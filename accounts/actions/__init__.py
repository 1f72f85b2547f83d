"""One function per decision about people, shared by pages, the API and commands."""

from accounts.actions.profile import rename, set_time_zone
from accounts.actions.staff import add_staff, set_password_link, set_staff_roles
from accounts.actions.teams import (
    accept_invitation,
    change_role,
    change_team,
    create_team,
    invite,
    remove_member,
    revoke_invitation,
)
from accounts.actions.tokens import active_tokens, create_token, revoke_all_tokens, revoke_token

__all__ = [
    "accept_invitation",
    "active_tokens",
    "add_staff",
    "change_role",
    "change_team",
    "create_team",
    "create_token",
    "invite",
    "remove_member",
    "rename",
    "revoke_all_tokens",
    "revoke_invitation",
    "revoke_token",
    "set_password_link",
    "set_staff_roles",
    "set_time_zone",
]
