"""Have glibc give freed memory back. By itself it keeps up to 64 MiB for each thread that once did large work."""

import ctypes
from contextlib import suppress

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # from malloc.h


def give_back_when_freed() -> None:
    with suppress(AttributeError):  # another C library
        for option, value in ((_TRIM_THRESHOLD, 4 * 2**20), (_MMAP_THRESHOLD, 2**20), (_ARENA_MAX, 2)):
            ctypes.CDLL(None).mallopt(option, value)
