"""What an offer promises and an order copies, as plain data for the judges."""

from dataclasses import dataclass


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
