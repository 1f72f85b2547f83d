import sys
from collections.abc import Iterator
from typing import Any

from allauth.mfa.models import Authenticator
from django.apps import apps
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import transaction

from accounts.history import add_history
from common.encryption import CannotDecrypt, decrypt, encrypt
from common.text import counted
from portal.models import Fingerprint
from portal.processes.installation import ENCRYPTION_KEY as NAME
from portal.processes.installation import fingerprint_of


class Command(BaseCommand):
    help = "Encrypt all that is stored with this process's key. The earlier key is read from standard input."

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> None:
        old, recorded = sys.stdin.readline().strip(), Fingerprint.objects.filter(name=NAME)
        if recorded.filter(digest=fingerprint_of(NAME, settings.ENCRYPTION_KEY)).exists():
            raise CommandError(f"{NAME} is the database's key already. Set a new one first.")
        if not recorded.filter(digest=fingerprint_of(NAME, old)).exists():
            raise CommandError("Standard input does not hold the key that this database was set up with.")
        readable = [*_fields(old), *_second_factors(old)]
        recorded.update(digest=fingerprint_of(NAME, settings.ENCRYPTION_KEY))
        summary = f"Rotated the encryption key, for {counted(sum(readable), 'secret')}."
        add_history(None, "installation.key_rotated", summary)
        lost = f" {readable.count(False)} could not be read before, and are as they were." * (not all(readable))
        self.stdout.write(f"{summary}{lost} Start every process with the new key.")


def _anew(token: str, old: str) -> str:
    """Empty for one that a still earlier key protected."""
    try:
        return encrypt(decrypt(token, old))
    except CannotDecrypt:
        return ""


def _fields(old: str) -> Iterator[bool]:
    """Every field whose name starts with `encrypted_`, so that a new one is not forgotten."""
    for model in apps.get_models():
        for name in (field.name for field in model._meta.fields if field.name.startswith("encrypted_")):
            for pk, token in list(model._base_manager.exclude(**{name: ""}).values_list("pk", name)):
                if new := _anew(token, old):
                    model._base_manager.filter(pk=pk).update(**{name: new})
                yield bool(new)


def _second_factors(old: str) -> Iterator[bool]:
    for row in Authenticator.objects.all():
        for name in row.data.keys() & {"secret", "seed"}:
            row.data[name] = (new := _anew(row.data[name], old)) or row.data[name]
            yield bool(new)
        row.save(update_fields=["data"])
