"""What operations staff decide about hosts."""

import ipaddress
import re
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.database import release_connection
from common.encryption import CannotDecrypt, encrypt
from common.errors import BadInput, Refused
from common.text import counted, listed, printable
from remote import connections, errands, jobs, keys, ssh
from remote.agent import Agent, Cause, HostFailed, Unreachable
from remote.models import Host, Job, Tunnel
from remote.probe import logind
from remote.steps import Ending, Step

ROUTE_FIELDS = ("address", "port", "login", "jump_address", "jump_port", "jump_login")
WAY_IN_FIELDS = ("public_address", "public_port", "customer_jump_login")
EDITABLE_FIELDS = ("name", "python", *ROUTE_FIELDS, *WAY_IN_FIELDS)
TUNNEL_END = "127.0.0.1"  # a tunnelled host's address, as its jump host sees it

_HOST_NAME = re.compile(r"(?=.{1,253}\Z)(\w[\w-]{0,62}\.)*\w[\w-]{0,62}\.?", re.ASCII)
_IP_ADDRESS = re.compile(r"[0-9a-fA-F:.]+(%[\w.-]+)?", re.ASCII)  # `ipaddress` takes any text as a scope
_LOGIN = re.compile(r"\w[\w.@+:$\\-]{0,63}", re.ASCII)
_PYTHON = re.compile(r"[\w/~.][\w/.@+-]{0,199}", re.ASCII)  # it goes unquoted to a shell of any kind
_HELLO_SECONDS = 60
_ADDRESSES_LOCK = 0x686F7374


@dataclass(frozen=True, kw_only=True)
class ConnectionCheck:
    ok: bool
    cause: str  # a remote.agent.Cause; empty when it worked
    message: str
    fingerprint: str  # of the pinned key


@transaction.atomic
def add_host(
    *,
    actor: User,
    name: str,
    address: str,
    port: int,
    login: str,
    python: str = "python3",
    host_key: str = "",
    simulated: bool = False,
    jump_address: str = "",
    jump_port: int = 22,
    jump_login: str = "",
    jump_host_key: str = "",
    public_address: str = "",
    public_port: int | None = None,
    customer_jump_login: str = "",
    key_pair: tuple[str, str] | None = None,
) -> Host:
    """`key_pair`, the private and the public key, is one that the machine admits already."""
    require_staff(actor, StaffRole.OPERATIONS)
    host = Host(name=name, address=address, port=port, login=login, python=python, simulated=simulated)
    host.jump_address, host.jump_port, host.jump_login = jump_address, jump_port, jump_login
    host.host_key, host.jump_host_key = keys.read_host_key(host_key), keys.read_host_key(jump_host_key)
    host.public_address, host.public_port, host.customer_jump_login = public_address, public_port, customer_jump_login
    tidy(host)
    _refuse_duplicate(host)
    private_key, host.public_key = key_pair or keys.new_key_pair(f"rackproof-{host.pk}")
    host.encrypted_private_key = encrypt(private_key)
    host.save()
    _record(actor, "host.added", f"Added the host {host}.", host, fingerprint=keys.fingerprint(host.host_key))
    return host


@transaction.atomic
def edit_host(*, actor: User, host: Host, **changes: Any) -> Host:
    """Pinned keys stay, so another machine at the new address has to be accepted."""
    require_staff(actor, StaffRole.OPERATIONS)
    host = _lock(host)
    refuse_unless_in_service(host)
    was = _login_of(host)
    before = {field: getattr(host, field) for field in EDITABLE_FIELDS}
    for field in before.keys() & changes.keys():
        setattr(host, field, changes[field])
    tidy(host)
    changed = {field: getattr(host, field) for field in before if getattr(host, field) != before[field]}
    if not changed:
        return host
    if changed.keys() & set(ROUTE_FIELDS):
        if _is_rented(host):
            raise Refused("host_rented", "The address and login cannot change while this host is delivered.")
        reclaiming = host.deliveries.filter(reclaim__isnull=False, reclaim__closed_at=None)
        if reclaiming.filter(Q(reclaim__revoked_at=None) | Q(reclaim__wiped_at=None)).exists():
            message = "The address and login cannot change until its last rental's access is revoked and wiped."
            raise Refused("host_reclaiming", message)
        if host.jobs.active().exists():
            raise Refused("host_busy", "The address and login cannot change while a job is active on this host.")
        if _login_of(host) != was:  # a duplicate from before they were refused can still be edited
            _refuse_duplicate(host)
        if not host.jump_address or host.address != TUNNEL_END:
            tunnel = Tunnel.objects.filter(host=host)
            if tunnel.filter(public=True) and host.public_address == before["jump_address"]:  # it led to the tunnel
                host.public_address, host.public_port = "", None
            tunnel.delete()
        host.offered_host_key = host.offered_jump_host_key = ""
    if changed.keys() - {"name", *WAY_IN_FIELDS}:
        host.checked_at, host.check_cause, host.check_message = None, "", ""
    host.save()
    summary = f"Changed the {listed([field.replace('_', ' ') for field in changed])} of {host}."
    _record(actor, "host.changed", summary, host, before={field: before[field] for field in changed}, after=changed)
    return host


