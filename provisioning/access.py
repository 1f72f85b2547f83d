"""The one door to scripts, rules and logins. They may hold a provider's secrets, so only operations get in."""

from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.shortcuts import get_object_or_404

from accounts.models import StaffRole, User
from accounts.roles import require_staff
from orders.models import Offer, Unit
from provisioning.models import Login, LoginJob, Script


def scripts_for(actor: User) -> QuerySet[Script]:
    require_staff(actor, StaffRole.OPERATIONS)
    return Script.objects.select_related("saved_by")


def newest_scripts(actor: User) -> QuerySet[Script]:
    newer = Script.objects.filter(name=OuterRef("name"), version__gt=OuterRef("version"))
    return scripts_for(actor).filter(~Exists(newer)).order_by("name")


def script_for(actor: User, script_id: UUID) -> Script:
    return get_object_or_404(scripts_for(actor), pk=script_id)


def subject_for(actor: User, offer_id: UUID | None = None, unit_id: UUID | None = None) -> Offer | Unit:
    """What a rule is of."""
    require_staff(actor, StaffRole.OPERATIONS)
    return get_object_or_404(Offer, pk=offer_id) if offer_id else get_object_or_404(Unit, pk=unit_id)


def logins_for(actor: User) -> QuerySet[Login]:
    require_staff(actor, StaffRole.OPERATIONS)
    return Login.objects.select_related("order", "server__unit", "host").order_by("-created_at")


def login_for(actor: User, login_id: UUID) -> Login:
    return get_object_or_404(logins_for(actor).prefetch_related("jobs__job", "jobs__script"), pk=login_id)


def login_job_for(actor: User, job_id: UUID) -> LoginJob:
    require_staff(actor, StaffRole.OPERATIONS)
    return get_object_or_404(LoginJob.objects.select_related("job"), pk=job_id)
