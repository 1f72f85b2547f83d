"""`rackproof demo`: the whole portal, with sample data and simulated GPU hosts."""

import fcntl
import os
import threading
import traceback
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from common.errors import BadInput
from portal.processes import server
from portal.processes.startup import load_django


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.add_argument(
        "--port", type=int, default=8000, help="on 127.0.0.1; 0 picks a free one (default: %(default)s)"
    )
    parser.add_argument("--data-dir", type=Path, default=Path("rackproof-demo"), help="default: %(default)s")
    options = parser.parse_args(argv)
    folder = options.data_dir.expanduser().resolve()
    _claim(folder)
    listener = server.listen("127.0.0.1", options.port)

    # The demo must never touch a real installation that this shell is set up for.
    for name in [name for name in os.environ if name.startswith("RACKPROOF_") or name in ("DATABASE_URL", "REDIS_URL")]:
        del os.environ[name]
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    os.environ.update(RACKPROOF_DEMO="1", RACKPROOF_DATA_DIR=str(folder), RACKPROOF_URL=url)
    load_django()
    server.migrate()

    from portal.demo import setup
    from portal.demo.fleet import Fleet
    from portal.demo.people import sample_people
    from remote.simulated.server import SimulatedHosts

    people = sample_people()
    fleet = Fleet(people.operator, SimulatedHosts(), folder / "hosts")
    setup.welcome(people)
    threading.Thread(target=_or_leave, args=[lambda: setup.fill(people, fleet)], daemon=True).start()
    server.serve(listener)


def _claim(folder: Path) -> None:
    """Take a new folder or an earlier demo's, for as long as this process lives."""
    mark = folder / server.DEMO_MARK
    if not mark.exists() and (folder / "keys").exists():
        raise BadInput("not_demo_data", f"{folder} holds a real installation. Give the demo a folder of its own.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        fcntl.flock(os.open(mark, os.O_CREAT | os.O_RDWR, 0o600), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise BadInput("demo_running", f"A demo is already running on {folder}.") from None
    except OSError as error:
        raise BadInput("invalid_folder", f"{folder} cannot be used: {error.strerror}.") from None
    (folder / "demo.json").unlink(missing_ok=True)


def _or_leave(work: Callable[[], None]) -> None:
    try:
        work()
    except Exception:
        traceback.print_exc()
        print("The demo could not be set up. To start afresh, use a new --data-dir.")
        server.leave(1)
