"""Settings and sensors that keep a GPU from giving what it could."""

from collections.abc import Iterator

from inspections.observations import known
from inspections.verdicts.check import Check
from inspections.verdicts.results import Flag
from inspections.verdicts.unit import SeenGpu


def _flags(gpu: SeenGpu) -> Iterator[Flag]:
    seen = gpu.seen
    limit, default = known(seen.power_limit_w), known(seen.default_power_limit_w)
    if limit and default and limit < default - 1:
        yield Flag(key="power-limit", text=f"Its power limit is lowered to {limit:,.0f} W from {default:,.0f} W.")
    # Some GPUs narrow an idle link to save power, so a reading under load settles it.
    loaded = [width for look in gpu.looks if look.evidence.moment == "during" and (width := look.gpu.pcie_width)]
    width, widest = min(loaded, default=known(seen.pcie_width)), known(seen.max_pcie_width)
    if width and widest and width < widest:
        when = " under load." if loaded else ". It was not read under load, where it may widen."
        yield Flag(key="pcie-width", text=f"Its PCIe link runs at x{width} instead of x{widest}{when}")
    if seen.sensor_error:
        yield Flag(key="sensor", text="One of its sensors reads ERR!: fan, temperature, power, load or error count.")
    if seen.mig:
        yield Flag(key="mig", text="It is split into slices (MIG or partitions), so no program sees the whole GPU.")


CHECK = Check(key="set-up", flags=(_flags,))
