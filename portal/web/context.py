"""What every template is told about the installation."""

from django.conf import settings
from django.http import HttpRequest


def site(request: HttpRequest) -> dict[str, object]:
    providers = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"]
    return {
        "demo": settings.DEMO,
        "open_sign_up": not settings.REQUIRE_INVITATION,
        "sends_mail": settings.EMAIL_CONFIGURED,
        "single_sign_on": providers[0]["name"] if providers else "",
    }
