"""What has to happen next to a run or an environment, and whose turn it is."""

from dataclasses import replace

from django.urls import reverse

from acceptance.models import Environment, Run
from acceptance.standing import LOOSENED, CheckStanding, Standing
from accounts.models import User
from accounts.roles import works_in
from common.pages import NextAction
from common.verdicts import Verdict
from orders.access import owns_switch, switch_owner
from orders.models import Order


def switch_owner_name(order: Order) -> str:
    return str(switch_owner(order) or "the provider’s approvers")


def _for_team(user: User, environment: Environment, text: str, detail: str, url: str, button: str) -> NextAction:
    order = environment.order
    if order.time_left is None and order.starts_at:
        return NextAction(text="The rental has ended.", detail="Its runs, decisions and records stay here.")
    if works_in(user, order.tenant_id):
        return NextAction(text=text, detail=detail, mine=True, url=url, button=button)
    return NextAction(text=text, detail=detail, owner=order.tenant.name)


def _editor(environment: Environment) -> str:
    return reverse("manifest-new", args=[environment.order.code, environment.name])


def _check_turn(user: User, run: Run, one: CheckStanding) -> NextAction:
    url = reverse("check-review", args=[run.pk, one.check.key])
    text, button = f"Review “{one.check.name}”.", "Review"
    if one.check.step == LOOSENED:
        text, button = f"Sign off or refuse “{one.check.name}”.", "Decide"
    mine = user == one.owner
    return NextAction(
        text=text, detail=one.check.reason, owner=one.owner_name, mine=mine, url=url * mine, button=button
    )


def run_next(user: User, standing: Standing) -> NextAction:
    run, order, environment = standing.run, standing.run.order, standing.run.environment
    job = run.job
    if job.active:
        if job.cancel_requested_at:
            return NextAction(text="Cancelling: waiting for the host to confirm.", detail=job.trouble)
        text = f"Run {run.number} is under way." if job.started_at else f"Run {run.number} is waiting for its host."
        return NextAction(text=text, detail=job.trouble or "Results appear here as each step ends.")

    def again(text: str, detail: str) -> NextAction:
        return _for_team(user, environment, text, detail, run.version.get_absolute_url(), "Go to the version")

    def correct(text: str, detail: str) -> NextAction:
        url = f"{_editor(environment)}?from={run.version.number}"
        return _for_team(user, environment, text, detail, url, "Write the next version")

    if run == environment.reference_run and standing.adoption:
        if standing.stale:
            return again("Start a new run: this acceptance is stale.", standing.stale)
        tasks = ", ".join(standing.adoption.tasks)
        return NextAction(text=f"Version {run.version.number} is the reference.", detail=f"Adopted for {tasks}.")
    if standing.adoption:
        return NextAction(text=f"Version {run.version.number} was adopted, and is no longer the reference.")
    if standing.declined or standing.acceptance == "rejected":
        state = "declined" if standing.declined else "rejected"
        return correct(f"Run {run.number} was {state}. Correct the environment and run again.", "")
    if standing.accepted:
        if refusal := standing.why_unadoptable():
            return again(f"Run {run.number} can no longer be adopted.", refusal.message)
        mine = owns_switch(user, order)
        return NextAction(
            text=f"Adopt or decline version {run.version.number}.",
            detail="The rollback check did not pass, so adopting needs a waiver." * standing.needs_waiver,
            owner=switch_owner_name(order),
            mine=mine,
            url=reverse("run-adopt", args=[run.pk]) * mine,
            button="Adopt",
        )
    refusal = standing.why_undecidable()
    if refusal and refusal.code != "workload_did_not_run":
        return again(refusal.message, job.reason)
    return _after_checks(user, standing, undecidable=refusal is not None) or _accept_turn(user, standing)


def _after_checks(user: User, standing: Standing, *, undecidable: bool) -> NextAction | None:
    run, environment = standing.run, standing.run.environment
    half_signed = [one for one in standing.open_checks if one.gap_signatures]
    blocked = [one for one in standing.open_checks if not one.awaits_review and one not in half_signed]
    if blocked or undecidable:
        first = min(blocked or standing.open_checks, key=lambda one: one.check.verdict != Verdict.FAILED)
        advice = next((step.decision for step in standing.steps if step.name == first.check.step), "")
        reason = first.review.reason if first.review else first.check.reason
        text = f"{first.check.name}: {reason}"
        detail = f"{advice} Run {run.number} cannot be accepted as it is.".strip()
        if first.check.step == "scope":
            url = reverse("check-ask", args=[run.pk, first.check.key])
            return _for_team(user, environment, text, detail, url, "Ask the provider")
        url = f"{_editor(environment)}?from={run.version.number}"
        return _for_team(user, environment, text, detail, url, "Write the next version")
    if reviews := [one for one in standing.open_checks if one not in half_signed]:
        return _check_turn(user, run, min(reviews, key=lambda one: one.owner != user))
    for one in half_signed:
        mine = user == one.owner if one.gap_lacks_owner else owns_switch(user, run.order)
        return NextAction(
            text=f"The gap in “{one.check.name}” affects the service and needs a second signature.",
            owner=one.owner_name if one.gap_lacks_owner else switch_owner_name(run.order),
            mine=mine,
            url=reverse("check-gap", args=[run.pk, one.check.key]) * mine,
            button="Decide",
        )
    return None


def _accept_turn(user: User, standing: Standing) -> NextAction:
    mine = user == standing.acceptance_owner
    return NextAction(
        text=f"Accept or reject run {standing.run.number}.",
        detail="No required check is open.",
        owner=str(standing.acceptance_owner or "a team admin to name an acceptance owner"),
        mine=mine,
        url=reverse("run-accept", args=[standing.run.pk]) * mine,
        button="Accept",
    )


def environment_next(user: User, environment: Environment) -> NextAction:
    version = environment.latest_version()
    if version is None:
        detail = "It says what to run and what counts as a good result, before anything runs."
        return _for_team(user, environment, "Write a manifest.", detail, _editor(environment), "Write a manifest")
    if asked := environment.open_rollback_request():
        mine = owns_switch(user, environment.order)
        return NextAction(
            text=f"Decide on the request to roll back version {asked.switch.run.version.number}.",
            detail=f"{asked.requested_by}: {asked.reason}",
            owner=switch_owner_name(environment.order),
            mine=mine,
            url=asked.get_absolute_url() * mine,
            button="Decide",
        )
    runs = environment.runs.select_related("job", "version", "delivery").order_by("-number")
    run = runs.filter(diagnostic=False).first()
    if active := runs.filter(job__ended_at=None).first():
        run = active
    elif run is None or (version.created_at > run.created_at):
        detail = "" if environment.order.starts_at else "It can start once the host is delivered."
        url = version.get_absolute_url()
        return _for_team(user, environment, f"Run version {version.number}.", detail, url, "Go to the version")
    standing = Standing(run)
    reference = environment.reference_run
    if standing.adoption and reference and reference != run:
        run, standing = reference, Standing(reference)
    action = run_next(user, standing)
    return action if action.url else replace(action, url=run.get_absolute_url())
