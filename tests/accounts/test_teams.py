import re

import pytest
from django.core import serializers
from django.core.cache import cache
from django.test import Client
from django.utils import timezone

from accounts import actions
from accounts.models import HistoryEntry, Invitation, Membership, Team
from accounts.roles import role_in

ADMIN_ONLY = [
    ("admin", True),
    ("customer", 403),
    ("viewer", 403),
    ("operator", 403),
    ("outsider", 404),
    ("superuser", 404),
]


@pytest.fixture
def team(cast):
    return f"/api/v1/teams/{cast.team.pk}/"


@pytest.fixture
def link(cast):
    """Invites `cast.outsider` as a viewer."""
    return actions.invite(actor=cast.admin, team=cast.team, email="Outsider@example.com", role="viewer")[1]


@pytest.mark.parametrize("who, answer", ADMIN_ONLY)
def test_only_admins_manage_the_team(api, signed_in, cast, team, who, answer):
    client, member = api(getattr(cast, who)), cast.colleague.memberships.get().pk
    pages = ["settings/", "invite/", f"members/{member}/role/", f"members/{member}/remove/"]
    browser = signed_in(getattr(cast, who))
    statuses = [
        *(browser.get(f"/teams/{cast.team.pk}/{page}").status_code for page in pages),
        client.patch(team, {"two_person_rule": True}).status_code,
        client.get(f"{team}invitations/").status_code,
        client.post(f"{team}invitations/", {"email": "new@example.com", "role": "admin"}).status_code,
        client.patch(f"{team}members/{member}/", {"role": "viewer"}).status_code,
        client.delete(f"{team}members/{member}/").status_code,
    ]
    allowed = answer is True
    assert statuses == ([200] * 6 + [201, 200, 204] if allowed else [answer] * 9)
    assert Team.objects.get(pk=cast.team.pk).two_person_rule == allowed
    assert role_in(cast.colleague, cast.team.pk) == (None if allowed else "member")
    assert cast.team.history.count() == (4 if allowed else 0)


@pytest.mark.parametrize("who, status", [("viewer", 200), ("billing", 200), ("outsider", 404)])
def test_who_reads_a_team(api, signed_in, cast, team, who, status):
    client, browser = api(getattr(cast, who)), signed_in(getattr(cast, who))
    assert {client.get(team + part).status_code for part in ("", "members/", "history/")} == {status}
    assert {browser.get(f"/teams/{cast.team.pk}/{part}").status_code for part in ("", "history/")} == {status}
    assert ("Sample Lab" in browser.get("/teams/").text) == (status == 200)
    assert ("Sample Lab" in client.get("/api/v1/teams/").text) == (status == 200)


def test_an_admin_cannot_reach_another_teams_member_through_their_own(api, cast):
    path = f"/api/v1/teams/{cast.other_team.pk}/members/{cast.viewer.memberships.get().pk}/"
    assert api(cast.outsider).delete(path).status_code == 404


def test_the_last_admin_stays_until_there_is_another(api, cast, team):
    admin, own = api(cast.admin), f"{team}members/{cast.admin.memberships.get().pk}/"
    assert admin.delete(own).json()["code"] == "last_admin"
    assert admin.patch(own, {"role": "member"}).json()["code"] == "last_admin"
    admin.patch(f"{team}members/{cast.customer.memberships.get().pk}/", {"role": "admin"})
    assert admin.delete(own).status_code == 204
    assert admin.get(team).status_code == 404


def test_anyone_may_leave(signed_in, cast):
    page = signed_in(cast.viewer).post(f"/teams/{cast.team.pk}/members/{cast.viewer.memberships.get().pk}/remove/")
    assert (page.url, role_in(cast.viewer, cast.team.pk)) == ("/teams/", None)


