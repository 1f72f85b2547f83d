"""From a rental's end back to stock: revoke, keep what must be kept, wipe, inspect."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from acceptance.models import Environment
from acceptance.status.retrieval import FinalRetrieval
from accounts.models import User
from common.errors import Refused
from inspections.actions.unattended import inspect_unattended
from inspections.models import Inspection, InspectionSchedule
from orders.access import add_order_history
from orders.actions import lock_unit, record_revocation
from orders.actions.quarantining import put_in_quarantine
from orders.actions.reclaiming import mark_wiped
from orders.actions.renewals import lock_waiting_renewal
from orders.models import Order, Reclaim
from provisioning.actions.logins import (
    actor_for,
    end_jobs_on,
    ended_work,
    move,
    out_of_reach,
    record,
    retire,
    wait_for_person,
)
from provisioning.models import Login, LoginJob, Script

STOPPING = timedelta(minutes=2)  # for the team's run to confirm its own end, which keeps its whole log
_PROVEN = "The script {} ran, and the rental's own key is now refused."

State, Stage = Login.State, LoginJob.Stage


def advance(login: Login) -> None:
    """For a login that was delivered, or never will be."""
    reclaim = login.reclaim()
    if login.state == State.WIPING:
        _wipe(login, reclaim)
    elif reclaim is None:
        return
    elif login.state == State.WIPED:
        _inspect(login, reclaim)
    elif login.state == State.REVOKING:
        _revoke(login, reclaim)
    elif login.state == State.RENTED:
        stopping = login.host.jobs.active().exists() and timezone.now() < reclaim.created_at + STOPPING
        renewal = renewal_waiting(reclaim)
        if not (stopping or (reclaim.kept_for and renewal and renewal.payment == Order.Payment.CONFIRMED)):
            move(login, State.REVOKING)
    elif not (renewal_waiting(reclaim) or (login.keep_until and timezone.now() < login.keep_until)):
        retire(login)  # from here on no renewal can be delivered on it
        Reclaim.objects.filter(pk=reclaim.pk).update(kept_until=None)
        move(login, State.WIPING)


def close(login: Login) -> None:
    retire(login)
    Reclaim.objects.filter(delivery__host=login.host).update(by_script=False)
    end_jobs_on(login.host, "The login was closed.")
    move(login, State.CLOSED, problem="")
    record(login, None, "closed", f"No more scripts run for the login of {login}.")


def renewal_waiting(reclaim: Reclaim) -> Order | None:
    """One that holds the machine, or was paid for. An unpaid one whose hold ran out gets only the grace period."""
    renewal = lock_waiting_renewal(reclaim.order)
    return renewal if renewal and (reclaim.kept_for or renewal.payment == Order.Payment.CONFIRMED) else None


def _revoke(login: Login, reclaim: Reclaim) -> None:
    script = Script.newest(login.script)
    if login.work or (script and script.revoke):
        if not (work := ended_work(login, Stage.REVOKE)):
            return
        if not work.passed:
            return wait_for_person(login, work.why_not)
        _record_revocation(login, reclaim, work)
    keep_until = None
    if why := _why_keep(reclaim, login.grace_hours):
        keep_until = timezone.now() + timedelta(hours=login.grace_hours)
        until = f"{keep_until:%-d %b %Y, %H:%M} UTC"
        summary = f"The data on {login.server} is kept. {why.format(until=until)}"
        add_order_history(reclaim.order, None, "order.data_kept", summary, until=keep_until.isoformat())
        record(login, actor_for(login), "kept", f"The data of {login} is kept until {until} at least.")
    Reclaim.objects.filter(pk=reclaim.pk).update(kept_until=keep_until)
    move(login, State.KEPT, keep_until=keep_until)


def _record_revocation(login: Login, reclaim: Reclaim, work: LoginJob) -> None:
    if not reclaim.revoked_at:
        record_revocation(actor=actor_for(login), reclaim=reclaim, note=_PROVEN.format(work.script))
    end_jobs_on(login.host, "The rental ended.")


def _why_keep(reclaim: Reclaim, grace_hours: int) -> str:
    """In the team's words, with a place for the date."""
    if renewal := renewal_waiting(reclaim) or (grace_hours and lock_waiting_renewal(reclaim.order)):
        if renewal.payment == Order.Payment.CONFIRMED:
            return f"It waits for the renewal {renewal}."
        return f"The login opens again once the renewal {renewal} is paid. Unpaid, it may be wiped after {{until}}."
    # A plan of the rental that this one renewed still counts, until one of its own takes its place.
    environments = Environment.objects.filter(order__deliveries__host=reclaim.delivery.host_id).order_by("created_at")
    planned = {one.name: final for one, final in FinalRetrieval.of_each(list(environments)).items() if final.plan}
    if grace_hours and not all(final.done for final in planned.values()):
        return "Its final retrieval was planned and not checked. It is wiped on {until}; to reach it, renew the order."
    return ""


