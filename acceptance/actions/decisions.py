"""What owners decide about a run and its checks."""

from typing import Any

from django.db import transaction
from django.http import Http404

from acceptance.actions.environments import lock_environment
from acceptance.models import Decision, Run
from acceptance.records import issue_record
from acceptance.status.decider import Decider, refuse
from acceptance.status.run_rows import Owners
from acceptance.status.standing import CheckStanding, Standing
from acceptance.steps.context import LOOSENED
from accounts.models import User
from common.errors import BadInput
from common.live import announce
from common.verdicts import Verdict
from orders.access import add_order_history


def locked_standing(run: Run) -> Standing:
    environment = lock_environment(run.environment)
    return Standing(environment.runs.select_related("job", "version", "delivery__host").get(pk=run.pk))


def required_text(reason: str) -> str:
    if not reason.strip():
        raise BadInput("reason_needed", "Give a reason. It stays on the record.")
    return reason.strip()


def decide(actor: User, run: Run, action: str, summary: str, reason: str, **fields: Any) -> Decision:
    decision = Decision.objects.create(
        run=run, reason=required_text(reason), decided_by=actor, manifest_sha256=run.manifest_sha256, **fields
    )
    add_order_history(run.order, actor, action, f"{summary}: {decision.reason}", link=run.get_absolute_url())
    announce(run.job.group)
    return decision


@transaction.atomic
def accept_baseline(*, actor: User, run: Run, reason: str) -> Decision:
    """Review a first run's values as passed and accept it, if nothing else is open."""
    standing = locked_standing(run)
    refuse(Decider(actor, standing).why_not_accept_baseline())
    for one in standing.open_checks:
        review_check(actor=actor, run=run, key=one.check.key, verdict=Verdict.PASSED, reason=reason)
    return accept_run(actor=actor, run=run, reason=reason)


@transaction.atomic
def accept_run(*, actor: User, run: Run, reason: str) -> Decision:
    standing = locked_standing(run)
    run = standing.run
    refuse(Decider(actor, standing).why_not_accept())
    summary = f"Accepted run {run.number} on {run.version}"
    decision = decide(actor, run, "run.accepted", summary, reason, kind=Decision.Kind.ACCEPT)
    issue_record(standing, decision)
    return decision


@transaction.atomic
def reject_run(*, actor: User, run: Run, reason: str) -> Decision:
    standing = locked_standing(run)
    run = standing.run
    refuse(Decider(actor, standing).why_not_reject())
    summary = f"Rejected run {run.number} on {run.version}"
    return decide(actor, run, "run.rejected", summary, reason, kind=Decision.Kind.REJECT)


def check_of(standing: Standing, key: str) -> CheckStanding:
    for one in standing.checks:
        if one.check.key == key:
            return one
    raise Http404


@transaction.atomic
def review_check(*, actor: User, run: Run, key: str, verdict: str, reason: str) -> Decision:
    """Judge what only a person can, or sign off a loosened criterion. The latest review counts."""
    standing = locked_standing(run)
    one = check_of(standing, key)
    refuse(Decider(actor, standing).why_not_review(one))
    if verdict not in (Verdict.PASSED, Verdict.FAILED):
        raise BadInput("invalid_verdict", "A review's verdict is passed or failed.")
    summary = f"Reviewed “{one.check.name}” in {run} as {verdict}"
    if one.check.step == LOOSENED:
        summary = f"{'Signed off' if verdict == Verdict.PASSED else 'Refused'} “{one.check.name}” in {run}"
    return decide(
        actor, run, "check.reviewed", summary, reason, kind=Decision.Kind.REVIEW, check_key=key, verdict=verdict
    )


@transaction.atomic
def accept_gap(*, actor: User, run: Run, key: str, reason: str) -> Decision:
    """Sign for going on despite a check. Where it affects the service, the switch owner signs too."""
    standing = locked_standing(run)
    one, decider = check_of(standing, key), Decider(actor, standing)
    refuse(decider.why_not_sign_gap(one))
    as_owner, as_switch_owner = decider.signs_as(one)
    return decide(
        actor,
        run,
        "gap.accepted",
        f"Signed for a gap in “{one.check.name}” of {run}",
        reason,
        kind=Decision.Kind.GAP,
        check_key=key,
        as_check_owner=as_owner,
        as_switch_owner=as_switch_owner,
    )


@transaction.atomic
def reassign_check(*, actor: User, run: Run, key: str, owner: str, reason: str) -> Decision:
    """Give a check of this run to someone else, named by e-mail address."""
    standing = locked_standing(run)
    one = check_of(standing, key)
    refuse(Decider(actor, standing).why_not_reassign(one))
    new_owner = Owners(run.order).possible.filter(email__iexact=owner).first()
    if new_owner is None:
        raise BadInput("unknown_owner", f"{owner} is not a member of the team. Invite them first.")
    summary = f"Reassigned “{one.check.name}” in {run} from {one.owner_name} to {new_owner}"
    return decide(
        actor, run, "check.reassigned", summary, reason, kind=Decision.Kind.REASSIGN, check_key=key, new_owner=new_owner
    )
