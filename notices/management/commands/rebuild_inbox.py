from typing import Any

from django.core.management.base import BaseCommand

from common.text import counted
from notices.inbox.refreshing import rebuild


class Command(BaseCommand):
    help = "Derive every inbox item anew from the orders, units and hosts. Sends no e-mail."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"The inboxes hold {counted(rebuild(), 'item')}.")