def require_retirable(host: Host) -> None:
    if host.retired_at:
        raise Refused("host_retired", f"{host} is retired already.")
    if _is_rented(host):
        raise Refused(
            "host_rented", f"{host} cannot be retired while it, or a login made on it, is in use for an order."
        )
    if host.deliveries.filter(reclaim__isnull=False, reclaim__closed_at=None).exists():
        raise Refused("host_reclaiming", f"{host} cannot be retired until its last rental is reclaimed.")
    if host.jobs.active().exists():
        raise Refused("host_busy", f"{host} is running a job. Wait for it to end, or cancel it.")
    if server := host.servers.filter(unit__retired_at=None).first():
        raise Refused("host_in_use", f"{host} inspects {server}. Retire that unit, or give it another host.")


@transaction.atomic
def retire_host(*, actor: User, host: Host, reason: str = "") -> Host:
    """It leaves lists, choices and the inbox. Its jobs and history stay."""
    require_staff(actor, StaffRole.OPERATIONS)
    host = _lock(host)
    require_retirable(host)
    host.retired_at = timezone.now()
    host.save(update_fields=["retired_at"])
    _record(actor, "host.retired", f"Retired the host {host}. {reason}".strip(), host, reason=reason)
    return host


@transaction.atomic
def bring_back_host(*, actor: User, host: Host) -> Host:
    require_staff(actor, StaffRole.OPERATIONS)
    host = _lock(host)
    if not host.retired_at:
        raise Refused("not_retired", f"{host} is not retired.")
    host.retired_at = None
    refuse_unless_in_service(host)
    _refuse_duplicate(host)
    host.checked_at, host.check_cause, host.check_message = None, "", ""
    host.save()
    _record(actor, "host.brought_back", f"Brought the host {host} back.", host)
    return host


def refuse_unless_in_service(host: Host) -> None:
    if host.made_on:
        raise Refused("host_made_for_rental", f"{host} was made for one rental. Use its server's host, {host.made_on}.")
    if host.retired_at:
        raise Refused("host_retired", f"{host} is retired. Bring it back first.")


def take_turn_at_addresses() -> None:
    """Until the transaction ends. No constraint can refuse a duplicate, since release 1.0.0 stored some."""
    if connection.vendor == "postgresql":  # SQLite has one writer anyway
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_ADDRESSES_LOCK])


def _refuse_duplicate(host: Host) -> None:
    take_turn_at_addresses()
    others = Host.objects.in_service()
    if twin := others.twins_of(host).first():
        message = f"The host {twin} already has this address, port and login."
        raise Refused("duplicate_host", message, host=str(twin.pk))
    if Tunnel.objects.filter(host=host).exists():
        refuse_taken_tunnel_port(host)


def refuse_taken_tunnel_port(host: Host) -> None:
    same_end = Q(jump_address__iexact=host.jump_address, jump_port=host.jump_port, port=host.port)
    if other := Host.objects.in_service().filter(same_end, tunnel__isnull=False).exclude(pk=host.pk).first():
        raise Refused("tunnel_port_taken", f"The tunnel of {other} has port {host.port} of this jump host.")


def _login_of(host: Host) -> tuple[object, ...]:
    return host.address.lower(), host.port, host.login, host.jump_address.lower(), host.jump_port


def _is_rented(host: Host) -> bool:
    return host.deliveries.filter(ended_at=None).exists() or host.logins.filter(retired_at=None).exists()