def hold_back(actor: User, login: Login) -> None:
    """An undelivered login has no reclaim to keep its GPUs out of stock, though the team's keys may be on it."""
    unit = lock_unit(login.server.unit_id)
    if not login.reclaim() and (gpus := list(login.gpus.filter(quarantined_at=None))):
        put_in_quarantine(actor, unit, gpus, f"The login of {login} is not wiped.", login.get_absolute_url())


def _wipe(login: Login, reclaim: Reclaim | None) -> None:
    if login.work and out_of_reach(login.work.job):
        hold_back(actor_for(login), login)
    if not (work := ended_work(login, Stage.WIPE)):
        return
    actor = actor_for(login)
    if not work.passed:
        hold_back(actor, login)
        return wait_for_person(login, work.why_not)
    login.host.jobs.left_on_host().update(forgotten_at=timezone.now())  # their folders went with the login
    if not reclaim:
        record(login, actor, "wiped", f"Wiped the unused login of {login}.")
        return close(login)
    _record_revocation(login, reclaim, work)
    reclaim.refresh_from_db()
    if not reclaim.wiped_at:
        mark_wiped(actor, reclaim, _PROVEN.format(work.script))
    if login.keep_until:
        summary = f"The data that was kept on {login.server} is now wiped. A renewal starts with an empty login."
        add_order_history(reclaim.order, None, "order.data_wiped", summary)
    move(login, State.WIPED)


def _inspect(login: Login, reclaim: Reclaim) -> None:
    """One inspection serves all of the unit's logins that were wiped before it."""
    unit = lock_unit(login.server.unit_id)
    if reclaim.closed_at or unit.inspections.filter(created_at__gt=reclaim.wiped_at).exists():
        return close(login)
    others = Login.objects.filter(server__unit=unit, problem="")
    ending = others.filter(state__in=[State.REVOKING, State.WIPING])
    siblings = others.on_the_host().filter(order=login.order, host__deliveries__ended_at__isnull=False)
    running = unit.inspections.filter(unattended=Inspection.Unattended.RUNNING, report=None)
    if ending.exists() or siblings.exists() or running.exists():
        return None
    schedule = InspectionSchedule.current()
    chosen = {name: getattr(schedule, name) for name in ("depth", "python", "install")}
    # Beside another tenant there can be no burn, and so no pass: a person then decides.
    for burn_seconds in (login.burn_seconds, 0):
        try:
            with transaction.atomic():
                inspect_unattended(actor=actor_for(login), unit=unit, burn_seconds=burn_seconds, **chosen)
            break
        except Refused as refusal:
            if refusal.code == "host_busy":
                return None
            if refusal.code != "gpu_rented":
                record(login, None, "not_inspected", f"{unit} was not inspected after {login.order}. {refusal.message}")
                break
    return close(login)
