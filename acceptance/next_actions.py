"""What has to happen next to a run or an environment, and whose turn it is."""

from dataclasses import replace

from django.urls import reverse
from django.utils.translation import gettext as _

from acceptance.models import Environment, Run
from acceptance.standing import LOOSENED, Standing
from accounts.models import User
from accounts.roles import works_in
from common.pages import NextAction
from common.verdicts import Verdict
from orders.access import owns_switch, switch_owner
from orders.models import Order


def switch_owner_name(order: Order) -> str:
    return str(switch_owner(order) or _("the provider’s approvers"))


def environment_next(user: User, environment: Environment) -> NextAction:
    order, version = environment.order, environment.latest_version()
    if version is None:
        detail = _("It says what to run and what counts as a good result, before anything runs.")
        return _for_team(user, order, _("Write a manifest."), detail, _editor(environment), _("Write a manifest"))
    if asked := environment.open_rollback_request():
        text = _("Decide on the request to roll back version %d.") % asked.switch.run.version.number
        detail = f"{asked.requested_by}: {asked.reason}"
        return _for_switch_owner(user, order, text, detail, asked.get_absolute_url(), _("Decide"))

    runs = environment.runs.select_related("job", "version", "delivery").order_by("-number")
    run = runs.filter(job__ended_at=None).first() or runs.filter(diagnostic=False).first()
    if run is None or (not run.job.active and version.created_at > run.created_at):
        detail = "" if order.starts_at else _("It can start once the host is delivered.")
        text = _("Run version %d.") % version.number
        return _for_team(user, order, text, detail, version.get_absolute_url(), _("Go to the version"))
    standing = Standing(run)
    if standing.adoption and (reference := environment.reference_run) and reference != run:
        standing = Standing(reference)
    action = run_next(user, standing)
    return action if action.url else replace(action, url=standing.run.get_absolute_url())


def run_next(user: User, standing: Standing) -> NextAction:
    run, job = standing.run, standing.run.job
    if job.active and job.cancel_requested_at:
        return NextAction(text=_("Cancelling: waiting for the host to confirm."), detail=job.trouble)
    if job.active:
        text = _("Run %d is under way.") if job.started_at else _("Run %d is waiting for its host.")
        return NextAction(text=text % run.number, detail=job.trouble or _("Results appear as each step ends."))
    if standing.adoption:
        return _after_adoption(user, standing)
    if decision := standing.declined or standing.rejected:
        text = _("Run %d was declined.") if standing.declined else _("Run %d was rejected.")
        return _write_next_version(user, run, text % run.number, decision.reason)
    if standing.accepted:
        if refusal := standing.why_unadoptable():
            return _run_again(user, run, _("Run %d can no longer be adopted.") % run.number, refusal.message)
        text = _("Adopt or decline version %d.") % run.version.number
        detail = _("The rollback check did not pass, so adopting needs a waiver.") if standing.needs_waiver else ""
        return _for_switch_owner(user, run.order, text, detail, reverse("run-adopt", args=[run.pk]), _("Adopt"))
    refusal = standing.why_undecidable()
    if refusal and refusal.code != "workload_did_not_run":
        return _run_again(user, run, refusal.message, job.reason)
    return _fault(user, standing) or _review(user, standing) or _signature(user, standing) or _accept(user, standing)


def _after_adoption(user: User, standing: Standing) -> NextAction:
    run, current = standing.run, standing.run.environment.current_switch
    if current is None or current.run_id != run.pk:
        return NextAction(text=_("Version %d was adopted, and is no longer the reference.") % run.version.number)
    if standing.stale:
        return _run_again(user, run, _("Start a new run: this acceptance is stale."), standing.stale)
    detail = _("Adopted for %s.") % ", ".join(current.tasks)
    return NextAction(text=_("Version %d is the reference.") % run.version.number, detail=detail)


def _fault(user: User, standing: Standing) -> NextAction | None:
    """The first thing that is wrong and that nobody has begun to sign for."""
    run = standing.run
    faults = [one for one in standing.open_checks if not one.awaits_review and not one.gap_signatures]
    if not faults:
        return None
    first = min(faults, key=lambda one: one.check.verdict != Verdict.FAILED)
    advice = next((step.decision for step in standing.steps if step.name == first.check.step), "")
    text = f"{first.check.name}: {first.review.reason if first.review else first.check.reason}"
    detail = f"{advice} {_('Run %d cannot be accepted as it is.') % run.number}".strip()
    if first.check.step != "scope":
        return _write_next_version(user, run, text, detail)
    url = reverse("check-ask", args=[run.pk, first.check.key])
    return _for_team(user, run.order, text, detail, url, _("Ask the provider"))


def _review(user: User, standing: Standing) -> NextAction | None:
    waiting = [one for one in standing.open_checks if not one.gap_signatures]
    if not waiting:
        return None
    one = min(waiting, key=lambda one: one.owner != user)
    text = _("Sign off or refuse “%s”.") if one.check.step == LOOSENED else _("Review “%s”.")
    url = reverse("check-review", args=[standing.run.pk, one.check.key])
    return _turn(user == one.owner, one.owner_name, text % one.check.name, one.check.reason, url, _("Review"))


def _signature(user: User, standing: Standing) -> NextAction | None:
    for one in standing.open_checks:
        text = _("The gap in “%s” affects the service and needs a second signature.") % one.check.name
        url = reverse("check-gap", args=[standing.run.pk, one.check.key])
        if one.gap_lacks_owner:
            return _turn(user == one.owner, one.owner_name, text, "", url, _("Decide"))
        return _for_switch_owner(user, standing.run.order, text, "", url, _("Decide"))
    return None


def _accept(user: User, standing: Standing) -> NextAction:
    run, owner = standing.run, standing.acceptance_owner
    name = str(owner or _("a team admin to name an acceptance owner"))
    text, detail = _("Accept or reject run %d.") % run.number, _("No required check is open.")
    return _turn(user == owner, name, text, detail, reverse("run-accept", args=[run.pk]), _("Accept"))


def _run_again(user: User, run: Run, text: str, detail: str) -> NextAction:
    return _for_team(user, run.order, text, detail, run.version.get_absolute_url(), _("Go to the version"))


def _write_next_version(user: User, run: Run, text: str, detail: str) -> NextAction:
    url = f"{_editor(run.environment)}?from={run.version.number}"
    return _for_team(user, run.order, text, detail, url, _("Write the next version"))


def _editor(environment: Environment) -> str:
    return reverse("manifest-new", args=[environment.order.code, environment.name])


def _for_team(user: User, order: Order, text: str, detail: str, url: str, button: str) -> NextAction:
    if order.time_left is None and order.starts_at:
        return NextAction(text=_("The rental has ended."), detail=_("Its runs, decisions and records stay here."))
    return _turn(works_in(user, order.tenant_id), order.tenant.name, text, detail, url, button)


def _for_switch_owner(user: User, order: Order, text: str, detail: str, url: str, button: str) -> NextAction:
    return _turn(owns_switch(user, order), switch_owner_name(order), text, detail, url, button)


def _turn(mine: bool, owner: str, text: str, detail: str, url: str, button: str) -> NextAction:
    return NextAction(text=text, detail=detail, owner=owner, mine=mine, url=url if mine else "", button=button)