def test_an_invited_person_signs_up_into_the_team(signed_in, cast, mailoutbox, django_capture_on_commit_callbacks):
    cache.clear()
    actions.change_team(actor=cast.admin, team=cast.team, name="Lab\nBcc: x@example.com")
    with django_capture_on_commit_callbacks(execute=True):
        page = signed_in(cast.admin).post(
            f"/teams/{cast.team.pk}/invite/", {"email": "new@example.com", "role": "member"}
        )
    link = re.search(r"http\S+/invitations/(\w+)/", mailoutbox[0].body)
    assert (mailoutbox[0].recipients(), "\n" in mailoutbox[0].subject) == (["new@example.com"], False)
    assert link[0] in page.text
    assert link[1] not in serializers.serialize("json", [*Invitation.objects.all(), *HistoryEntry.objects.all()])

    browser = Client()
    form = browser.get(re.search(r'href="([^"]+)">\s*Create an account', browser.get(link[0]).text)[1])
    sign_up = re.search(r'action="([^"]+)"', form.text)[1]
    browser.post(sign_up, {"name": "New", "email": "else@example.com", "password1": "a sample phrase"})
    joined = Membership.objects.get(user__name="New")
    assert (joined.user.email, joined.team, joined.role) == ("new@example.com", cast.team, "member")
    assert browser.get(link[0]).status_code == 409


def test_signing_up_with_an_invited_address_but_no_link_joins_nothing(client, cast):
    cache.clear()
    actions.invite(actor=cast.admin, team=cast.team, email="new@example.com", role="admin")
    sign_up = {"name": "New", "team_name": "Own", "email": "new@example.com", "password1": "a sample phrase"}
    client.post("/accounts/signup/", sign_up)
    assert Membership.objects.get(user__name="New").team.name == "Own"


def test_a_link_opened_earlier_leaves_a_later_sign_up_alone(client, cast):
    cache.clear()
    invitation, link = actions.invite(actor=cast.admin, team=cast.team, email="new@example.com", role="admin")
    client.get(link)
    form = client.get("/accounts/signup/").text
    assert "Create your account" in form and invitation.email not in form and cast.team.name not in form
    sign_up = {"name": "Else", "team_name": "Own", "email": "else@example.com", "password1": "a sample phrase"}
    client.post("/accounts/signup/", sign_up)
    joined = Membership.objects.get(user__name="Else")
    assert (joined.user.email, joined.team.name, Invitation.objects.get().state) == ("else@example.com", "Own", "open")


def test_opening_the_link_joins_nobody_until_they_say_so(signed_in, cast, link):
    browser = signed_in(cast.outsider)
    assert "Join the team" in browser.get(link).text
    assert role_in(cast.outsider, cast.team.pk) is None
    browser.post(link)
    assert (role_in(cast.outsider, cast.team.pk), cast.outsider.memberships.count()) == ("viewer", 2)


@pytest.mark.parametrize(
    "fault, code",
    [
        (None, None),
        ("another address", "invitation_for_another"),
        ("expired", "invitation_expired"),
        ("withdrawn", "invitation_revoked"),
        ("sent again", "invitation_revoked"),
        ("inviter removed", "invitation_revoked"),
        ("used, then removed", "invitation_accepted"),
        ("mistyped", "not_found"),
    ],
)
def test_an_invitation_works_once_for_its_address(api, cast, team, link, fault, code):
    user = cast.superuser if fault == "another address" else cast.outsider

    def accept():
        return api(user).post("/api/v1/invitations/accept/", {"secret": link + "x" * (fault == "mistyped")})

    if fault == "expired":
        Invitation.objects.update(expires_at=timezone.now())
    elif fault == "withdrawn":
        api(cast.admin).post(f"{team}invitations/{Invitation.objects.get().pk}/revoke/")
    elif fault == "sent again":
        actions.invite(actor=cast.admin, team=cast.team, email=user.email, role="member")
    elif fault == "inviter removed":
        actions.change_role(actor=cast.admin, membership=cast.customer.memberships.get(), role="admin")
        actions.remove_member(actor=cast.customer, membership=cast.admin.memberships.get())
    elif fault == "used, then removed":
        actions.remove_member(actor=cast.admin, membership=Membership.objects.get(pk=accept().json()["id"]))
    assert accept().json().get("code") == code
    assert role_in(user, cast.team.pk) == (None if fault else "viewer")
