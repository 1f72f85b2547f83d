"""Inspections, reports and the fleet."""

from inspections.actions import health
from orders.models import Gpu

OWNED = """
health-checks health-check health-check-evidence health-check-cancel health-check-note health-check-socket

api:order-report api:health-checks api:health-check api:health-check-evidence api:health-check-events
api:health-check-cancel api:health-check-note
"""

STAFF = """
fleet fleet-gpus gpu-history inspections inspect-live live-inspection live-inspection-samples live-inspection-cancel
inspection-open inspection inspection-edit inspection-import inspection-issue inspection-discard inspection-preview
draft-evidence draft-evidence-remove inspection-photos draft-photo draft-photo-remove report-correct report-share
report-link-revoke inspections-socket inspection-socket live-inspection-socket inspection-schedule
draft-photo-caption hardware-search

api:fleet api:fleet-gpus api:gpu-history api:inspections api:inspection-open api:inspection api:inspection-preview
api:inspection-import api:draft-evidence api:inspection-photos api:draft-photo api:inspection-issue
api:live-inspections api:live-inspection api:live-inspection-events api:live-inspection-cancel api:report-correct
api:report-links api:report-link-revoke api:inspection-schedule
"""

SHARED = """
report report-file shared-report shared-file

api:reports api:report api:report-file
"""


def values(rental, world):
    cast = rental.cast
    check = health.check_health(actor=cast.customer, order=rental.order)
    health.cancel_check(actor=cast.customer, check=check)
    return {"cards/uuid": Gpu.objects.exclude(uuid="").first().uuid, "check_id": check.pk}
