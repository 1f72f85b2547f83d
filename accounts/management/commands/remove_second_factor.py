from argparse import ArgumentParser
from typing import Any

from allauth.mfa.models import Authenticator
from django.core.management.base import BaseCommand, CommandError
from django.db import transaction

from accounts.history import add_history
from accounts.models import User
from accounts.sign_in.passwords import recheck_sockets


class Command(BaseCommand):
    help = "Remove the authenticator app and recovery codes of someone who has lost both."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    @transaction.atomic
    def handle(self, *args: Any, email: str, **options: Any) -> None:
        user = User.objects.filter(email__iexact=email.strip()).first()
        if user is None or not Authenticator.objects.filter(user=user).delete()[0]:
            raise CommandError(f"No account {email!r} has a second factor.")
        summary = f"Removed the second factor of {user.email}, on the command line."
        add_history(None, f"{'staff' if user.is_staff else 'user'}.second_factor_removed", summary, subject=user.pk)
        recheck_sockets(user)
        self.stdout.write(f"{user.email} now signs in without a code.")
