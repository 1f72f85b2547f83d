"""`rackproof manage`: Django's management commands."""

from argparse import ArgumentParser

from django.core.management import execute_from_command_line

from portal.processes.startup import load_django


def main(parser: ArgumentParser, argv: list[str]) -> int:
    load_django()
    execute_from_command_line([parser.prog, *argv])
    return 0
