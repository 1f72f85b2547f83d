"""Benchmarks beside peers. docs/performance.md has the method."""

import remote  # noqa: F401  (before asyncssh, whose start-up warnings it silences)
