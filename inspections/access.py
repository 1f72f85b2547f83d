"""The doors to drafts, live inspections, health checks and reports."""

from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts.models import User
from common.errors import Gone
from common.references import tidy_reference
from inspections.models import REFERENCE_PREFIX, HealthCheck, Inspection, LiveRun, Report, ShareLink
from inspections.reports import units_behind
from orders.models import Delivery, Order, Unit


def _for_staff(actor: User, rows: QuerySet) -> QuerySet:
    """To everyone else, the provider's own work looks absent."""
    return rows if actor.is_staff else rows.none()


def unit_for(actor: User, unit_id: UUID) -> Unit:
    return get_object_or_404(_for_staff(actor, Unit.objects.all()), pk=unit_id)


def inspection_for(actor: User, inspection_id: UUID) -> Inspection:
    return get_object_or_404(_for_staff(actor, Inspection.objects.select_related("unit__offer")), pk=inspection_id)


def live_run_for(actor: User, run_id: UUID) -> LiveRun:
    return get_object_or_404(_for_staff(actor, LiveRun.objects.select_related("job", "inspection__unit")), pk=run_id)


def health_check_for(actor: User, check_id: UUID) -> HealthCheck:
    checks = HealthCheck.objects.filter(delivery__order__in=Order.objects.visible_to(actor))
    return get_object_or_404(checks.select_related("job__host", "delivery__order__team", "started_by"), pk=check_id)


def reports_for(reader: Any) -> QuerySet[Report]:
    """Anyone reads the reports behind a listed offer. A customer also reads those on hardware they were given:
    the one pinned at delivery, and the later ones that supersede it."""
    reports = Report.objects.select_related("superseded_by")
    if reader.is_staff:
        return reports
    allowed = Q(unit__in=units_behind(Q(listed=True)))
    if reader.is_authenticated:
        given = Delivery.objects.filter(unit=OuterRef("unit"), order__in=Order.objects.visible_to(reader))
        allowed |= Q(Exists(given), superseded_by=None)
        allowed |= Q(Exists(given.filter(created_at__lt=OuterRef("superseded_by__created_at"))))
    return reports.filter(allowed)


def report_for(reader: Any, reference: str) -> Report:
    return get_object_or_404(reports_for(reader), code=tidy_reference(REFERENCE_PREFIX, reference))


def shared_report(token: str) -> Report:
    link = get_object_or_404(ShareLink.objects.select_related("report"), token=token)
    if link.revoked_at:
        raise Gone("link_revoked", _("The provider has revoked this link. Ask whoever sent it for a new one."))
    return link.report
