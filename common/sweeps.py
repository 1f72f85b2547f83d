"""What periodic tasks share."""

import logging
import time
from collections.abc import Callable, Iterable
from typing import TypeVar

from common.errors import Refused

logger = logging.getLogger(__name__)

Row = TypeVar("Row")
_TURN_SECONDS = 5


def take_a_turn(step: Callable[[], object]) -> None:
    """Repeat it for a few seconds, or until it finds nothing to do."""
    until = time.monotonic() + _TURN_SECONDS
    while step() and time.monotonic() < until:
        pass


def for_each(rows: Iterable[Row], act: Callable[[Row], object], what: str) -> None:
    """One row's failure holds no other back."""
    for row in rows:
        try:
            act(row)
        except Refused:
            continue  # another worker came first, or it has to wait
        except Exception:
            logger.exception("Could not %s %s; the next sweep tries again.", what, row)