def check_connection(*, actor: User, host: Host) -> ConnectionCheck:
    """Log in and run the probe. The first machine to answer has its key pinned."""
    require_staff(actor, StaffRole.OPERATIONS)
    host.refresh_from_db()
    tested = [getattr(host, field) for field in ROUTE_FIELDS]
    seen, job_id = ssh.SeenKeys(), errands.new_id()
    try:
        route = connections.route_to(host)
        release_connection()
        agent = ssh.open_agent(route, job_id, seen, first_use=True)
        try:
            cause, message = "", _say_hello(agent, job_id)
        finally:
            agent.close()
    except Unreachable as trouble:
        cause, message = trouble.cause.value, str(trouble)
    except (HostFailed, CannotDecrypt) as failure:
        cause, message = Cause.PROBE_FAILED.value, str(failure)

    with transaction.atomic():
        locked = _lock(host)
        if [getattr(locked, field) for field in ROUTE_FIELDS] != tested:
            raise Refused("host_changed", "The host was edited during the test. Test it again.")
        for field, key in (("host_key", seen.host), ("jump_host_key", seen.jump)):
            if key and not getattr(locked, field):
                setattr(locked, field, key)
                _record(actor, "host.key_pinned", f"Pinned the {_words(field)} {keys.fingerprint(key)}.", locked)
            if key or not cause:
                setattr(locked, f"offered_{field}", "" if key == getattr(locked, field) else key)
        locked.checked_at, locked.check_cause, locked.check_message = timezone.now(), cause, message
        locked.save()
    host.refresh_from_db()
    return ConnectionCheck(ok=not cause, cause=cause, message=message, fingerprint=keys.fingerprint(host.host_key))


@transaction.atomic
def accept_host_key(*, actor: User, host: Host, fingerprint: str, reason: str) -> Host:
    """Pin the changed key that has this fingerprint, so that a key which changed once more is not taken unseen."""
    require_staff(actor, StaffRole.OPERATIONS)
    host = _lock(host)
    for field in ("jump_host_key", "host_key"):
        offered = getattr(host, f"offered_{field}")
        if offered and keys.fingerprint(offered) == fingerprint.strip():
            old, new = keys.fingerprint(getattr(host, field)), keys.fingerprint(offered)
            setattr(host, field, offered)
            setattr(host, f"offered_{field}", "")
            host.checked_at, host.check_cause, host.check_message = None, "", ""
            host.save()
            summary = f"Accepted the new {_words(field)} {new} in place of {old}: {reason}"
            _record(actor, "host.key_accepted", summary, host, old=old, new=new, reason=reason)
            return host
    raise Refused("key_not_offered", "The host has shown no new key with that fingerprint. Test the connection again.")


@transaction.atomic
def abandon_job(*, actor: User, job: Job, reason: str) -> Job:
    """End a job whose host does not answer or never confirms a cancel. Its workload may still be running there."""
    require_staff(actor, StaffRole.OPERATIONS)
    job = jobs.lock(job.pk)
    if not job.active:
        raise Refused("job_ended", "This job has ended already.")
    if not job.trouble and not job.cancel_requested_at:
        raise Refused("host_answers", "The host still answers, so cancel this job instead.")
    jobs.end_job(job, Job.State.INTERRUPTED, f"Staff gave up on the host, which never confirmed a stop: {reason}")
    _record(actor, "job.abandoned", f"Gave up on a job: {reason}", job.host, job=str(job.pk), reason=reason)
    return job


def forgettable_jobs(host: Host) -> QuerySet[Job]:
    """The team who has the host now still needs its folders: they hold the reference's output."""
    return host.jobs.left_on_host().exclude(team__in=host.deliveries.filter(ended_at=None).values("order__team"))


