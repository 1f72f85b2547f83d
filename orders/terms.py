"""What an offer promises and an order copies, as plain data for the judges."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from orders.gpu_models import has_ecc

# What the built-in tests measure of each GPU, with names and units. An offer can state a floor for each.
SPEEDS = {
    "matmul_tflops": ("Matmul", "TFLOP/s"),
    "matmul_fp32_tflops": ("Matmul float32", "TFLOP/s"),
    "memory_gbs": ("Memory bandwidth", "GB/s"),
    "host_to_device_gbs": ("Host to GPU", "GB/s"),
    "device_to_host_gbs": ("GPU to host", "GB/s"),
    "gpu_to_gpu_gbs": ("GPU to GPU", "GB/s"),
    "all_reduce_gbs": ("All-reduce", "GB/s"),
}


@dataclass(frozen=True, kw_only=True)
class Terms:
    """A value of None was not stated, so it is recorded and never judged."""

    vendor: str  # "nvidia" or "amd"
    gpu_model: str
    gpu_count: int
    memory_mib: int
    links: int  # active NVLink or XGMI links per GPU
    cpu_cores: int | None = None
    ram_gib: int | None = None
    disk_gib: int | None = None
    ecc: bool | None = None  # None: as the model usually has it
    network_ports: int | None = None  # active InfiniBand or RoCE ports in each server
    network_gbits: int | None = None  # the rate of each
    floors: Mapping[str, float] = field(default_factory=dict, hash=False)  # by keys of SPEEDS

    @property
    def has_ecc(self) -> bool:
        return self.vendor != "cpu" and has_ecc(self.gpu_model) if self.ecc is None else self.ecc
