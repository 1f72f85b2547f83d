from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError
from django.core.validators import validate_email

from accounts.actions import add_staff, set_password_link
from accounts.models import StaffRole
from common.errors import Problem
from common.text import listed


class Command(BaseCommand):
    help = "Give staff roles to an account, creating it if need be, and print a link that sets its password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--role", dest="roles", action="extend", nargs="+", required=True, choices=StaffRole.values)
        parser.add_argument("--name", default="", help="for a new account")
        parser.add_argument(
            "--trust-address", action="store_true", help="accept an existing account that never confirmed its address"
        )

    def handle(self, *args: Any, email: str, roles: list[str], name: str, trust_address: bool, **options: Any) -> None:
        try:
            validate_email(email.strip())
            user, link = add_staff(actor=None, email=email, roles=roles, name=name, trust_address=trust_address)
        except ValidationError:
            raise CommandError(f"{email!r} is not an e-mail address.") from None
        except Problem as problem:
            raise CommandError(f"{problem.message} If you know whose it is, add --trust-address.") from None
        self.stdout.write(f"{user.email} is staff: {listed([str(role) for role in user.staff_roles])}.")
        self.stdout.write(f"This link sets the password, once, within 3 days:\n{link or set_password_link(user)}")
