"""The reclaims of all teams, oldest first."""

from django.db.models import OuterRef, Prefetch, QuerySet, Subquery

from orders.models import Reclaim, ReclaimedGpu
from orders.models.reclaims import renewal_keeping


def all_reclaims() -> QuerySet[Reclaim]:
    gpus = Prefetch("gpus", ReclaimedGpu.objects.select_related("gpu", "cleared_by"))
    related = ("delivery__unit", "delivery__host", "delivery__order__team", "revoked_by", "wiped_by", "continued_by")
    reclaims = Reclaim.objects.annotate(kept_for=Subquery(renewal_keeping(OuterRef("pk"))))  # type: ignore[no-redef]
    return reclaims.select_related(*related).prefetch_related(gpus).order_by("created_at")


def open_reclaims() -> QuerySet[Reclaim]:
    return all_reclaims().filter(closed_at=None)
