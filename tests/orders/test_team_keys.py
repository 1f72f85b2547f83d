"""SSH keys belong to the team, and follow it from order to order."""

from importlib import import_module

import asyncssh
import pytest
from django.apps import apps

from accounts.actions import change_role, remove_member
from accounts.models import HistoryEntry, Membership
from orders import actions
from orders.actions.ssh_keys import MAX_KEYS, authorized_keys
from orders.models import Order, SshKey, TeamKey
from orders.public_keys import read_public_keys


def new_key(comment="me@laptop"):
    return asyncssh.generate_private_key("ssh-ed25519", comment=comment).export_public_key().decode()


def last_action(order):
    return HistoryEntry.objects.filter(subject=order.pk).first().action


def installed(cast, order):
    fingerprints = order.ssh_keys.values_list("fingerprint", flat=True)
    return actions.confirm_ssh_keys(actor=cast.operator, order=order, fingerprints=fingerprints)


@pytest.fixture
def place(cast, offer):
    def place(who="customer", team=cast.team):
        return actions.place_order(actor=getattr(cast, who), team=team, offer=offer, days=3, preset="ubuntu")

    return place


def test_a_teams_key_reaches_its_open_and_later_orders_and_no_others(api, signed_in, cast, delivered, place):
    cancelled, foreign = actions.cancel_order(actor=cast.customer, order=place()), place("outsider", cast.other_team)
    path, key = f"/teams/{cast.team.pk}/ssh-keys/", new_key()
    assert api(cast.viewer).post(f"/api/v1{path}", {"keys": key}).status_code == 403
    assert api(cast.operator).post(f"/api/v1{path}", {"keys": key}).status_code == 403

    [added] = api(cast.colleague).post(f"/api/v1{path}", {"keys": key}).json()["added"]

    later = place()
    delivered.refresh_from_db()
    assert [authorized_keys(one) for one in (delivered, later, cancelled, foreign)] == [key, key, "", ""]
    assert (delivered.keys_pending, last_action(delivered)) == (True, "ssh_key.added")
    assert api(cast.viewer).get(f"/api/v1{path}").json()["results"] == [added]
    for page in (path, f"/orders/{later}/access/"):
        assert "Added by colleague@example.com" in signed_in(cast.viewer).get(page).text
    assert api(cast.admin).post(f"/api/v1{path}", {"keys": key}).json()["code"] == "ssh_key_known"


@pytest.mark.parametrize("way", ["team page", "team call", "order page", "order call"])
def test_a_key_that_is_removed_anywhere_goes_everywhere(api, signed_in, cast, delivered, place, way):
    other, stays = place(), new_key()
    signed_in(cast.customer).post(f"/teams/{cast.team.pk}/ssh-keys/add/", {"keys": new_key("old") + stays})
    assert not installed(cast, delivered).keys_pending
    owner, url = (cast.team, f"/teams/{cast.team.pk}/") if "team" in way else (other, other.get_absolute_url())
    url += f"ssh-keys/{owner.ssh_keys.get(comment='old').pk}/"

    def remove(user):
        return signed_in(user).post(f"{url}remove/") if "page" in way else api(user).delete(f"/api/v1{url}")

    assert remove(cast.viewer).status_code == 403
    assert remove(cast.colleague).status_code in (204, 302)

    delivered.refresh_from_db()
    assert {authorized_keys(one) for one in (delivered, other, place())} == {stays}
    assert (delivered.keys_pending, last_action(delivered)) == (True, "ssh_key.removed")


def test_a_script_that_gives_each_order_its_key_is_answered_as_ever(call, place):
    key = new_key()
    for _ in range(2):
        path = f"orders/{place().code}/ssh-keys"
        assert [one["line"] for one in call(path, "customer", keys=key)["added"]] == [key.strip()]
        assert call(path, "customer", keys=key)["code"] == "ssh_key_known"


