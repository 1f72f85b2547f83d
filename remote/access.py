"""The one door to hosts. Any staff may look; operations may change; to a team they look absent."""

from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import StaffRole, User
from accounts.roles import require_staff
from remote.models import EnrolledMachine, Enrolment, Host


def hosts_for(actor: User) -> QuerySet[Host]:
    hosts = Host.objects.with_work()
    return hosts if actor.staff_roles else hosts.none()


def listed_hosts(actor: User) -> QuerySet[Host]:
    """Without the logins that were made for single rentals."""
    return hosts_for(actor).filter(made_on=None)


def enrolments_for(actor: User) -> QuerySet[Enrolment]:
    require_staff(actor, StaffRole.OPERATIONS)
    return Enrolment.objects.select_related("made_by")


def enrolled_machines_for(actor: User) -> QuerySet[EnrolledMachine]:
    require_staff(actor, StaffRole.OPERATIONS)
    return EnrolledMachine.objects.order_by("name", "created_at")


def host_for(actor: User, pk: UUID, *, change: bool = False) -> Host:
    host = get_object_or_404(hosts_for(actor).select_related("tunnel", "made_on"), pk=pk)
    if change:
        require_staff(actor, StaffRole.OPERATIONS)
    return host
