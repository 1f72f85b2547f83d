"""Which GPUs are free, and how many rentals of each offer they make."""

from collections import Counter
from uuid import UUID

from django.db.models import Case, CharField, Count, Exists, F, OuterRef, Q, QuerySet, Value, When

from common.text import gpus_numbered, listed
from orders.models import Allocation, Delivery, Gpu, Offer, Order, ReclaimedGpu, Unit

RETIRED = "retired"  # the state of a retired unit's GPUs, which no count includes


def gpus_with_state() -> QuerySet[Gpu]:
    """Adds `state`, a Gpu.State. A quarantine shows above all else, even while a customer still has the GPU."""
    this = OuterRef("pk")
    state = Case(
        When(unit__retired_at__isnull=False, then=Value(RETIRED)),
        When(quarantined_at__isnull=False, then=Value("quarantined")),
        When(Exists(Delivery.objects.filter(gpus=this, ended_at=None)), then=Value("rented")),
        When(Exists(Allocation.objects.filter(gpu=this, released_at=None)), then=Value("reserved")),
        When(Exists(ReclaimedGpu.objects.filter(gpu=this, released_at=None)), then=Value("reclaiming")),
        default=Value("available"),
        output_field=CharField(),
    )
    return Gpu.objects.annotate(state=state)


def gpus_in(state: str) -> QuerySet[Gpu]:
    return gpus_with_state().filter(Q(state=state))


def available_gpus() -> QuerySet[Gpu]:
    return gpus_in(Gpu.State.AVAILABLE)


def orders_without_gpus() -> QuerySet[Order]:
    """Waiting, with nothing held. A renewal is left out until the rental that it continues is over."""
    waiting = Order.objects.filter(provisioning=Order.Provisioning.WAITING)
    held = Allocation.objects.filter(order=OuterRef("pk"), released_at=None)
    to_come = Q(continues__provisioning__in=Order.UNDELIVERED, continues__offer=F("offer"))
    return waiting.exclude(Exists(held)).exclude(Q(continues__provisioning=Order.Provisioning.DELIVERED) | to_come)


def first_in_line() -> QuerySet[Order]:
    """Paid for and without GPUs: the next that come free are theirs."""
    return orders_without_gpus().filter(payment=Order.Payment.CONFIRMED)


class Stock(Counter[UUID]):
    """How many more orders of each offer would get GPUs now. Offers that share a unit each count its GPUs."""

    by_verdict: Counter[tuple[UUID, str]]

    def judged(self, offer: Offer, verdict: str) -> int:
        """How much of it may come from units whose current report has this verdict, or none."""
        return min(self.by_verdict[offer.pk, verdict], self[offer.pk])


def stock_by_offer() -> Stock:
    free = dict(available_gpus().order_by().values_list("unit").annotate(count=Count("pk")))
    sizes = dict(Offer.objects.values_list("pk", "gpu_count"))
    whole = Unit.objects.values_list("pk", "offer_id", "report_verdict")
    parts = Unit.smaller_offers.through.objects.values_list("unit_id", "offer_id", "unit__report_verdict")
    rentals: Counter[UUID] = Counter()
    by_verdict: Counter[tuple[UUID, str]] = Counter()
    for unit_id, offer_id, verdict in {*whole, *parts}:
        count = free.get(unit_id, 0) // sizes[offer_id]
        rentals[offer_id] += count
        by_verdict[offer_id, verdict] += count
    stock = Stock(rentals - Counter(first_in_line().values_list("offer_id", flat=True)))
    stock.by_verdict = by_verdict
    return stock


def named_gpus(gpus: list[Gpu]) -> str:
    """`GPUs 0 to 3 of server-01`, for GPUs of one unit. In a rack their servers follow, in brackets."""
    servers, ids = gpus[0].unit.servers.all(), {gpu.server_id for gpu in gpus}
    where = f" ({listed([str(server) for server in servers if server.pk in ids], 6)})" if len(servers) > 1 else ""
    return f"{gpus_numbered((gpu.index for gpu in gpus), 16)} of {gpus[0].unit}{where}"
