"""From held GPUs to a delivered login. Only the check's result delivers: a payment never does."""

from itertools import groupby

from django.db import transaction
from django.db.models import QuerySet

from accounts.history import by_rule
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import Problem, Refused
from orders.actions import deliver, lock_order, lock_unit, prepare
from orders.actions.holds import take_free_gpus
from orders.actions.provisioning import wait_again
from orders.actions.quarantining import put_in_quarantine
from orders.actions.ssh_keys import authorized_keys, mark_keys_installed, set_keys_pending
from orders.models import Delivery, Gpu, Order, Reclaim, Server
from orders.turns import running_rental_to_keep
from provisioning.actions.logins import (
    actor_for,
    add_host,
    ended_work,
    move,
    out_of_reach,
    record,
    retire,
    wait_for_person,
)
from provisioning.models import KeyBlock, Login, LoginJob, Rule
from remote import jobs
from remote.models import Host

ONCE_PAID = "the rule “prepare once paid”"
BY_SCRIPT = "the provisioning script"
MAX_FAILURES = 3  # for one order, so that a broken script does not take a whole fleet out of stock
PASSING = ("unit_busy", "host_busy", "login_in_use")  # refusals that need only time

State, Stage = Login.State, LoginJob.Stage


def why_not_by_script(order: Order, gpus: list[Gpu]) -> str:
    """Empty where a script can prepare these GPUs, now or shortly."""
    if any(gpu.quarantined_at or gpu.unit.retired_at for gpu in gpus):
        return "Its GPUs are out of service."
    if bare := Server.objects.filter(gpus__in=gpus, host=None).first():
        return f"{bare} has no host of the provider's to run the script on."
    tenants = Delivery.objects.filter(host__servers__gpus__in=gpus, reclaim__wiped_at=None, reclaim__continued_by=None)
    if given := tenants.first():
        return f"{given.host} was delivered to {given.order} and is not wiped, so no script may run on it."
    present = Login.objects.on_the_host()
    if _unwiped(gpus).exclude(delivery__host__made_for__in=present).exists():
        return "The team's data is under a login that no script looks after. Deliver by hand."
    if stuck := present.filter(gpus__in=gpus).exclude(problem="").first():
        return f"The login of {stuck} waits for a person."
    if (earlier := earlier_logins(order)).filter(gpus__in=gpus).exists():
        if set(Gpu.objects.filter(logins__in=earlier)) != set(gpus):
            return f"It can go on with the login of {order.continues} only on the same GPUs."
    elif not Rule.of(order, gpus[0].unit_id if gpus else None):
        return "Neither the unit nor the offer has a provisioning script."
    return ""


def earlier_logins(renewal: Order) -> QuerySet[Login]:
    """Those that hold its team's data, as the rental before it left them."""
    theirs = Login.objects.filter(
        order__renewal=renewal, gpus__in=renewal.continues.last_gpus() if renewal.continues else []
    )
    return theirs.filter(state__in=[State.RENTED, State.REVOKING, State.KEPT]).distinct()


def rule_that_starts(order: Order, gpus: list[Gpu]) -> Rule | None:
    """The rule that prepares this order, on these GPUs, once its payment is confirmed."""
    rule = Rule.of(order, gpus[0].unit_id if gpus else None)
    if not (rule and rule.starts_by_itself) or why_not_by_script(order, gpus):
        return None
    earlier = earlier_logins(order)
    if gpus and order.keeps_machine and earlier.exists() and not earlier.filter(gpus__in=gpus).exists():
        return None  # only a person may move a team away from its data
    return rule if _failures(order) < MAX_FAILURES else None


def _failures(order: Order) -> int:
    return order.logins.exclude(failure="").count()


def _unwiped(gpus: list[Gpu]) -> QuerySet[Reclaim]:
    return Reclaim.objects.filter(gpus__gpu__in=gpus, gpus__released_at=None, wiped_at=None, continued_by=None)


def _lock_with_earlier(order: Order) -> None:
    if order.continues:  # whose logins it may take over
        lock_order(order.continues)
    lock_order(order)


@transaction.atomic
def start_if_paid(order: Order) -> None:
    _lock_with_earlier(order)
    due = order.provisioning == Order.Provisioning.WAITING and order.payment == Order.Payment.CONFIRMED
    if due and (gpus := order.allocated_gpus()) and (rule := rule_that_starts(order, gpus)):
        _start(by_rule(rule.set_by, ONCE_PAID), order, gpus, rule)


def require_preparable(order: Order) -> None:
    if order.provisioning not in Order.UNDELIVERED:
        raise Refused(f"order_{order.provisioning}", f"This order is {order.provisioning}.")
    if order.logins.filter(state__in=Login.UNDELIVERED).exists():
        raise Refused("already_preparing", "A script is already preparing this order.")
    if earlier := running_rental_to_keep(order):
        raise Refused("rental_running", f"It goes on with the machine of {earlier}, which has not ended.")


