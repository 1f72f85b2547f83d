"""Work that needs an installation's models: `python -m bench.inside FUNCTION`, with JSON in and out."""

import json
import sys
import time
from typing import Any

from portal.processes.startup import load_django


def rent(logins: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """Deliver an order on each login. Gives the orders' references and the hosts' public keys."""
    from accounts.models import User
    from orders import actions
    from orders.models import Offer
    from remote.actions import add_host
    from tests.support.rentals import SAMPLE_OFFER

    operator, customer = (User.objects.get(email=f"{role}@example.com") for role in ("operator", "customer"))
    team = customer.memberships.get().team
    offer = Offer.objects.first() or actions.add_offer(actor=operator, **SAMPLE_OFFER)
    rented = []
    for login in logins:
        name = f"{login['address']}-{login['port']}"
        host = add_host(actor=operator, name=name, simulated=True, **login)
        unit = actions.add_unit(actor=operator, offer=offer, name=name)
        order = actions.place_order(actor=customer, team=team, offer=offer, days=7, preset="custom")
        actions.deliver(actor=operator, order=order, host=host, gpus=unit.gpus.all())
        rented.append((order.code, host.public_key))
    return rented


def sign_in(emails: list[str]) -> list[dict[str, str]]:
    """The headers that let each person call the API and open pages."""
    from django.conf import settings
    from django.test import Client

    from accounts.actions import create_token
    from accounts.models import User

    headers = []
    for email in emails:
        user, client = User.objects.get(email=email), Client()
        client.force_login(user)
        cookie = client.cookies[settings.SESSION_COOKIE_NAME]
        token = create_token(actor=user, name="bench")[1]
        headers.append({"Authorization": f"Bearer {token}", "Cookie": f"{cookie.key}={cookie.value}"})
    return headers


def add_viewers(count: int) -> list[dict[str, str]]:
    """That many more people in the customer's team, each with the headers of `sign_in`."""
    from accounts.models import Membership, User

    team = Membership.objects.get(user__email="customer@example.com").team
    emails = [f"viewer-{number}@example.com" for number in range(count)]
    for email in emails:
        Membership.objects.create(team=team, user=User.objects.create_user(email), role=Membership.Role.VIEWER)
    return sign_in(emails)


def insert_again(ranges: list[tuple[str, int, int]]) -> list[float]:
    """Time a bare `bulk_create` of each job's events from one number to another, into the same table."""
    from remote.models import Event, Job

    seconds = []
    for job_id, first, last in [ranges[0], *ranges]:  # the first is a warm-up
        job = Job.objects.get(pk=job_id)
        copy = Job.objects.create(kind=job.kind, host_id=job.host_id, state=Job.State.FINISHED)
        rows = list(job.events.filter(number__range=(first, last)).values("number", "step", "kind", "data"))
        started = time.perf_counter()
        Event.objects.bulk_create((Event(job_id=copy.pk, team_id=job.team_id, **row) for row in rows), 1000)
        seconds.append(time.perf_counter() - started)
        assert copy.events.count() == last - first + 1
    return seconds[1:]


if __name__ == "__main__":
    load_django()
    print(json.dumps(globals()[sys.argv[1]](**json.load(sys.stdin))))
