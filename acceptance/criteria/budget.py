"""Whose criteria this thread judges, how much processor time they have left, and whether they are still wanted."""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from math import inf

from remote.steps import Outcome

BASE_SECONDS = 120.0
SECONDS_A_FILE = 3.0
SECONDS_A_MIB = 1.0
MAX_SECONDS = 7200.0


@dataclass
class Budget:
    team: Hashable = None
    watch: Callable[[], object] = lambda: None  # called often; it stops the judging by raising
    seconds: float = inf
    began: float = 0.0  # on this thread's processor clock
    spent_confined: float = 0.0

    @property
    def left(self) -> float:
        return self.seconds - self.spent_confined - (time.thread_time() - self.began)

    def check(self) -> None:
        self.watch()
        if self.left <= 0:
            from acceptance.steps.evidence import Unusable, duration  # a confined process is spared pydantic

            raise Unusable(
                f"The run's criteria passed their budget of {duration(self.seconds)} of processor time before this "
                "one was judged. Simplify the slow ones, or judge fewer files."
            )


_current: ContextVar[Budget] = ContextVar("budget")


def current() -> Budget:
    return _current.get(Budget())


@contextmanager
def _changed(budget: Budget) -> Iterator[None]:
    token = _current.set(budget)
    try:
        yield
    finally:
        _current.reset(token)


def for_team(team: Hashable, watch: Callable[[], object] = lambda: None) -> AbstractContextManager[None]:
    return _changed(Budget(team, watch))


def for_criteria(outcome: Outcome) -> AbstractContextManager[None]:
    """It grows with the files that were sent to be decoded, and not with the number of criteria."""
    sent = sum(SECONDS_A_FILE + SECONDS_A_MIB * file.size / 2**20 for file in outcome.attachments.values())
    return _changed(replace(current(), seconds=min(BASE_SECONDS + sent, MAX_SECONDS), began=time.thread_time()))
