import os
from argparse import ArgumentParser

from common.errors import BadInput
from portal.startup import load_django


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("--slots", help="jobs followed at the same moment (default: $RACKPROOF_WORKER_SLOTS or 8)")
    parser.add_argument("--data-dir", help="the same folder as `serve` uses")
    options = parser.parse_args(argv)
    if not os.environ.get("REDIS_URL"):
        raise BadInput("bad_setting", "REDIS_URL is not set. Without Redis, `rackproof serve` runs the checks itself.")
    for name, value in (("RACKPROOF_WORKER_SLOTS", options.slots), ("RACKPROOF_DATA_DIR", options.data_dir)):
        if value:
            os.environ[name] = value
    load_django()

    from portal.workers import run_worker

    return run_worker()