@pytest.mark.parametrize("how", ["leaves", "is removed", "becomes a viewer"])
def test_the_keys_of_someone_who_stops_working_are_removed(cast, delivered, place, how):
    theirs, stays, waiting = new_key(), new_key(), place()
    Membership.objects.create(team=cast.other_team, user=cast.colleague, role="member")
    for team in (cast.team, cast.other_team):
        actions.add_team_keys(actor=cast.colleague, team=team, keys=theirs)
    actions.add_ssh_keys(actor=cast.customer, order=delivered, keys=stays)
    membership = cast.team.memberships.get(user=cast.colleague)
    change_role(actor=cast.admin, membership=membership, role="admin")
    assert theirs in authorized_keys(installed(cast, delivered))

    if how == "becomes a viewer":
        change_role(actor=cast.admin, membership=membership, role="viewer")
    else:
        remove_member(actor=cast.colleague if how == "leaves" else cast.admin, membership=membership)

    delivered.refresh_from_db()
    assert {authorized_keys(one) for one in (delivered, waiting, place())} == {stays}
    assert (delivered.keys_pending, last_action(delivered)) == (True, "ssh_key.removed")
    assert authorized_keys(place("outsider", cast.other_team)) == theirs


def test_an_ended_rental_keeps_its_list_for_whoever_revokes_it(cast, delivered):
    [key] = actions.add_team_keys(actor=cast.customer, team=cast.team, keys=new_key())
    actions.end_rental(actor=cast.operator, order=delivered)
    actions.remove_ssh_key(actor=cast.customer, key=key)
    assert (authorized_keys(delivered), TeamKey.objects.count()) == (f"{key.line}\n", 0)


def test_past_the_limit_none_is_kept(call, cast, order):
    path = f"teams/{cast.team.pk}/ssh-keys"
    assert call(path, "customer", keys="".join(new_key() for _ in range(MAX_KEYS - 1)))["http"] == 201
    assert call(path, "customer", keys=new_key() + new_key())["code"] == "too_many_ssh_keys"
    assert TeamKey.objects.count() == order.ssh_keys.count() == MAX_KEYS - 1


def test_both_sides_are_told_of_an_order_with_no_key(signed_in, cast, order):
    page, customer, operator = order.get_absolute_url(), signed_in(cast.customer), signed_in(cast.operator)

    def told():
        staff = ["has given no SSH key" in operator.get(url).text for url in (page, f"{page}deliver/")]
        return ["Add an SSH key" in customer.get(page).text, *staff]

    assert told() == [True] * 3
    customer.post(f"{page}ssh-keys/add/", {"keys": new_key()})
    assert told() == [False] * 3


def test_an_upgrade_gives_teams_the_keys_in_use_and_changes_no_order(cast, place):
    def stored(order, comment, who="customer", key=None):
        [read] = read_public_keys(key or new_key(comment))
        order.ssh_keys.create(added_by=getattr(cast, who), **vars(read))

    over, first, second = place(), place(), place()
    older, latest = (place("outsider", cast.other_team) for _ in range(2))
    Order.objects.filter(pk__in=[over.pk, older.pk, latest.pk]).update(provisioning="ended")
    shared = new_key("shared")
    stored(over, "withdrawn")
    stored(first, "shared", key=shared)
    stored(second, "shared", "admin", key=shared)
    stored(second, "second only")
    stored(second, "of someone who left", "outsider")
    stored(older, "older", "outsider")
    stored(latest, "latest", "outsider")
    before = list(SshKey.objects.values())

    import_module("orders.migrations.0013_keys_go_to_their_teams").give_keys_to_teams(apps, None)

    assert [(key.team, key.comment, key.added_by) for key in TeamKey.objects.all()] == [
        (cast.team, "shared", cast.customer),
        (cast.team, "second only", cast.customer),
        (cast.other_team, "latest", cast.outsider),
    ]
    assert list(SshKey.objects.values()) == before
    actions.add_team_keys(actor=cast.admin, team=cast.team, keys=TeamKey.objects.get(comment="second only").line)
    assert [key.comment for key in first.ssh_keys.all()] == ["shared", "second only"]
