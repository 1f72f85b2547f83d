"""`rackproof serve`: the pages, the API and the sockets."""

import ipaddress
import logging
import os
import tempfile
from argparse import ArgumentParser

from django.conf import settings
from django.db import connection

from common.errors import BadInput
from portal.processes import server
from portal.processes.startup import data_folder, load_django

log = logging.getLogger(__name__)


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="web processes; more than 1 need REDIS_URL")
    parser.add_argument(
        "--data-dir", help="for keys, files and SQLite (default: $RACKPROOF_DATA_DIR or rackproof-data)"
    )
    options = parser.parse_args(argv)
    if not 1 <= options.workers <= 64:
        parser.error("--workers takes 1 to 64")
    if options.workers > 1 and not os.environ.get("REDIS_URL"):
        raise BadInput("invalid_setting", "--workers needs DATABASE_URL and REDIS_URL, which the processes share.")
    data_folder(options.data_dir)
    listener = server.listen(options.host, options.port)
    address, port = listener.getsockname()[:2]
    has_url = bool(os.environ.get("RACKPROOF_URL"))
    if not has_url:
        os.environ["RACKPROOF_URL"] = f"http://127.0.0.1:{port}"
    load_django()

    from accounts.actions.first_staff import first_staff_link
    from portal.processes import installation

    if not settings.REDIS_URL:
        installation.be_the_only_server()
    installation.join()
    if not has_url and not ipaddress.ip_address(address).is_loopback:
        log.warning("RACKPROOF_URL is not set, so the portal answers only to the names localhost and 127.0.0.1.")
    if not settings.EMAIL_CONFIGURED:
        log.warning("RACKPROOF_EMAIL_URL is not set, so e-mail is only written to %s.", settings.EMAIL_FILE_PATH)
    lines = [f"Rackproof is at {settings.SITE_URL}"]
    if link := first_staff_link():
        lines.append(f"Create the first staff account at {link}")
    print("\n".join(lines), flush=True)
    if options.workers == 1:
        server.serve(listener)
    connection.close()
    with tempfile.TemporaryDirectory(prefix="rackproof-metrics-") as counters:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = counters  # so that any of the processes reports for all
        server.serve_from_several(listener, options.workers)
    return 0
