"""Take an order's logins as far as they can go. All state is stored, so this may run twice, or after any crash."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone

from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import Problem, Refused
from orders.actions import lock_order, lock_unit
from orders.actions.quarantining import release_from_quarantine, stated_reason
from orders.actions.renewals import lock_waiting_renewal
from orders.models import Order
from provisioning.actions import preparing, reclaiming
from provisioning.actions.logins import record, wait_for_person
from provisioning.models import Login
from remote.jobs import request_cancel


@transaction.atomic
def carry_on(order: Order) -> None:
    lock_order(order)
    lock_waiting_renewal(order)
    logins = dict(order.logins.open().values_list("pk", "server__unit"))
    for unit_id in sorted(set(logins.values())):  # now, since a unit is locked before any host
        lock_unit(unit_id)
    for pk in logins:
        while _advance(order, pk):
            pass


def _advance(order: Order, pk: UUID) -> bool:
    """Whether its state changed."""
    logins = Login.objects.open().select_related("order", "server__unit", "host", "work__job")
    if not (login := logins.filter(pk=pk, order=order, problem="").first()):
        return False
    before = login.state
    try:
        with transaction.atomic():
            (preparing if before in Login.UNDELIVERED else reclaiming).advance(login)
    except Problem as problem:
        if problem.code not in preparing.PASSING:
            wait_for_person(logins.get(pk=pk), problem.message)
        return False
    return login.state != before


def _lock(actor: User, login: Login) -> None:
    require_staff(actor, StaffRole.OPERATIONS)
    lock_order(login.order)
    login.refresh_from_db()


@transaction.atomic
def try_again(*, actor: User, login: Login) -> Login:
    """With the script's newest version, and from now on with this person's rights."""
    _lock(actor, login)
    if login.failure and not login.problem:
        return _release_and_prepare(actor, login)
    if not login.problem:
        raise Refused("login_not_stopped", "Nothing about this login waits for a person.")
    if login.work and not (login.work.passed or login.work.job.active):
        login.work = None
    login.problem, login.acts_for = "", actor
    login.save()
    record(login, actor, "resumed", f"Tried the login of {login} again.")
    carry_on(login.order)
    login.refresh_from_db()
    return login


def _release_and_prepare(actor: User, failed: Login) -> Login:
    """Gives the new login, or this one where its order has found another unit meanwhile."""
    if failed.state != Login.State.CLOSED:
        raise Refused("login_in_use", "What its script left is still being wiped. Try again shortly.")
    gpus = failed.gpus.filter(quarantine_reason__contains=failed.reference)
    release_from_quarantine(actor=actor, unit=failed.server.unit, gpus=gpus, reason=f"To try {failed} again.")
    if failed.order.provisioning != Order.Provisioning.WAITING:
        return failed
    return preparing.prepare_by_script(actor=actor, order=failed.order).logins.latest("created_at")


@transaction.atomic
def wipe_now(*, actor: User, login: Login, reason: str) -> Login:
    """End the grace period."""
    _lock(actor, login)
    reclaim = login.reclaim()
    if login.state != Login.State.KEPT or not reclaim:
        raise Refused("login_not_kept", "This login's data is not being kept.")
    if renewal := reclaiming.renewal_waiting(reclaim):
        raise Refused("kept_for_renewal", f"The renewal {renewal} goes on with this data.")
    login.keep_until = timezone.now()
    login.save(update_fields=["keep_until"])
    record(login, actor, "grace_ended", f"Ended the grace period of {login}. {stated_reason(reason)}")
    carry_on(login.order)
    login.refresh_from_db()
    return login


@transaction.atomic
def take_over(*, actor: User, login: Login, reason: str) -> Login:
    """Run no more scripts for it. Its reclaim, if it has one, is then done by hand."""
    _lock(actor, login)
    if not (login.problem or login.state in Login.ENDING):
        raise Refused("login_not_stopped", "Only a login that waits for a person, or has ended, can be taken over.")
    reclaiming.hold_back(actor, login)
    if login.work:
        request_cancel(login.work.job, f"{actor} took it over.")
    record(login, actor, "taken_over", f"Took over the login of {login}, to remove by hand. {stated_reason(reason)}")
    reclaiming.close(login)
    return login
