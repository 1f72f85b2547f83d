"""`rackproof retrieve`: a final retrieval, through the portal to this machine."""

import socket
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from common.errors import BadInput
from common.text import counted, printable
from portal.client.arguments import add_environment, environment_path, perform
from portal.client.connection import Portal
from portal.client.downloading import Content, fill
from portal.client.exits import Exit, NotWhole
from portal.client.output import one_line, say, show, show_json

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


def main(parser: ArgumentParser, argv: list[str]) -> int:
    parser.epilog = "Run it on a machine of your own. Run again, it fetches only the files that are missing or differ."
    parser.add_argument(
        "target", type=Path, metavar="TARGET", help="a folder here; files of the same name are replaced"
    )
    parser.add_argument(
        "--folder", help="the folder on the host, from the manifest's workdir (default: the planned one)"
    )
    add_environment(parser)
    return perform(parser, argv, _retrieve, writes=True)


def _retrieve(portal: Portal, options: Namespace) -> int:
    path, target = _listed(portal, options), options.target.absolute()
    files = portal.get(f"{path}files/")["files"]
    size = sum(file["size"] for file in files)
    say(f"Downloading {counted(len(files), 'file')}, {counted(size, 'byte')}.")
    with closing(Content(lambda start: portal.stream(f"{path}content/", start=start))) as content:
        sha256 = fill(target, files, content, _progress(size))
    destination = printable(f"{socket.gethostname()}:{target}")
    boot_id = _BOOT_ID.read_text() if _BOOT_ID.exists() else ""
    portal.post(f"{path}confirm/", destination=destination, sha256=sha256, boot_id=boot_id)
    if options.json:
        show_json(portal.get(path))
    else:
        show(f"Verified {counted(len(files), 'file')} in {target}. The final retrieval is checked.")
    return Exit.OK


def _listed(portal: Portal, options: Namespace) -> str:
    """Have the host hash the folder. Returns the retrieval's path."""
    environment = environment_path(options)
    planned = portal.get(environment)["final_retrieval"]["folder"]
    if not (options.folder or planned):
        raise BadInput("no_folder", "No final retrieval is planned. Name the folder on the host with --folder.")
    if options.folder and options.folder != planned:
        portal.post(f"{environment}plan-retrieval/", folder=options.folder)
    work: Any = portal.post(f"{environment}start-download/")
    path, told = f"retrievals/{work['id']}/", ""
    while work["state"] in ("queued", "running"):
        if (news := one_line(work["trouble"] or f"Hashing {work['folder']} on the host.")) != told:
            say(told := news)
        time.sleep(0.5)
        work = portal.get(path)
    if work["verdict"] != "needs_review":
        raise NotWhole("not_listed", one_line(work["reason"] or " ".join(one["reason"] for one in work["checks"])))
    return path


def _progress(size: int) -> Callable[[int], None]:
    told_at = time.monotonic()

    def tell(done: int) -> None:
        nonlocal told_at
        if time.monotonic() - told_at > 10:
            told_at = time.monotonic()
            say(f"{done:,} of {size:,} bytes.")

    return tell