@transaction.atomic
def prepare_by_script(*, actor: User, order: Order) -> Order:
    """Paid or not, on the GPUs that it holds, or else on free ones."""
    require_staff(actor, StaffRole.OPERATIONS)
    _lock_with_earlier(order)
    require_preparable(order)
    if not (gpus := order.allocated_gpus() or take_free_gpus(order)):
        raise Refused("no_free_gpus", "No unit of this offer has enough free GPUs.")
    if why := why_not_by_script(order, gpus):
        raise Refused("not_by_script", why)
    _start(actor, order, gpus, Rule.of(order, gpus[0].unit_id))
    return order


def _start(actor: User, order: Order, gpus: list[Gpu], rule: Rule | None) -> None:
    earlier = list(Login.objects.on_the_host().filter(gpus__in=gpus).distinct())
    if busy := [one for one in earlier if one.order != order.continues or one.state not in (State.RENTED, State.KEPT)]:
        raise Refused("login_in_use", f"The login of {busy[0]} is still being closed. Try again shortly.")
    prepare(actor=actor, order=order, gpus=gpus)
    acting = {"order": order, "acts_for": actor, "rule": actor.rule or BY_SCRIPT}
    for login in earlier:  # one that was revoked has to be opened again
        move(login, State.CHECKING if login.state == State.RENTED else State.PREPARING, keep_until=None, **acting)
        record(login, actor, "renewed", f"Began to check the login of {login.reference} for its renewal, {order}.")
    if earlier:
        return
    copied = {name: getattr(rule, name) for name in ("script", "variables", "grace_hours", "burn_seconds")}
    for server, own in groupby(sorted(gpus, key=lambda gpu: gpu.server.position), lambda gpu: gpu.server):
        assert server.host
        host = add_host(server.host, name=f"{server} (login {order.code[-4:]})")
        login = Login.objects.create(reference=order.code, server=server, host=host, **acting, **copied)
        login.gpus.set(own)
        record(login, actor, "preparing", f"Began to prepare {login} with the script {login.script}.")


def advance(login: Login) -> None:
    """For a login that is not delivered yet."""
    held = set(login.order.allocated_gpus())
    if login.order.provisioning != Order.Provisioning.PREPARING or not held.issuperset(login.gpus.all()):
        return _give_up(login, f"{login.order} no longer needs it.")
    if login.state == State.READY:
        return _deliver(login)
    if login.work and (trouble := out_of_reach(login.work.job)):
        return _fail(login, f"{login.work.job.host} cannot be reached. {trouble}")
    if not (work := ended_work(login, Stage.PREPARE if login.state == State.PREPARING else Stage.CHECK)):
        return None
    if not work.passed:
        return _fail(login, work.why_not)
    if login.state == State.CHECKING:
        return move(login, State.READY, work=work)
    Host.objects.filter(pk=login.host_id).update(**work.found)
    return move(login, State.CHECKING)


def _deliver(login: Login) -> None:
    order, actor = login.order, actor_for(login)
    every = list(order.logins.filter(state__in=Login.UNDELIVERED))
    if any(one.state != State.READY for one in every):
        return
    try:
        deliver(
            actor=actor,
            order=order,
            hosts={one.server: one.host for one in every},
            gpus=order.allocated_gpus(),
            by_script=True,
        )
    except Problem as refusal:
        if refusal.code not in PASSING:
            _fail(login, f"It could not be delivered. {refusal.message}")
        return
    # The team may have changed its keys since the check put them there.
    installed = {one.work.found["keys"] for one in every if one.work}
    for one in every:
        KeyBlock.objects.update_or_create(host=one.host, defaults={"order": order, "proven": True, "problem": ""})
        move(one, State.RENTED)
    if installed == {authorized_keys(order)}:
        mark_keys_installed(actor, order)
    else:
        set_keys_pending(order, True)


def _fail(login: Login, cause: str) -> None:
    order, actor = login.order, actor_for(login)
    unit = lock_unit(login.server.unit_id)
    if login.last_delivery():  # a renewal: the team's data is here, so no other unit will do
        wait_again(actor, order, leaving=None)
        _give_up(login, cause)
        return wait_for_person(login, f"The renewal {order} was not delivered. {cause}")
    login.failure = cause
    record(login, actor, "failed", f"Could not prepare {login}. {cause}")
    if gpus := list(login.gpus.filter(quarantined_at=None)):
        put_in_quarantine(actor, unit, gpus, f"{order} could not be prepared here. {cause}", login.get_absolute_url())
    wait_again(actor, order, leaving=unit)
    return _give_up(login, cause)


def _give_up(login: Login, why: str) -> None:
    """What a script may have made is wiped, unless a team has had it."""
    if login.work:
        jobs.request_cancel(login.work.job, why)
    if last := login.last_delivery():
        move(login, State.RENTED, order=last.order)
    elif login.jobs.filter(job__started_at__isnull=False).exists():
        retire(login)
        move(login, State.WIPING)
    else:
        retire(login)
        move(login, State.CLOSED)
