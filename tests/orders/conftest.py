import pytest

from orders import actions


@pytest.fixture
def call(api, cast):
    """`call(path, who="operator", **body)` posts, and gives the answer with its `http` status."""

    def post(path, who="operator", **body):
        response = api(getattr(cast, who)).post(f"/api/v1/{path}/", body)
        return response.json() | {"http": response.status_code}

    return post


@pytest.fixture
def place(cast, offer):
    def place(who="outsider", **changes):
        user = getattr(cast, who)
        usual = {"team": user.memberships.earliest("created_at").team, "offer": offer, "days": 3}
        return actions.place_order(actor=user, preset="custom", **usual | changes)

    return place


@pytest.fixture
def states(api, cast):
    return lambda unit: [gpu["state"] for gpu in api(cast.billing).get(f"/api/v1/units/{unit.pk}/").json()["gpus"]]
