"""`rackproof manage`: Django's management commands."""

import os
from argparse import ArgumentParser
from contextlib import ExitStack
from tempfile import TemporaryDirectory

from django.core.management import execute_from_command_line

from portal.processes.startup import load_django


def main(parser: ArgumentParser, argv: list[str]) -> int:
    with ExitStack() as stack:
        if not argv or argv[0] in ("help", "version") or {"-h", "--help", "--version"} & set(argv):
            # Loading the settings makes a data folder with fresh keys.
            os.environ["RACKPROOF_DATA_DIR"] = stack.enter_context(TemporaryDirectory())
        load_django()
        execute_from_command_line([parser.prog, *argv])
    return 0
