"""Sweeps over what is stored. Each may run twice, or in several workers at once."""

import logging
from collections.abc import Callable, Iterable
from threading import Semaphore
from typing import Any

from celery import shared_task
from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from common.errors import Problem
from orders.actions.holds import holding_orders
from orders.models import Delivery, Order
from provisioning.actions import carrying_on, keys, preparing
from provisioning.models import Login, Rule
from remote.models import UNREACHABLE_AFTER, Job

logger = logging.getLogger(__name__)

_key_slots = Semaphore(max(settings.WORKER_SLOTS // 4, 1))  # hosts that do not answer hold no more than these


def _for_each(rows: Iterable[Any], act: Callable[[Any], object]) -> None:
    for row in rows:
        try:
            act(row)
        except Problem:
            continue  # a busy unit gets its turn at a later sweep
        except Exception:
            logger.exception("Provisioning failed for %s; the next sweep tries again.", row)


@shared_task
def carry_on(order_id: str) -> None:
    _for_each(Order.objects.filter(pk=order_id), carrying_on.carry_on)


@shared_task(every=1)
def sweep_logins() -> None:
    theirs = Q(offer=OuterRef("offer")) | Q(unit__offer=OuterRef("offer")) | Q(unit__smaller_offers=OuterRef("offer"))
    paid = holding_orders().filter(Exists(Rule.objects.filter(theirs, prepare_once_paid=True)), payment="confirmed")
    _for_each(paid.order_by("created_at"), preparing.start_if_paid)

    rented = Exists(Delivery.objects.filter(host=OuterRef("host"), order=OuterRef("order"), ended_at=None))
    at_work = Q(work__job__state=Job.State.RUNNING, work__job__failed_connections__lt=UNREACHABLE_AFTER)
    wanted = Q(order__provisioning=Order.Provisioning.PREPARING) | ~Q(state__in=Login.UNDELIVERED)
    kept = Q(state=Login.State.KEPT, keep_until__gt=timezone.now(), host__deliveries__reclaim__wiped_at=None)
    due = Login.objects.open().filter(~rented, problem="").exclude(at_work & wanted).exclude(kept)
    _for_each(Order.objects.filter(pk__in=due.values("order")), carrying_on.carry_on)


@shared_task(every=2)
def sweep_keys() -> None:
    if _key_slots.acquire(blocking=False):
        try:
            _for_each(keys.orders_due(), keys.install)
            _for_each(keys.blocks_left().select_related("host"), keys.remove)
        finally:
            _key_slots.release()
