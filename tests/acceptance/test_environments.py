"""When an order's environments come to be."""

from importlib import import_module

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.test.utils import CaptureQueriesContext

from acceptance.actions import environments
from acceptance.manifest.starters import starter
from acceptance.models import Task
from orders.actions import place_order
from orders.signals import order_placed


@pytest.fixture
def place(cast, offer):
    return lambda continues=None: place_order(
        actor=cast.customer, team=cast.team, offer=offer, days=3, preset="ubuntu", continues=continues
    )


def write(cast, order, name="default"):
    environment = order.environments.get(name=name)
    environments.add_version(actor=cast.customer, environment=environment, source=starter("ubuntu", name))


def versions(order):
    return {environment.name: environment.versions.count() for environment in order.environments.all()}


def test_reading_an_order_writes_nothing(cast, place, api, signed_in):
    new, renewed = place(), place()
    write(cast, renewed)
    renewal, clients = place(renewed), {"/": signed_in(cast.viewer), "/api/v1/": api(cast.viewer)}
    clients["/api/v1/"].get("/api/v1/me/")  # a token's first use is recorded
    with CaptureQueriesContext(connection) as queries:
        for order in (new, renewal):
            for root, client in clients.items():
                for path in ("", "environments/default/"):
                    assert client.get(f"{root}orders/{order.code}/{path}").status_code == 200
    assert [query["sql"] for query in queries if not query["sql"].startswith("SELECT")] == []


def test_renewals_keep_up_until_they_have_work_of_their_own(cast, place):
    first = place()
    third = place(second := place(first))
    environments.add_environment(actor=cast.customer, order=first, name="render")
    assert versions(third) == {"default": 0, "render": 0}
    write(cast, first, "render")
    assert versions(second) == versions(third) == {"default": 0, "render": 1}
    write(cast, second)
    write(cast, first, "render")
    assert versions(second) == versions(third) == {"default": 1, "render": 1}


def test_orders_that_1_0_0_never_showed_get_their_environments(cast, place, monkeypatch):
    used, busy = place(), place()
    behind, own = place(used), place(busy)
    write(cast, own)
    with monkeypatch.context() as patch:
        patch.setattr(order_placed, "send", lambda *sender, **order: None)
        patch.setattr(environments, "carry_over", lambda earlier: None)
        unread, unread_renewal = place(), place(behind)
        for order in (used, busy, busy):
            write(cast, order)
        Task.objects.create(order=used, environment=used.environments.get(), name="Nightly", key="nightly")
    assert [versions(order) for order in (unread, unread_renewal, behind)] == [{}, {}, {"default": 0}]

    state = MigrationLoader(connection).project_state()
    import_module("acceptance.migrations.0003_open_environments").open_environments(state.apps, None)
    assert versions(unread) == {"default": 0}
    assert versions(behind) == versions(unread_renewal) == versions(own) == {"default": 1}
    assert unread_renewal.tasks.get().environment.continues == behind.environments.get()
