from typing import Any

from django.core.management.base import BaseCommand, CommandError

from accounts.history import record
from common.errors import Problem
from portal.installation import record_shared_parts


class Command(BaseCommand):
    help = (
        "Make this process's keys and file store the ones that every process must have. "
        "It re-encrypts and copies nothing: what another encryption key protected stays unreadable."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            record_shared_parts()
        except Problem as problem:
            raise CommandError(problem.message) from None
        record(None, "installation.settings_accepted", "Accepted other keys or another file store.")
        self.stdout.write("These keys and this file store are now the installation's. Restart every process.")
