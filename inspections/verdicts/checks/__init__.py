"""Every hardware check, in the order in which a report shows them."""

from inspections.verdicts.check import Metric
from inspections.verdicts.checks import (
    baselines,
    built_in,
    burn,
    burn_coverage,
    dcgm,
    ecc,
    evidence,
    identity,
    links,
    nccl,
    network,
    set_up,
    speed,
    state,
    unplaced,
    wear,
    xids,
)

CHECKS = [
    identity.CHECK,
    burn.CHECK,
    speed.CHECK,
    links.CHECK,
    ecc.CHECK,
    *built_in.CHECKS,
    *baselines.CHECKS,
    set_up.CHECK,
    wear.CHECK,
    state.CHECK,
    xids.CHECK,
    evidence.CHECK,
    burn_coverage.CHECK,
    dcgm.CHECK,
    nccl.CHECK,
    network.CHECK,
    unplaced.CHECK,
]


def metrics() -> list[Metric]:
    return [metric for check in CHECKS for metric in check.metrics]
