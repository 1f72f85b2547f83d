"""What an environment's runs wait for. A newer run supersedes an older one."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from django.urls import reverse

from acceptance.models import Decision, Drift, Environment, Run
from acceptance.standing import LOOSENED, CheckStanding, Standing
from accounts.models import StaffRole, User
from common.text import counted
from common.verdicts import Verdict
from notices.inbox import audiences
from notices.inbox.needs import Need
from notices.kinds import Kind
from orders.access import switch_owner
from orders.models import Order
from remote.models import Job


def switch_audience(order: Order) -> str:
    named = switch_owner(order)
    return audiences.person(named) if named else audiences.role(StaffRole.APPROVER)


def _owner_audience(owner: User | None, order: Order) -> str:
    """What nobody owns goes to those who can name an owner."""
    return audiences.person(owner) if owner else audiences.admins(order.tenant_id)


def run_needs(environment: Environment) -> Iterator[Need]:
    runs = environment.runs.filter(diagnostic=False).exclude(job__state=Job.State.CANCELLED)
    runs = runs.select_related("job", "version", "delivery").defer("observed").order_by("-number")
    latest = runs.first()
    if latest is None:
        return
    yield from _undecided(Standing(latest))
    accepted = runs.filter(decisions__kind=Decision.Kind.ACCEPT).first()
    if accepted is None:
        return
    standing = Standing(accepted)
    if standing.accepted and not standing.why_unadoptable():
        yield _adoption(standing, standing.accepted)
    elif reference := environment.reference_run:
        yield from _stale(Standing(reference), latest)
    elif not standing.declined:
        yield from _stale(standing, latest)


def _adoption(standing: Standing, accepted: Decision) -> Need:
    run = standing.run
    notes = [f"{run.version.application}, accepted by {accepted.decided_by}."]
    if standing.gaps:
        notes.append(f"It has {counted(len(standing.gaps), 'gap')}.")
    if standing.needs_waiver:
        notes.append("The rollback check did not pass, so adopting needs a waiver.")
    return Need(
        kind=Kind.ADOPTION,
        about=str(run.pk),
        audience=switch_audience(run.order),
        text=f"Adopt or decline {run.version}",
        detail=" ".join(notes),
        link=reverse("run-adopt", args=[run.pk]),
        since=accepted.created_at,
        caused_by=accepted.decided_by_id,
    )


def _stale(standing: Standing, latest: Run) -> Iterator[Need]:
    run = standing.run
    if not standing.stale:
        return
    drifts = Drift.objects.filter(run=run).values_list("created_at", flat=True)
    since = min([*drifts, *filter(None, [run.delivery.ended_at])])
    newer = Standing(latest)
    if newer.acceptance == "undecided" and not newer.stale and (latest.job.ended_at or since) >= since:
        return  # the run that replaces it is under way, or has items of its own
    yield Need(
        kind=Kind.STALE,
        about=str(run.pk),
        audience=_owner_audience(standing.acceptance_owner, run.order),
        text=f"Run {run.version} again: its acceptance is stale",
        detail=standing.stale,
        link=run.version.get_absolute_url(),
        since=since,
    )


def _undecided(standing: Standing) -> Iterator[Need]:
    run = standing.run
    if run.job.active or standing.acceptance != "undecided" or standing.stale:
        return
    corrected = run.environment.versions.filter(created_at__gt=run.created_at).exists()
    if standing.why_undecidable():  # nothing that anyone signs can save it
        if not corrected:
            yield _blocked(standing, standing.acceptance_owner, standing.open_checks)
        return
    blocked: dict[User | None, list[CheckStanding]] = defaultdict(list)
    for one in standing.open_checks:
        if one.gap_signatures:
            yield _gap(run, one)
        elif one.awaits_review:
            yield _review(run, one)
        elif not corrected:
            blocked[one.owner].append(one)
    yield from (_blocked(standing, owner, checks) for owner, checks in blocked.items())
    if not standing.open_checks:
        yield _acceptance(standing)


def _blocked(standing: Standing, owner: User | None, checks: list[CheckStanding]) -> Need:
    run = standing.run
    audience = _owner_audience(owner, run.order)
    need = partial(
        Need,
        kind=Kind.MISSING,
        about=f"{run.pk}:{audience}",
        audience=audience,
        link=run.get_absolute_url(),
        since=run.job.ended_at,
    )
    if run.job.state == Job.State.INTERRUPTED or not checks:
        return need(text=f"Start {run} again: it did not reach its end", detail=run.job.reason)
    first = min(checks, key=lambda one: one.check.verdict != Verdict.FAILED)
    others = f" (and {counted(len(checks) - 1, 'other check')})" * (len(checks) > 1)
    return need(
        text=f"“{first.check.name}”{others} holds back {run}",
        detail=first.review.reason if first.review else first.check.reason,
        caused_by=first.review.decided_by_id if first.review else None,
    )


def _review(run: Run, one: CheckStanding) -> Need:
    loosened = one.check.step == LOOSENED
    text = f"{'Sign off or refuse' if loosened else 'Review'} “{one.check.name}” in {run}"
    kind = Kind.MISSING if one.check.key.startswith("inventory-missing-") else Kind.REVIEW
    return Need(
        kind=Kind.LOOSENED if loosened else kind,
        about=f"{run.pk}:{one.check.key}",
        audience=_owner_audience(one.owner, run.order),
        text=text if one.owner else f"Name who decides “{one.check.name}” in {run}",
        detail=one.check.reason if one.owner else f"It is for {one.owner_name}.",
        link=reverse("check-review" if one.owner else "check-reassign", args=[run.pk, one.check.key]),
        since=run.job.ended_at,
    )


def _gap(run: Run, one: CheckStanding) -> Need:
    signature = one.gap_signatures[-1]
    unowned = one.gap_lacks_owner and one.owner is None
    return Need(
        kind=Kind.GAP,
        about=f"{run.pk}:{one.check.key}",
        audience=_owner_audience(one.owner, run.order) if one.gap_lacks_owner else switch_audience(run.order),
        text=f"{'Name who signs' if unowned else 'Sign'} for the gap in “{one.check.name}” of {run}",
        detail=f"It affects the service. {signature.decided_by} signed: {signature.reason}",
        link=reverse("check-reassign" if unowned else "check-gap", args=[run.pk, one.check.key]),
        since=signature.created_at,
        caused_by=signature.decided_by_id,
    )


def _acceptance(standing: Standing) -> Need:
    run, owner = standing.run, standing.acceptance_owner
    last = standing.decisions[-1] if standing.decisions else None
    gaps = f" It has {counted(len(standing.gaps), 'gap')}." * bool(standing.gaps)
    return Need(
        kind=Kind.ACCEPTANCE,
        about=str(run.pk),
        audience=_owner_audience(owner, run.order),
        text=f"Accept or reject {run}" if owner else f"Name an acceptance owner to decide {run}",
        detail=f"{run.version.application}. No required check is open.{gaps}",
        link=reverse("run-accept", args=[run.pk])
        if owner
        else reverse("order-acceptance-owner", args=[run.order.code]),
        since=last.created_at if last else run.job.ended_at,
        caused_by=last.decided_by_id if last else None,
    )