def forget_jobs(*, actor: User | None, host: Host) -> int:
    """Remove what earlier jobs left in the probe's folder on the host: logs and outputs. Returns how many jobs.

    It waits on the network, so call it outside a transaction. Only folders of this host's own jobs go, since
    several machines may share one home folder.
    """
    if actor:
        require_staff(actor, StaffRole.OPERATIONS)
    host.refresh_from_db()
    if host.jobs.active().filter(cancel_requested_at__isnull=False).exists():
        raise Refused("host_busy", f"A job on {host} is still being stopped. Try again when it has ended.")
    left, forgotten = list(forgettable_jobs(host).values_list("pk", flat=True)), []
    if not left:
        return 0
    try:
        route = connections.route_to(host)
        release_connection()
        with closing(ssh.open_agent(route, "forget", ssh.SeenKeys())) as agent:
            for job_id in left:
                agent.forget(str(job_id))
                forgotten.append(job_id)
    except Unreachable as trouble:
        raise Refused("host_unreachable", f"Earlier jobs' folders are still on {host}. {trouble}") from None
    except (HostFailed, CannotDecrypt) as failure:
        raise Refused("not_forgotten", f"An earlier job's folder is still on {host}. {failure}") from None
    finally:
        with transaction.atomic():
            if count := host.jobs.left_on_host().filter(pk__in=forgotten).update(forgotten_at=timezone.now()):
                summary = f"Removed the logs and outputs of {counted(count, 'earlier job')} from {host}."
                _record(actor, "host.jobs_forgotten", summary, host, jobs=count)
    return len(forgotten)


def _say_hello(agent: Agent, job_id: str) -> str:
    outcome = errands.run(agent, job_id, Step(name="hello", task="hello", timeout=_HELLO_SECONDS))
    facts = outcome.observations[-1].data if outcome.observations else {}
    if outcome.ending != Ending.COMPLETED or facts.get("exit_code") != 0:
        raise HostFailed(f"The probe started, but could not run a command. {outcome.detail}".strip())
    user, name, system, python = (
        printable(str(facts.get(fact, "")))[:100] for fact in ("user", "hostname", "system", "python")
    )
    warning = f" Long runs may not survive. {logind.WARNING}" if facts.get("killed_at_logout") else ""
    return f"Connected as {user} to {name} ({system}, Python {python}).{warning}"


def tidy(host: Host) -> None:
    host.name, host.python = host.name.strip(), host.python.strip()
    if not 0 < len(host.name) <= 100:
        raise BadInput("invalid_host", "A host needs a name of at most 100 characters.")
    if not _PYTHON.fullmatch(host.python):
        raise BadInput("invalid_host", "The Python path must be one program with no spaces, such as /usr/bin/python3.")
    host.address, host.login = _checked_hop("The", host.address, host.port, host.login)
    if host.jump_address.strip():
        host.jump_address, host.jump_login = _checked_hop(
            "The jump host's", host.jump_address, host.jump_port, host.jump_login
        )
    else:
        host.jump_address = host.jump_login = host.jump_host_key = host.customer_jump_login = ""
    if host.public_address.strip():
        host.public_address, _ = _checked_hop("The public", host.public_address, host.public_port or 22, host.login)
    elif host.public_port:
        raise BadInput("invalid_host", "A public port needs a public address.")
    else:
        host.public_address = ""
    host.customer_jump_login = host.customer_jump_login.strip()
    if host.customer_jump_login:
        _checked_hop("The customers' jump", host.jump_address, host.jump_port, host.customer_jump_login)
        if host.customer_jump_login == host.jump_login:
            raise BadInput("invalid_host", "Customers need a login on the jump host other than the portal's.")


def _checked_hop(whose: str, address: str, port: int, login: str) -> tuple[str, str]:
    address, login = address.strip().removeprefix("[").removesuffix("]"), login.strip()
    if not _HOST_NAME.fullmatch(address):
        try:
            ipaddress.ip_address(address if _IP_ADDRESS.fullmatch(address) else "")
        except ValueError:
            raise BadInput(
                "invalid_host", f"{whose} address must be a host name or an IP address, without a login or port."
            ) from None
    if not 0 < port < 65536:
        raise BadInput("invalid_host", f"{whose} port must be between 1 and 65535.")
    if not _LOGIN.fullmatch(login):
        raise BadInput("invalid_host", f"{whose} login must be a user name, such as ubuntu.")
    return address, login


def _lock(host: Host) -> Host:
    return Host.objects.select_for_update(no_key=True).get(pk=host.pk)


def _words(field: str) -> str:
    return field.replace("_", " ")


def _record(actor: User | None, action: str, summary: str, host: Host, **details: Any) -> None:
    add_history(actor, action, summary, subject=host.pk, **details)
