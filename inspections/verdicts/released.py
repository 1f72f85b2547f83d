"""The fields that 1.0.0 gave each GPU, as views of its keyed results. A new check adds nothing here."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from common.verdicts import Finding
from inspections.verdicts.results import Cell, Cells, EccCounts, Measurement


def released_fields(
    checks: Sequence[Finding], row: Sequence[Cell], measurements: Sequence[Measurement]
) -> dict[str, Any]:
    findings = {finding.key.split("-", 2)[2]: finding for finding in checks}  # after "gpu-3-"
    cells = {cell.key: cell.text for cell in row}
    values: dict[str, Any] = {each.key: each.value for each in measurements}
    return {
        **{key: findings[key] for key in ("identity", "burn", "links", "ecc")},
        "cells": Cells(**{field.name: cells[field.name] for field in fields(Cells)}),
        "ecc_counts": EccCounts(**{field.name: values.get(f"ecc_{field.name}") for field in fields(EccCounts)}),
        "gflops": values.get("burn_gflops"),
        "memory_mib": values.get("memory_mib"),
        "max_temperature_c": values.get("max_temperature_c"),
    }
