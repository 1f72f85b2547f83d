"""The provider's webhooks get every order and the fleet. A team's get none of that."""

import pytest
from standardwebhooks import Webhook as Verifier

from accounts.actions import create_token, invite
from accounts.history import add_history
from notices.models import Webhook
from notices.webhooks import actions, sending
from orders.actions import add_unit, place_order, quarantine, signal_payment
from remote.actions import add_host

PROVIDER = "/api/v1/provider-webhooks/"


def test_the_provider_hears_of_every_team_and_the_fleet_and_a_team_of_its_own(api, cast, offer, order, receivers):
    ours, narrow, theirs = receivers(), receivers(), receivers()
    secret = api(cast.operator).post(PROVIDER, {"name": "Ops", "url": ours.url}).json()["secret"]
    actions.add_webhook(actor=cast.operator, team=None, name="Few", url=narrow.url, events=["gpu.quarantined"])
    actions.add_webhook(actor=cast.admin, team=cast.team, name="CI", url=theirs.url)

    signal_payment(actor=cast.customer, order=order)
    other = place_order(actor=cast.outsider, team=cast.other_team, offer=offer, days=3, preset="custom")
    unit = add_unit(actor=cast.operator, offer=offer, name="new")
    quarantine(actor=cast.operator, unit=unit, reason="Hot.")
    host = add_host(actor=cast.operator, name="gpu", address="127.0.0.1", port=2, login="ops")
    add_history(cast.operator, "order.noted", "For staff alone.", subject=order.pk)
    create_token(actor=cast.customer, name="private")
    invite(actor=cast.admin, team=cast.team, email="new@example.com", role="member")
    while sending.send_next():
        pass

    heard = {(one := Verifier(secret).verify(sent.body, sent.headers))["type"]: one["data"] for sent in ours.requests}
    assert set(heard) == {
        "payment.signalled",
        "order.placed",
        "unit.added",
        "gpu.quarantined",
        "host.added",
        "order.noted",
    }
    assert (heard["order.placed"]["order"], heard["order.placed"]["team"]["name"]) == (other.code, "Other Studio")
    assert (heard["unit.added"]["unit"], heard["unit.added"]["team"]) == ({"id": str(unit.pk), "name": "new"}, None)
    assert heard["host.added"]["url"].endswith(host.get_absolute_url())
    assert [b"gpu.quarantined" in sent.body for sent in narrow.requests] == [True]
    assert [b"payment.signalled" in sent.body for sent in theirs.requests] == [True]


def test_a_team_cannot_ask_for_the_fleets_events(api, signed_in, cast, receiver):
    asked = {"name": "CI", "url": receiver.url, "events": ["host.added"]}
    assert api(cast.admin).post(f"/api/v1/teams/{cast.team.pk}/webhooks/", asked).json()["code"] == "invalid"
    assert "host.added" not in signed_in(cast.admin).get(f"/teams/{cast.team.pk}/webhooks/add/").text
    assert signed_in(cast.operator).post("/provider-webhooks/add/", asked).status_code == 201
    assert list(Webhook.objects.values_list("team", "events")) == [(None, ["host.added"])]


@pytest.mark.parametrize(
    "who, listing, one", [("operator", 200, 200), ("billing", 403, 403), ("admin", 403, 404), ("superuser", 403, 404)]
)
def test_only_operations_keep_them(api, signed_in, cast, receiver, who, listing, one):
    webhook, _ = actions.add_webhook(actor=cast.operator, team=None, name="Ops", url=receiver.url)
    caller, browser, path = api(getattr(cast, who)), signed_in(getattr(cast, who)), f"/webhooks/{webhook.pk}/"
    assert caller.get(PROVIDER).status_code == browser.get("/provider-webhooks/").status_code == listing
    for page in ("", "edit/", "remove/", "replace-secret/"):
        assert browser.get(f"{path}{page}").status_code == one
    assert (
        caller.get(f"{PROVIDER}{webhook.pk}/messages/").status_code
        == caller.patch(f"{PROVIDER}{webhook.pk}/", {}).status_code
        == one
    )
    assert caller.post(f"{PROVIDER}{webhook.pk}/test/").status_code == (201 if one == 200 else one)
    assert caller.get(f"/api/v1{path}").status_code in (403, 404)  # a team's call promises a team
    assert caller.delete(f"{PROVIDER}{webhook.pk}/").status_code == (204 if one == 200 else one)
