"""The one door to hosts. Any staff may look; operations may change; to a team they look absent."""

from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import StaffRole, User
from accounts.roles import require_staff
from remote.models import Host


def hosts_for(actor: User) -> QuerySet[Host]:
    hosts = Host.objects.with_work()
    return hosts if actor.staff_roles else hosts.none()


def host_for(actor: User, pk: UUID, *, change: bool = False) -> Host:
    host = get_object_or_404(hosts_for(actor), pk=pk)
    if change:
        require_staff(actor, StaffRole.OPERATIONS)
    return host
