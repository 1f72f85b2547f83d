"""Judge readings against an offer, GPU by GPU."""

from inspections.verdicts.assessment import assess
from inspections.verdicts.results import Assessment, Evidence, GpuResult, Limit

__all__ = ["Assessment", "Evidence", "GpuResult", "Limit", "assess"]
