"""Create environments and their manifest versions."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Q

from acceptance.manifest import load_manifest, read_source
from acceptance.models import DEFAULT_ENVIRONMENT, Environment, ManifestVersion, Task
from accounts.models import User
from accounts.roles import require_member
from common.errors import BadInput, Refused
from common.slow_actions import SlowAction
from orders.access import add_order_history
from orders.actions import lock_order
from orders.models import Order

MAX_ENVIRONMENTS = 50


def lock_environment(environment: Environment) -> Environment:
    """The environment as it is now. Decisions on one order take turns, also with its delivery and ending."""
    lock_order(environment.order)
    return Environment.objects.select_related("order__team").get(pk=environment.pk)


def open_environments(*, order: Order, **_: Any) -> None:
    """A new order starts with `default`, and a renewal with what the order that it continues has."""
    if order.continues:
        carry_over(order.continues)
    else:
        Environment.objects.create(order=order, name=DEFAULT_ENVIRONMENT)


def carry_over(earlier: Order) -> None:
    """A renewal is ordered early, so it keeps up with the earlier order (locked) until it has its own work."""
    order = Order.objects.select_for_update(no_key=True).filter(continues=earlier).first()
    own_work = Q(versions__carried_over=False) | Q(runs__isnull=False)
    if order is None or order.environments.filter(own_work).exists():
        return
    for old in earlier.environments.all():
        new, _ = Environment.objects.get_or_create(order=order, name=old.name, defaults={"continues": old})
        missing = old.versions.filter(number__gt=new.versions.count())
        for fields in missing.values("number", "source", "sha256", "application", "written_by_id"):
            ManifestVersion.objects.create(environment=new, carried_over=True, **fields)
        for task in old.tasks.exclude(key__in=order.tasks.values("key")):
            Task.objects.create(order=order, environment=new, name=task.name, key=task.key)
    carry_over(order)


@transaction.atomic
def add_environment(*, actor: User, order: Order, name: str) -> Environment:
    require_member(actor, order.team_id)
    lock_order(order)
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,49}", name):
        raise BadInput("invalid_name", "Name it with up to 50 small letters, digits, hyphens or underscores.")
    names = list(order.environments.values_list("name", flat=True))
    if name in names:
        raise Refused("name_taken", f"This order already has an environment named {name}.")
    if len(names) >= MAX_ENVIRONMENTS:
        raise Refused("too_many_environments", f"An order can have {MAX_ENVIRONMENTS} environments.")
    environment = Environment.objects.create(order=order, name=name)
    carry_over(order)
    add_order_history(
        order, actor, "environment.added", f"Added the environment {name}.", link=environment.get_absolute_url()
    )
    return environment


@SlowAction
def add_version(*, actor: User, environment: Environment, source: str | bytes) -> Callable[[], ManifestVersion]:
    require_member(actor, environment.order.team_id)
    text = read_source(source)
    application = load_manifest(text).application

    @transaction.atomic
    def add() -> ManifestVersion:
        locked = lock_environment(environment)
        version = ManifestVersion.objects.create(
            environment=locked,
            number=locked.versions.count() + 1,
            source=text,
            sha256=hashlib.sha256(text.encode()).hexdigest(),
            application=" ".join(filter(None, [application.name, application.version])),
            written_by=actor,
        )
        carry_over(locked.order)
        summary = f"Wrote {version} ({version.application})."
        add_order_history(locked.order, actor, "manifest.written", summary, link=version.get_absolute_url())
        return version

    return add
