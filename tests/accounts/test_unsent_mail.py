"""Nothing is called sent unless a mail server took it."""

import pytest
from aiosmtpd.controller import Controller
from django.urls import reverse

from tests.support.programs import free_port

pytestmark = pytest.mark.django_db(transaction=True)


class Server:
    def __init__(self, answer):
        self.answer = answer

    async def handle_DATA(self, server, session, envelope):
        return self.answer


@pytest.fixture(params=["takes it", "refuses it", "is down", "is not set up"])
def sent(request, settings):
    if request.param != "is not set up":
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_CONFIGURED, settings.EMAIL_HOST, settings.EMAIL_PORT = True, "127.0.0.1", free_port()
    if answer := {"takes it": "250 OK", "refuses it": "550 No such user"}.get(request.param):
        where = {"hostname": "127.0.0.1", "port": settings.EMAIL_PORT, "server_hostname": "localhost"}
        server = Controller(Server(answer), ready_timeout=60, **where)
        server.start()
        request.addfinalizer(server.stop)
    return request.param == "takes it"


def test_pages_and_calls_say_whether_an_email_went(sent, settings, cast, api, signed_in, client):
    admin, invited = signed_in(cast.admin), {"email": "zoe@example.com", "role": "member"}
    page = admin.post(reverse("team-invite", args=[cast.team.pk]), invited).text
    assert ("Invitation sent" in page, "not e-mailed" in page, "/invitations/" in page) == (sent, not sent, True)
    assert ("Not e-mailed" in admin.get(cast.team.get_absolute_url()).text) != sent
    assert api(cast.admin).post(f"/api/v1/teams/{cast.team.pk}/invitations/", invited).json()["emailed"] is sent

    page = signed_in(cast.billing).post(reverse("staff-add"), {"email": "al@example.com", "roles": ["billing"]}).text
    assert ("was e-mailed" in page, "not e-mailed" in page) == (sent, not sent)
    clerk = {"email": "bo@example.com", "staff_roles": ["billing"]}
    assert api(cast.billing).post("/api/v1/staff/", clerk).json()["emailed"] is sent

    address = f"new-{cast.team.pk}@example.com"  # confirmations to one address are rate-limited
    form = {"name": "Cy", "team_name": "Cy's", "email": address, "password1": "a long pass phrase"}
    page = client.post(reverse("account_signup"), form, follow=True).text
    assert ("Confirmation email sent" in page, "was not sent" in page) == (sent, not sent)
    page = admin.post(reverse("account_reset_password"), {"email": cast.admin.email}, follow=True).text
    assert "We have sent" not in page
    assert ("nothing was e-mailed" in page) != settings.EMAIL_CONFIGURED
