"""What owners decide about a run and its checks."""

from typing import Any

from django.db import transaction
from django.http import Http404

from acceptance.actions.environments import lock_environment
from acceptance.models import Decision, Run
from acceptance.records import issue_record
from acceptance.standing import LOOSENED, CheckStanding, Standing, possible_owners
from accounts.models import User
from accounts.roles import require_admin
from common.errors import BadInput, Forbidden, Refused
from common.live import announce
from common.verdicts import Verdict
from orders.access import owns_switch, record_on, require_acceptance_owner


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
    record_on(run.order, actor, action, f"{summary}: {decision.reason}", link=run.get_absolute_url())
    announce(run.job.group)
    return decision


@transaction.atomic
def accept_run(*, actor: User, run: Run, reason: str) -> Decision:
    standing = locked_standing(run)
    run = standing.run
    require_acceptance_owner(actor, run.order)
    if refusal := standing.why_unacceptable():
        raise refusal
    summary = f"Accepted run {run.number} on {run.version}"
    decision = decide(actor, run, "run.accepted", summary, reason, kind=Decision.Kind.ACCEPT)
    issue_record(standing, decision)
    return decision


@transaction.atomic
def reject_run(*, actor: User, run: Run, reason: str) -> Decision:
    standing = locked_standing(run)
    run = standing.run
    require_acceptance_owner(actor, run.order)
    if run.job.active:
        raise Refused("run_not_finished", "This run has not ended. Wait for it, or cancel it.")
    if standing.acceptance != "undecided":
        raise Refused("already_decided", f"This run has already been {standing.acceptance}.")
    summary = f"Rejected run {run.number} on {run.version}"
    return decide(actor, run, "run.rejected", summary, reason, kind=Decision.Kind.REJECT)


def check_of(standing: Standing, key: str) -> CheckStanding:
    for one in standing.checks:
        if one.check.key == key:
            return one
    raise Http404


def _require_open_to_decide(standing: Standing, one: CheckStanding) -> None:
    if refusal := standing.why_undecidable():
        raise refusal
    if one not in standing.decidable:
        raise Refused("rollback_check", "The rollback check is not decided here. The switch owner can waive it.")
    if one.resolution in ("passed", "not_required"):
        raise Refused("nothing_to_decide", f"“{one.check.name}” holds nothing back, so there is nothing to decide.")


def _not_owner(one: CheckStanding) -> Forbidden:
    return Forbidden("not_check_owner", f"“{one.check.name}” is for {one.owner_name} to decide.")


@transaction.atomic
def review_check(*, actor: User, run: Run, key: str, verdict: str, reason: str) -> Decision:
    """Judge what only a person can, or sign off a loosened criterion. The latest review counts."""
    standing = locked_standing(run)
    one = check_of(standing, key)
    if actor != one.owner:
        raise _not_owner(one)
    if verdict not in (Verdict.PASSED, Verdict.FAILED):
        raise BadInput("invalid_verdict", "A review's verdict is passed or failed.")
    _require_open_to_decide(standing, one)
    if one.check.verdict != Verdict.NEEDS_REVIEW:
        state = Verdict(one.check.verdict).label.lower()
        raise Refused("not_reviewable", f"“{one.check.name}” is {state}, and a review cannot change that.")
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
    order = standing.run.order
    one = check_of(standing, key)
    is_owner, is_switch_owner = actor == one.owner, one.check.affects_service and owns_switch(actor, order)
    if not (is_owner or is_switch_owner):
        raise _not_owner(one)
    _require_open_to_decide(standing, one)
    if one.check.step == LOOSENED:
        raise Refused("needs_sign_off", "A loosened criterion is no gap. Its owner signs it off with a review.")
    as_owner, as_switch_owner = is_owner and one.gap_lacks_owner, is_switch_owner and one.gap_lacks_switch_owner
    if one.resolution != "open" or not (as_owner or as_switch_owner):
        raise Refused("already_signed", f"“{one.check.name}” needs no further signature from you.")
    if order.tenant.two_person_rule:
        if any(signature.decided_by == actor for signature in one.gap_signatures):
            raise Refused("two_person_rule", "This team requires a second person to sign this gap.")
        as_switch_owner = as_switch_owner and not as_owner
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
    require_admin(actor, run.order.tenant_id)
    _require_open_to_decide(standing, one)
    new_owner = possible_owners(run).filter(email__iexact=owner).first()
    if new_owner is None:
        raise BadInput("unknown_owner", f"{owner} is not a member of the team. Invite them first.")
    summary = f"Reassigned “{one.check.name}” in {run} from {one.owner_name} to {new_owner}"
    return decide(
        actor, run, "check.reassigned", summary, reason, kind=Decision.Kind.REASSIGN, check_key=key, new_owner=new_owner
    )
