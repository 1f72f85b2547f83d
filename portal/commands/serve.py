import os
from argparse import ArgumentParser

from django.conf import settings

from common.errors import BadInput
from portal import server
from portal.startup import load_django


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    parser.add_argument(
        "--data-dir", help="for keys, files and SQLite (default: $RACKPROOF_DATA_DIR or rackproof-data)"
    )
    options = parser.parse_args(argv)
    if options.data_dir:
        os.environ["RACKPROOF_DATA_DIR"] = options.data_dir
    os.environ.pop("RACKPROOF_DEMO", None)
    listener = server.listen(options.host, options.port)
    os.environ.setdefault("RACKPROOF_URL", f"http://127.0.0.1:{listener.getsockname()[1]}")
    load_django()
    if (settings.DATA_DIR / server.DEMO_MARK).exists():
        raise BadInput(
            "demo_data", f"{settings.DATA_DIR} holds a demo's simulated data. Give `serve` a folder of its own."
        )
    server.migrate()

    from accounts.actions.first_staff import first_staff_link

    link = first_staff_link()
    print(
        f"Rackproof is at {settings.SITE_URL}" + (f"\nCreate the first staff account at {link}" if link else ""),
        flush=True,
    )
    server.serve(listener)
