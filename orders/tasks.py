"""What the clock does to orders."""

import logging

from celery import shared_task
from django.utils import timezone

from common.errors import Refused
from orders.actions import end_rental
from orders.models import Order

logger = logging.getLogger(__name__)


@shared_task(every=30)
def end_due_rentals() -> None:
    for order in Order.objects.filter(provisioning=Order.Provisioning.DELIVERED, ends_at__lte=timezone.now()):
        try:
            end_rental(actor=None, order=order)
        except Refused:
            continue  # another worker came first
        except Exception:
            logger.exception("Could not end %s; the next sweep tries again.", order)  # the others still end
