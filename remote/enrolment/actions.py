"""A machine only proposes its address. Staff confirm it, and only then is there a host."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.history import add_history
from accounts.models import HistoryEntry, StaffRole, User
from accounts.roles import require_staff
from accounts.secrets import digest_of, new_secret
from common.encryption import decrypt, encrypt
from common.errors import BadInput, Forbidden, Refused
from common.text import counted, printable
from remote import keys
from remote.actions import add_host, check_connection, tidy
from remote.models import EnrolledMachine, Enrolment, Host

USUAL_HOURS, MAX_HOURS = 24, 720
MAX_WAITING = 400  # for each token. One form confirms them, and Django takes 1,000 fields.
_PREFIX = "rpe_"
_REPORTED = ("name", "address", "port", "login", "python", "host_key")


@transaction.atomic
def start_enrolment(*, actor: User, hours: int = USUAL_HOURS) -> tuple[Enrolment, str]:
    """Gives the enrolment and its command, which cannot be had again."""
    require_staff(actor, StaffRole.OPERATIONS)
    token, expires_at = new_secret(_PREFIX), timezone.now() + timedelta(hours=hours)
    enrolment = Enrolment.objects.create(digest=digest_of(token), hint=token[:10], made_by=actor, expires_at=expires_at)
    summary = f"Made the enrolment command {enrolment} for {counted(hours, 'hour')}."
    add_history(actor, "enrolment.started", summary, subject=enrolment.pk)
    script, site = shlex.quote(settings.SITE_URL + reverse("host-enrolment-script")), shlex.quote(settings.SITE_URL)
    return enrolment, f"curl -fsS {script} | RACKPROOF_ENROLMENT_TOKEN={token} python3 - {site}"


@transaction.atomic
def revoke_enrolment(*, actor: User, enrolment: Enrolment) -> Enrolment:
    """Machines that have enrolled still wait, to be confirmed or dismissed."""
    require_staff(actor, StaffRole.OPERATIONS)
    if Enrolment.objects.filter(pk=enrolment.pk, revoked_at=None).update(revoked_at=timezone.now()):
        add_history(actor, "enrolment.revoked", f"Revoked the enrolment command {enrolment}.", subject=enrolment.pk)
    enrolment.refresh_from_db()
    return enrolment


@transaction.atomic
def report_machine(*, token: str, called_from: str, **reported: Any) -> EnrolledMachine:
    """The same report again gives the same machine, and so the same key."""
    enrolment = Enrolment.objects.select_for_update(no_key=True).filter(digest=digest_of(token)).first()
    if enrolment is None:
        raise Forbidden("invalid_enrolment_token", "This enrolment command is not known here. Copy it whole.")
    if (state := enrolment.state) != "active":
        raise Forbidden(f"enrolment_{state}", f"This enrolment command is {state}. Make another.")
    seen = Host(**reported)
    seen.name, seen.host_key = " ".join(printable(seen.name).split()), keys.read_host_key(seen.host_key)
    tidy(seen)
    if not seen.host_key:
        raise BadInput("invalid_host_key", "The machine reported no host key.")
    # Machines made from one image share a host key, and those behind different NATs an address.
    same = {name: getattr(seen, name) for name in ("address", "port", "login", "host_key")}
    if Host.objects.in_service().filter(**same).exists():
        raise Refused("duplicate_host", "This login is a host already. Its page has the key to install.")
    if machine := EnrolledMachine.objects.filter(python=seen.python, **same).first():
        machine.name = seen.name
        machine.save(update_fields=["name"])
        return machine
    if enrolment.machines.count() >= MAX_WAITING:
        raise Refused("too_many_machines", f"{MAX_WAITING} machines wait already. Confirm or dismiss them first.")
    machine = EnrolledMachine(
        enrolment=enrolment, called_from=called_from[:64], name=seen.name, python=seen.python, **same
    )
    private_key, machine.public_key = keys.new_key_pair(f"rackproof-{machine.pk}")
    machine.encrypted_private_key = encrypt(private_key)
    machine.save()
    add_history(None, "enrolment.reported", f"{machine} asks to become a host.", subject=enrolment.pk, **same)
    return machine


@transaction.atomic
def confirm_machine(*, actor: User, machine: EnrolledMachine, **changes: Any) -> Host:
    """`changes` are fields of the host, in place of those reported. A worker then tests it."""
    _take(actor, machine)
    key_pair = decrypt(machine.encrypted_private_key), machine.public_key
    host = add_host(actor=actor, key_pair=key_pair, **{name: getattr(machine, name) for name in _REPORTED} | changes)
    summary = f"Confirmed the machine that enrolled with {machine.enrolment}, and pinned the key that it reported."
    add_history(actor, "host.enrolled", summary, subject=host.pk, called_from=machine.called_from)
    add_history(actor, "enrolment.confirmed", f"Confirmed {machine}.", subject=machine.enrolment_id)
    return host


@transaction.atomic
def confirm_machines(*, actor: User, addresses: Mapping[EnrolledMachine, str]) -> list[Host]:
    """All or none."""
    hosts = []
    for machine, address in addresses.items():
        try:
            hosts.append(confirm_machine(actor=actor, machine=machine, address=address))
        except (BadInput, Refused) as problem:
            raise type(problem)(problem.code, f"Nothing was added. {machine}: {problem.message}") from None
    return hosts


@transaction.atomic
def dismiss_machine(*, actor: User, machine: EnrolledMachine) -> None:
    """Its private key goes with it, so the line in its authorized_keys admits nobody."""
    _take(actor, machine)
    add_history(actor, "enrolment.dismissed", f"Dismissed {machine}.", subject=machine.enrolment_id)


def check_next_host() -> bool:
    """Test one host that enrolled lately, with the rights of whoever confirmed it. False when none is untested."""
    untested = Host.objects.in_service().filter(checked_at=None, created_at__gt=timezone.now() - timedelta(days=1))
    enrolled = HistoryEntry.objects.filter(subject__in=untested.values("pk"), action="host.enrolled")
    entry = enrolled.filter(actor__is_operations=True, actor__is_active=True).order_by("created_at").first()
    if entry and entry.actor:
        with suppress(Refused):  # it was edited meanwhile, and is tested again
            check_connection(actor=entry.actor, host=Host.objects.get(pk=str(entry.subject)))
    return entry is not None


def _take(actor: User, machine: EnrolledMachine) -> None:
    require_staff(actor, StaffRole.OPERATIONS)
    if not EnrolledMachine.objects.filter(pk=machine.pk).delete()[0]:
        raise Refused("machine_decided", f"{machine} has been confirmed or dismissed already.")
