"""Share a process's few places for slow work between those who ask for it."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

LOOK_SECONDS = 0.25


class Slots:
    """An owner has one at a time, and owners take turns, however much each has queued."""

    def __init__(self, count: int) -> None:
        self._count = max(count, 1)
        self._lock = threading.Lock()
        self._holders: set[Hashable] = set()
        self._lines: dict[Hashable, deque[threading.Event]] = {}  # whoever was served longest ago is first

    @contextmanager
    def taken(self, owner: Hashable, meanwhile: Callable[[], object] = lambda: None) -> Iterator[None]:
        """`meanwhile` is called as the wait begins and then often. It gives up the wait by raising."""
        turn = threading.Event()
        with self._lock:
            self._lines.setdefault(owner, deque()).append(turn)
            self._hand_out()
        try:
            while not turn.is_set():
                meanwhile()
                turn.wait(LOOK_SECONDS)
            yield
        finally:
            with self._lock:
                self._lines[owner].remove(turn)
                if turn.is_set():
                    self._holders.remove(owner)
                    self._lines[owner] = self._lines.pop(owner)
                if not self._lines[owner]:
                    del self._lines[owner]
                self._hand_out()

    def _hand_out(self) -> None:
        for owner, line in self._lines.items():
            if len(self._holders) < self._count and owner not in self._holders:
                self._holders.add(owner)
                line[0].set()
