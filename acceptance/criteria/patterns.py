"""Finds identifiers by a manifest's pattern, which is only ever run in a confined process."""

import re
from collections.abc import Sequence

from acceptance.criteria import confined

SECONDS = 5.0  # for all the names together


def first_groups(pattern: str, names: Sequence[str]) -> list[str | None]:
    """None for a name that does not fit. Raises confined.Stopped."""
    groups: list[str | None] = confined.call(f"{__name__}:_search", pattern, list(names), seconds=SECONDS)
    return groups


def _search(pattern: str, names: list[str]) -> list[str | None]:
    return [match[1] if match else None for match in map(re.compile(pattern).search, names)]
