"""Why a login did not start the host's Python, from what it printed instead, and what cures that."""

import re

_MULTIPLEXER = re.compile(r"open terminal failed|must be connected to a terminal|\btmux\b", re.IGNORECASE)
_TERMINAL = re.compile(r"\b(pty|tty|terminal)\b", re.IGNORECASE)

STARTS_TMUX = (
    "The login starts tmux or screen in place of the portal's command. Start it only in interactive shells; "
    "on some rental marketplaces, touch ~/.no_auto_tmux does that."
)
ONLY_A_SHELL = (
    "The login needs a terminal, and then opens a shell in place of the portal's command. If it is a marketplace's "
    "gateway, use the machine's own SSH port."
)
RAN_NOTHING = "The login ended without running the portal's command. Check its shell, start-up files and ForceCommand."


def lacks_python(said: str, python: str) -> bool:
    """Every shell names a command that it cannot run."""
    last = said.strip().rpartition("\n")[2]
    return python.rpartition("/")[2] in last or "python" in last.lower()


def starts_tmux(said: str) -> bool:
    return bool(_MULTIPLEXER.search(said[-300:]))


def wants_terminal(said: str) -> bool:
    return bool(_TERMINAL.search(said[-300:]))
