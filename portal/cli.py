"""The `rackproof` command. Each subcommand is a module of `portal.commands`, loaded only when it is called."""

import argparse
import importlib
import os
import sys
from importlib.metadata import version

from common.errors import Problem
from common.text import printable

COMMANDS = {
    "demo": "Start the whole portal with sample data and simulated GPU hosts.",
    "serve": "Serve the portal.",
    "worker": "Run checks for a portal that uses Redis.",
    "backup": "Save the portal's database, files and keys in one file.",
    "restore": "Restore a backup into an empty installation.",
    "manage": "Run one of Django's management commands.",
    "check": "Run a manifest on this machine, with no server.",
    "read": "Read GPU tool output or a package list.",
    "verify": "Check a signed record offline.",
}


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog="rackproof", description="Rent out GPU machines and prove that they work.")
    parser.add_argument("--version", action="version", version=f"rackproof {version('rackproof')}")
    subcommands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subcommands.add_parser(name, help=summary)
    name = parser.parse_args(argv[:1]).command
    command = importlib.import_module(f"portal.commands.{name}")
    try:
        return int(
            command.main(argparse.ArgumentParser(prog=f"rackproof {name}", description=COMMANDS[name]), argv[1:])
        )
    except Problem as problem:
        print(f"rackproof {name}: {printable(problem.message)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit complains
        return 141
