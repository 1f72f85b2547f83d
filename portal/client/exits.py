"""The exit codes that scripts gate on."""

from enum import IntEnum

from common.errors import Problem


class Exit(IntEnum):
    OK = 0
    NOT_PASSED = 1
    BAD_INPUT = 2
    REFUSED = 3
    UNREACHABLE = 4
    STILL_RUNNING = 5


class Declined(Problem):
    """The portal understood, and said no: the token, the role, the object or the rules."""


class Unreachable(Problem):
    """No usable answer came from the portal."""


class NotWhole(Problem):
    """A download's files could not be kept as the host listed them."""


def exit_for(problem: Problem) -> Exit:
    if isinstance(problem, NotWhole):
        return Exit.NOT_PASSED
    if isinstance(problem, Unreachable):
        return Exit.UNREACHABLE
    return Exit.REFUSED if isinstance(problem, Declined) else Exit.BAD_INPUT
