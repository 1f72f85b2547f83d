"""Signing in, teams, tokens, staff and signing keys."""

OWNED = """
token-revoke team team-history team-settings team-invite member-role member-remove invitation-revoke

api:token-revoke api:team api:team-history api:members api:member api:invitations api:invitation-revoke
"""

STAFF = """
staff staff-history staff-add staff-roles signing-key-rotate

api:staff api:staff-history api:staff-roles api:signing-key-rotate
"""

SHARED = """
first-staff own-name own-time-zone tokens token-add teams team-add invitation signing-keys signing-key-download

api:me api:tokens api:teams api:invitation-accept api:signing-keys

account_login account_logout account_inactive account_signup account_reauthenticate account_email
account_email_verification_sent account_confirm_email account_change_password account_set_password
account_reset_password account_reset_password_done account_reset_password_from_key
account_reset_password_from_key_done account_confirm_login_code account_request_reauthentication_code
account_confirm_reauthentication_code mfa_index mfa_authenticate mfa_reauthenticate mfa_activate_totp
mfa_deactivate_totp mfa_view_recovery_codes mfa_generate_recovery_codes mfa_download_recovery_codes
openid_connect_login openid_connect_callback socialaccount_login_cancelled socialaccount_login_error
socialaccount_signup socialaccount_connections
"""


def values(rental, world):
    return {"provider_id": "sso"}
