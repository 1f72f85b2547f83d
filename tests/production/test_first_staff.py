from datetime import timedelta

import pytest

from accounts.actions import first_staff
from accounts.models import User

FIELDS = {"name": "Sample Operator", "email": "First@example.com", "password": "a sample pass phrase"}


@pytest.fixture
def link(db):
    return first_staff.first_staff_link()


def test_the_link_makes_one_account_with_every_role(client, link):
    assert client.get(link).status_code == client.get(link).status_code == 200
    assert client.post(link, FIELDS).status_code == 302
    assert User.objects.get(email="first@example.com").staff_roles == ["billing", "operations", "approver"]
    assert client.get("/staff/").status_code == 200

    assert client.post(link, FIELDS | {"email": "second@example.com"}).status_code == 409
    assert (User.objects.count(), first_staff.first_staff_link()) == (1, None)


def test_a_guessed_foreign_or_old_link_makes_nothing(client, link, settings, monkeypatch):
    assert client.post(link[:-4] + "/", FIELDS).status_code == 404
    with monkeypatch.context() as patch:
        patch.setattr(first_staff, "LINK_LIFETIME", timedelta(seconds=-1))
        assert "over a day old" in client.post(link, FIELDS).text
    settings.SECRET_KEY = "another installation's"
    assert client.post(link, FIELDS).status_code == 404
    assert not User.objects.exists()


def test_a_weak_password_or_a_taken_address_leaves_the_link_alive(client, link):
    squatter = User.objects.create_user("first@example.com")
    assert client.post(link, FIELDS).status_code == 409
    assert client.post(link, FIELDS | {"email": "ops@example.com", "password": "short"}).status_code == 400
    assert client.post(link, FIELDS | {"email": "ops@example.com"}).status_code == 302
    squatter.refresh_from_db()
    assert not squatter.is_staff
