"""`rackproof worker`: follow jobs for a portal that uses Redis."""

import logging
import os
from argparse import ArgumentParser

from common.errors import BadInput
from portal.processes.startup import data_folder, load_django

log = logging.getLogger(__name__)


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("--slots", help="jobs followed at the same moment (default: $RACKPROOF_WORKER_SLOTS or 8)")
    parser.add_argument("--data-dir", help="the same folder as `serve` uses")
    options = parser.parse_args(argv)
    if not os.environ.get("REDIS_URL"):
        raise BadInput(
            "invalid_setting", "REDIS_URL is not set. Without Redis, `rackproof serve` runs the checks itself."
        )
    if options.slots:
        os.environ["RACKPROOF_WORKER_SLOTS"] = options.slots
    data_folder(options.data_dir)
    load_django()

    from portal.processes.installation import join
    from portal.processes.workers import run_worker

    join()
    if not os.environ.get("RACKPROOF_URL"):
        log.warning("RACKPROOF_URL is not set, so links in e-mail and webhooks lead to 127.0.0.1.")
    return run_worker()
