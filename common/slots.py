"""Share a process's few places for slow work between those who ask for it."""

import threading
import time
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
        self._turned_away: dict[Hashable, float] = {}  # in the order of their turns, with when each place lapses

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

    @contextmanager
    def if_free(self, owner: Hashable, back_within: float) -> Iterator[bool]:
        """Never waits. Whoever is turned away keeps their place in line if they ask again within those seconds."""
        with self._lock:
            now = time.monotonic()
            self._turned_away = {who: lapses for who, lapses in self._turned_away.items() if lapses > now}
            self._turned_away[owner] = now + back_within
            line = [who for who in self._turned_away if who not in self._holders]
            if free := owner in line[: self._count - len(self._holders)]:
                del self._turned_away[owner]
                self._holders.add(owner)
        try:
            yield free
        finally:
            if free:
                with self._lock:
                    self._holders.remove(owner)
                    self._turned_away.pop(owner, None)  # its other work goes to the back
                    self._hand_out()

    def is_held_by(self, owner: Hashable) -> bool:
        return owner in self._holders

    def _hand_out(self) -> None:
        for owner, line in self._lines.items():
            if len(self._holders) < self._count and owner not in self._holders:
                self._holders.add(owner)
                line[0].set()
