"""Sweeps over what is stored. Each may run twice, or in several workers at once."""

from celery import shared_task
from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from common.sweeps import for_each
from orders.actions.holds import holding_orders
from orders.models import Delivery, Order
from provisioning.actions import carrying_on, keys, preparing
from provisioning.models import Login, Rule
from remote.models import UNREACHABLE_AFTER, Job


@shared_task
def carry_on(order_id: str) -> None:
    for_each(Order.objects.filter(pk=order_id), carrying_on.carry_on, "carry on with the logins of")


@shared_task(every=1, lane="logins")
def sweep_logins() -> None:
    theirs = Q(offer=OuterRef("offer")) | Q(unit__offer=OuterRef("offer")) | Q(unit__smaller_offers=OuterRef("offer"))
    paid = holding_orders().filter(Exists(Rule.objects.filter(theirs, prepare_once_paid=True)), payment="confirmed")
    for_each(paid.order_by("created_at"), preparing.start_if_paid, "start to prepare")

    rented = Exists(Delivery.objects.filter(host=OuterRef("host"), ended_at=None))
    silent = Exists(
        Job.objects.active().filter(host=OuterRef("work__job__host"), failed_connections__gte=UNREACHABLE_AFTER)
    )
    wanted = Q(order__provisioning=Order.Provisioning.PREPARING) | ~Q(state__in=Login.UNDELIVERED)
    at_work = Q(work__job__state__in=Job.ACTIVE) & ~silent & wanted
    kept = Q(state=Login.State.KEPT, keep_until__gt=timezone.now())
    due = Login.objects.open().filter(~rented, problem="").exclude(at_work).exclude(kept)
    for_each(Order.objects.filter(pk__in=due.values("order")), carrying_on.carry_on, "carry on with the logins of")


@shared_task(every=2, lane="keys", threads=settings.WORKER_SLOTS // 4)
def sweep_keys() -> None:
    for_each(keys.orders_due(), keys.install, "install the keys of")
    for_each(keys.blocks_left().select_related("host"), keys.remove, "remove the")
