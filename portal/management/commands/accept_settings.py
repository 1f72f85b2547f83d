from typing import Any

from django.core.management.base import BaseCommand, CommandError

from accounts.history import add_history
from common.errors import Problem
from common.text import listed
from portal.processes.installation import ENCRYPTION_KEY, record_shared_parts


class Command(BaseCommand):
    help = (
        "Make this process's keys and file store the ones that every process must have. "
        "It re-encrypts and copies nothing: what another encryption key protected stays unreadable."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            changed = record_shared_parts()
        except Problem as problem:
            raise CommandError(problem.message) from None
        if not changed:
            self.stdout.write("Nothing differs: these keys and this file store are already the installation's.")
            return
        summary = f"Accepted another {listed(['file store' if name == 'files' else name for name in changed])}."
        add_history(None, "installation.settings_accepted", summary)
        self.stdout.write(f"{summary} Restart every process.")
        if ENCRYPTION_KEY in changed:
            self.stderr.write(
                "Hosts' keys and all other secrets that the earlier key protected are now unreadable. If you still "
                "have it, set it and run this again. Then change it with `rackproof manage rotate_encryption_key`."
            )
