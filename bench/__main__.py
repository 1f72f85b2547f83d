"""Measure Rackproof beside its peers, on servers of its own on loopback. docs/performance.md has the method."""

import os
import signal
import sys
import time
import traceback
from argparse import ArgumentParser
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from bench import report
from bench.figures import QUICK, Failed, Sizes, spread
from bench.lab import Lab
from bench.targets import TARGETS, Target


def measure(target: Target, lab: Lab) -> report.Entry:
    """Work that failed has no value, and its target does not hold."""
    entry: report.Entry = {"value": None, "target": str(target), "holds": False, "details": {}, "spread": {}, "raw": {}}
    load, started = os.getloadavg()[0], time.monotonic()
    try:
        figure = target.measure(lab)
    except Exception as error:
        if not isinstance(error, Failed):
            traceback.print_exc()
        for log in lab.logs():
            print(f"{log.parent.name}/{log.name} ends: {log.read_text()[-1500:]}", file=sys.stderr)
        entry["error"] = str(error) or type(error).__name__
    else:
        raw = {name: [round(value, 4) for value in values] for name, values in figure.raw.items()}
        entry |= {"value": figure.value, "holds": target.holds(figure.value), "details": figure.details}
        entry |= {"spread": {name: spread(values) for name, values in raw.items()}, "raw": raw}
    return entry | {
        "measured_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "took_s": round(time.monotonic() - started, 1),
        "load_average": {"before": round(load, 2), "after": round(os.getloadavg()[0], 2)},
    }


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser(prog="python -m bench", description=__doc__)
    parser.epilog = f"Keys: {', '.join(TARGETS)}. Exits 1 when work failed; a missed target is a result."
    parser.add_argument("--only", action="append", choices=TARGETS, metavar="KEY", help="update one key; repeatable")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to see that it works; writes nothing")
    parser.add_argument("--rounds", type=int, metavar="N", help="turns for every side")
    options = parser.parse_args(argv)
    sizes = QUICK if options.quick else Sizes()
    if options.rounds is not None:
        if not 1 <= options.rounds <= 20:
            parser.error("--rounds takes 1 to 20")
        sizes = replace(sizes, rounds=options.rounds)
    machine = {"hardware": report.hardware(), "versions": report.versions()}
    if os.getloadavg()[0] > 0.5 and not options.quick:
        print(f"The load average is {os.getloadavg()[0]:.1f}. Figures need an idle machine.", file=sys.stderr)

    failed = False
    with Lab(sizes) as lab:
        for key, target in TARGETS.items():
            if options.only and key not in options.only:
                continue
            entry = measure(target, lab) | machine
            value, word = report.outcome(entry)
            heading = f"{key}: {value} ({target}: {word}; took {entry['took_s']:.0f} s)"
            print(heading, *report.samples(entry), *filter(None, [entry.get("error")]), sep="\n    ", flush=True)
            failed = failed or entry["value"] is None
            if not options.quick:
                report.save(key, entry)
    return int(failed)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its servers are stopped
    try:
        sys.exit(main())
    except pytest.skip.Exception as missing:  # how tests.support says that a program is not installed
        sys.exit(str(missing))
    except KeyboardInterrupt:
        sys.exit(130)
