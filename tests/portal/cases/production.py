"""Setting up the portal, and signing in."""

STAFF = "staff-history"

SHARED = """
first-staff own-time-zone openid_connect_login openid_connect_callback
socialaccount_login_cancelled socialaccount_login_error socialaccount_signup socialaccount_connections
"""


def values(rental, world):
    return {"provider_id": "sso"}
