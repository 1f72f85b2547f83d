"""How much one step may send. The probe keeps to these, and the portal refuses a host that does not."""

from __future__ import annotations

KIB = 2**10
MIB = 2**20

LOG_HEAD = MIB
LOG_TAIL = MIB
LOG_ENTRY = 32 * KIB

OBSERVATION = 512 * KIB
OBSERVATIONS = 200_000
OBSERVED = 128 * MIB  # over 500 bytes for each of 250,000 files
DEPTH = 32

ATTACHMENT = 32 * MIB
ATTACHMENTS = 10_000
ATTACHED = 2048 * MIB
KEPT = 2048 * MIB  # of an adopted run's output
KEPT_FILES = 100_000
PART = 8 * MIB  # of a file that is too large to be held whole
PART_PREFIX = "/part/"  # and its digest; no file of an output has such a name

NAME = 255
DETAIL = 2000
ENTRY = OBSERVATION + 8 * KIB
ENTRIES = 1_000_000
BATCH = 2 * MIB  # of journal or attachment in one reply


class PastLimit(Exception):
    """The message names the limit."""


class Allowance:
    """Counts a step's evidence."""

    def __init__(self, observations: int = 0, observed: int = 0, attachments: int = 0, attached: int = 0) -> None:
        self.observations, self.observed = observations, observed
        self.attachments, self.attached = attachments, attached

    def observe(self, size: int) -> None:
        if size > OBSERVATION:
            raise PastLimit(f"One observation is past the limit of {OBSERVATION // KIB} KiB.")
        if self.observations >= OBSERVATIONS:
            raise PastLimit(f"The step is past the limit of {OBSERVATIONS:,} observations.")
        if self.observed + size > OBSERVED:
            raise PastLimit(f"The step's observations are past the limit of {OBSERVED // MIB} MiB.")
        self.observations += 1
        self.observed += size

    def attach(self, size: int) -> None:
        if size > ATTACHMENT:
            raise PastLimit(f"One attached file is past the limit of {ATTACHMENT // MIB} MiB.")
        if self.attachments >= ATTACHMENTS:
            raise PastLimit(f"The step is past the limit of {ATTACHMENTS:,} attached files.")
        if self.attached + size > ATTACHED:
            raise PastLimit(f"The step's attached files are past the limit of {ATTACHED // MIB} MiB.")
        self.attachments += 1
        self.attached += size
