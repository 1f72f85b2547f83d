"""What is open on a run, an environment or an order's acceptance. A newer run supersedes an older one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _

from acceptance.access import environments_of
from acceptance.models import Environment, ManifestVersion, Retrieval, Run
from acceptance.status.decider import barred_from_adopting, barred_from_signing
from acceptance.status.environments import EnvironmentStatus, statuses_of
from acceptance.status.run_rows import Owners
from acceptance.status.standing import CheckStanding, Standing
from acceptance.steps.context import LOOSENED
from accounts.models import User
from common.errors import Refused
from common.text import counted
from common.verdicts import Verdict
from orders.models import Order
from orders.whose_turn import APPROVERS, STAFF, Party, Turn, admins, person, team_members
from remote.models import Job


def switch_party(owners: Owners) -> Party:
    return person(owners.switch) if owners.switch else APPROVERS


def question_turns(order: Order) -> Iterator[Turn]:
    for question in order.related("questions").filter(answer=None):
        compared = f"Expected {question.expected}; observed {question.observed}. " * bool(question.expected)
        yield Turn(
            kind="question",
            about=str(question.pk),
            who=STAFF,
            text=f"Answer the question on “{question.subject}”",
            detail=compared + question.text,
            link=question.get_absolute_url(),
            button=_("Answer"),
            since=question.created_at,
            caused_by=question.asked_by_id,
        )


def order_turns(order: Order) -> Iterator[Turn]:
    yield from question_turns(order)
    over = order.provisioning in (Order.Provisioning.ENDED, Order.Provisioning.CANCELLED)
    for status in statuses_of(environments_of(order)):
        for turn in environment_turns(status):
            yield replace(turn, about="") if over else turn  # it can still be decided, but nobody waits for that


def environment_turns(status: EnvironmentStatus) -> Iterator[Turn]:
    return (replace(turn, where=status.environment.name) for turn in _towards_a_reference(status))


def _towards_a_reference(status: EnvironmentStatus) -> Iterator[Turn]:
    environment, version, newest = status.environment, status.version, status.latest
    if version is None:
        detail = _("It says what to run and what counts as a good result, before anything runs.")
        yield from _write(environment, None, text=_("Write a manifest"), detail=detail)
        return
    yield from _rollback(status)
    corrected = newest is None or version.created_at > newest.run.created_at
    if newest:
        turns = [
            _beside(status.reference, newest.run, turn) if turn.kind == "missing" and turn.states else turn
            for turn in _undecided(newest, corrected=corrected)
        ]
        if accepted := status.accepted:
            turns += list(_adoption(accepted)) or _stale(status.reference or accepted, newest)
        yield from turns or ([] if corrected else _afterwards(newest, status.reference))
    if corrected:
        yield from _run(version, text=_("Run version %d") % version.number)
    yield from _launch_questions(status)
    yield from _destination(status)


def run_turns(standing: Standing) -> list[Turn]:
    turns = [*_undecided(standing), *_adoption(standing)]
    if standing.adoption and standing.run.environment.reference_run == standing.run:
        turns += _stale(standing, standing)
    environment = standing.run.environment
    reference = None if turns else environment.reference_run
    afterwards = [] if turns else list(_afterwards(standing, Standing(reference) if reference else None))
    if afterwards and not has_newer_version(standing.run):
        turns = afterwards
    return [replace(turn, where=environment.name) for turn in turns]


def has_newer_version(run: Run) -> bool:
    return run.environment.versions.filter(created_at__gt=run.created_at).exists()


def handover_turns(status: EnvironmentStatus) -> Iterator[Turn]:
    """A suggestion, for the order's page: what is left to do with a reference."""
    environment, launch = status.environment, status.launch
    if not (launch and status.reference) or status.reference.stale or launch.handover or launch.open_questions:
        return
    order, version = environment.order, launch.version
    turn = partial(Turn, kind="launch", where=environment.name, link=f"{version.get_absolute_url()}#launch")
    if not launch.approval and not version.manifest.launch:
        yield turn(
            who=team_members(order),
            text=_("Version %d has no launch procedure") % version.number,
            states=True,
            can_wait=True,
            detail=_("To hand the work over to a colleague, say how to start it under `launch` in the next version."),
            shortcut=_editor(environment, version),
            button=_("Write one"),
        )
    elif not launch.approval:
        yield turn(
            who=team_members(order),
            text=_("Have the launch procedure of version %d reviewed") % version.number,
            detail=_("A colleague who did not write it checks that they could start the work from it."),
            advice=_("It is in nobody’s inbox, so agree on who does it."),
            button=_("See the procedure"),
        )
    elif owner := status.owners.acceptance:
        yield turn(
            who=person(owner),
            text=_("Hand over version %d") % version.number,
            detail=_("The handover records who operates it from here on."),
            shortcut=reverse("launch-hand-over", args=[version.pk]),
            button=_("Hand over"),
        )


def retrieval_turns(status: EnvironmentStatus) -> Iterator[Turn]:
    """A suggestion, for the order's page. Near the end the inbox has reminders of it."""
    environment, final = status.environment, status.retrieval
    if environment.order.time_left and not final.done:
        failed = final.state == "failed"
        yield Turn(
            kind="retrieval",
            who=team_members(environment.order),
            where=environment.name,
            text=_("The final retrieval failed")
            if failed
            else _("Get the results off the host before the rental ends"),
            states=failed,
            detail=_("The results are not safe until a copy is verified on another machine.")
            if failed
            else final.detail,
            link=f"{environment.get_absolute_url()}#retrieval",
            button=_("Retrieve"),
        )


def _for_team(order: Order, **fields: Any) -> Iterator[Turn]:
    """Work towards another run, which an ended rental cannot have."""
    if order.time_left or not order.starts_at:
        yield Turn(who=team_members(order), **fields)


def _run(version: ManifestVersion, **fields: Any) -> Iterator[Turn]:
    order, page = version.environment.order, version.get_absolute_url()
    blocked = "" if order.starts_at else _("It can start once the host is delivered.")
    usual = {"kind": "run", "link": page, "shortcut": page, "button": _("Go to the version"), "blocked": blocked}
    return _for_team(order, **usual | fields)


def _editor(environment: Environment, after: ManifestVersion | None) -> str:
    page = reverse("manifest-new", args=[environment.order.code, environment.name])
    return f"{page}?from={after.number}" if after else page


def _write(environment: Environment, after: ManifestVersion | None, **fields: Any) -> Iterator[Turn]:
    page = _editor(environment, after)
    button = _("Write the next version") if after else _("Write a manifest")
    usual = {"kind": "manifest", "link": page, "shortcut": page, "button": button}
    return _for_team(environment.order, **usual | fields)


def _beside(reference: Standing | None, candidate: Run, turn: Turn) -> Turn:
    """Mending a candidate can wait while another version is in use, and nothing speaks against that one."""
    if reference is None or reference.run.version_id == candidate.version_id or reference.in_doubt:
        return turn
    stands = _("Version %d is still the reference.") % reference.run.version.number
    if not turn.about:
        stands += " " + _("Nothing more is needed, unless you want to try again.")
    return replace(turn, can_wait=True, advice=f"{turn.advice} {stands}".strip())


def _afterwards(standing: Standing, reference: Standing | None) -> Iterator[Turn]:
    return (_beside(reference, standing.run, turn) for turn in _another_try(standing))


def _another_try(standing: Standing) -> Iterator[Turn]:
    run = standing.run
    if decision := standing.declined or standing.rejected:
        text = _("Run %d was declined") if standing.declined else _("Run %d was rejected")
        yield from _write(run.environment, run.version, text=text % run.number, states=True, detail=decision.reason)
    elif standing.accepted and not standing.adoption and (refusal := standing.why_unadoptable()):
        text = _("Run %d can no longer be adopted") % run.number
        yield from _run(run.version, text=text, states=True, detail=refusal.message)


def _undecided(standing: Standing, *, corrected: bool = False) -> Iterator[Turn]:
    """`corrected`: a newer version answers what only a change can."""
    run = standing.run
    if run.job.active or standing.acceptance != "undecided":
        return
    if refusal := standing.why_undecidable():  # nothing that anyone signs can save it
        if not corrected:
            yield from _beyond_saving(standing, refusal)
        return
    faults: dict[User | None, list[CheckStanding]] = defaultdict(list)
    for one in standing.open_checks:
        if not (one.gap_signatures or one.awaits_review or corrected):
            faults[one.owner].append(one)
    for owner, checks in faults.items():
        yield from _held_back(standing, owner, checks)
    yield from (_review(run, one) for one in standing.open_checks if one.awaits_review and not one.gap_signatures)
    yield from (_gap(standing, one) for one in standing.open_checks if one.gap_signatures)
    if not standing.open_checks:
        yield _acceptance(standing)


def _beyond_saving(standing: Standing, refusal: Refused) -> Iterator[Turn]:
    run, owner = standing.run, standing.acceptance_owner
    if refusal.code == "workload_did_not_run" and standing.open_checks:
        return _held_back(standing, owner, standing.open_checks)
    cut_short = run.job.state == Job.State.INTERRUPTED
    text = f"Start {run} again: it did not reach its end" if cut_short else refusal.message
    return _run(run.version, **_missing(standing, owner), text=text, states=not cut_short, detail=run.job.reason)


def _owner_or_admins(owner: User | None, order: Order) -> Party:
    """What nobody owns goes to those who can name an owner."""
    return person(owner) if owner else admins(order)


def _missing(standing: Standing, owner: User | None) -> dict[str, Any]:
    run, asked = standing.run, _owner_or_admins(owner, standing.run.order)
    about, page = "" if standing.stale else f"{run.pk}:{asked.audience}", run.get_absolute_url()
    return {"kind": "missing", "about": about, "asked": asked, "link": page, "since": run.job.ended_at}


def _held_back(standing: Standing, owner: User | None, checks: list[CheckStanding]) -> Iterator[Turn]:
    run, first = standing.run, min(checks, key=lambda one: one.check.verdict != Verdict.FAILED)
    others = f" and {counted(len(checks) - 1, 'other check')}" * (len(checks) > 1)
    ending = "was refused" if first.check.step == LOOSENED and first.review and not others else "did not pass"
    ask = {"shortcut": reverse("check-ask", args=[run.pk, first.check.key]), "button": _("Ask the provider")}
    return _write(
        run.environment,
        run.version,
        **_missing(standing, owner) | (ask if first.check.step == "scope" else {}),
        text=f"“{first.check.name}”{others} {ending}, so {run} is not ready to accept",
        states=True,
        detail=first.review.reason if first.review else first.check.reason,
        advice=next((step.decision for step in standing.steps if step.name == first.check.step), ""),
        caused_by=first.review.decided_by_id if first.review else None,
    )


def _review(run: Run, one: CheckStanding) -> Turn:
    loosened, absent = one.check.step == LOOSENED, one.check.key.startswith("inventory-missing-")
    turn = Turn(
        kind="loosened" if loosened else "missing" if absent else "review",
        about=f"{run.pk}:{one.check.key}",
        who=_owner_or_admins(one.owner, run.order),
        text=f"{'Sign off or refuse' if loosened else 'Review'} “{one.check.name}” in {run}",
        detail=one.check.reason if one.owner else f"It is for {one.owner_name}.",
        link=reverse("check-review", args=[run.pk, one.check.key]),
        button=_("Review"),
        since=run.job.ended_at,
    )
    naming = reverse("check-reassign", args=[run.pk, one.check.key])
    return turn if one.owner else _to_name(turn, run.order, f"Name who decides “{one.check.name}” in {run}", naming)


def _to_name(turn: Turn, order: Order, text: str, link: str) -> Turn:
    """Nobody can take this turn until an admin names someone."""
    return replace(turn, who=admins(order), barred=None, text=text, link=link, button=_("Name someone"))


def _gap(standing: Standing, one: CheckStanding) -> Turn:
    run, order, signature = standing.run, standing.run.order, one.gap_signatures[-1]
    check, what = [run.pk, one.check.key], f"for the gap in “{one.check.name}” of {run}"
    turn = Turn(
        kind="gap",
        about=f"{run.pk}:{one.check.key}",
        who=_owner_or_admins(one.owner, order) if one.gap_lacks_owner else switch_party(standing.owners),
        barred=barred_from_signing(standing, one),
        text=f"Sign {what}",
        detail=f"It affects the service. {signature.decided_by} signed: {signature.reason}",
        link=reverse("check-gap", args=check),
        button=_("Decide"),
        since=signature.created_at,
        caused_by=signature.decided_by_id,
    )
    if one.gap_lacks_owner and one.owner in (None, turn.barred):
        return _to_name(turn, order, f"Name who signs {what}", reverse("check-reassign", args=check))
    return _unless_all_barred(turn, standing.owners, f"sign {what}")


def _unless_all_barred(turn: Turn, owners: Owners, task: str) -> Turn:
    """The two-person rule can leave no switch owner who may act."""
    if turn.barred is None:
        return turn
    if owners.approvers - {turn.barred} if turn.who == APPROVERS else turn.who != person(turn.barred):
        return turn
    turn = replace(turn, detail=f"The two-person rule keeps {turn.barred} from it. {turn.detail}")
    naming = reverse("order-switch-owner", args=[owners.order.code])
    return _to_name(turn, owners.order, f"Name another switch owner to {task}", naming)


def _acceptance(standing: Standing) -> Turn:
    run, owner = standing.run, standing.acceptance_owner
    last = standing.decisions[-1] if standing.decisions else None
    turn = Turn(
        kind="acceptance",
        about=str(run.pk),
        who=_owner_or_admins(owner, run.order),
        text=f"Accept or reject {run}",
        detail=f"{run.version.application}. No required check is open.{_gaps(standing)}",
        link=reverse("run-accept", args=[run.pk]),
        button=_("Accept"),
        since=last.created_at if last else run.job.ended_at,
        caused_by=last.decided_by_id if last else None,
    )
    naming = reverse("order-acceptance-owner", args=[run.order.code])
    return turn if owner else _to_name(turn, run.order, f"Name an acceptance owner to decide {run}", naming)


def _gaps(standing: Standing) -> str:
    return f" It has {counted(len(standing.gaps), 'gap')}." * bool(standing.gaps)


def _adoption(standing: Standing) -> Iterator[Turn]:
    run, accepted = standing.run, standing.accepted
    if accepted and not standing.why_unadoptable():
        waiver = " The rollback check did not pass, so adopting needs a waiver." * standing.needs_waiver
        turn = Turn(
            kind="adoption",
            about=str(run.pk),
            who=switch_party(standing.owners),
            barred=barred_from_adopting(standing),
            text=f"Adopt or decline {run.version}",
            detail=f"{run.version.application}, accepted by {accepted.decided_by}.{_gaps(standing)}{waiver}",
            link=reverse("run-adopt", args=[run.pk]),
            button=_("Adopt"),
            since=accepted.created_at,
            caused_by=accepted.decided_by_id,
        )
        yield _unless_all_barred(turn, standing.owners, f"adopt {run.version}")


def _stale(standing: Standing, newest: Standing) -> Iterator[Turn]:
    """Of the reference, or without one, of the last run that was accepted."""
    run = standing.run
    if standing.declined or not standing.stale:
        return
    since = min(
        filter(None, [standing.drift.created_at if standing.drift else None, run.delivery.ended_at]),
        default=run.created_at,
    )
    if newest.acceptance == "undecided" and not newest.stale and (newest.run.job.ended_at or since) >= since:
        return  # the run that replaces it is under way, or has turns of its own
    yield from _run(
        run.version,
        kind="stale",
        about=str(run.pk),
        asked=_owner_or_admins(standing.acceptance_owner, run.order),
        text=f"Run {run.version} again: its acceptance is stale"
        if standing.remedy.way == "run"
        else f"Look into {run.version}: its host has changed",
        detail=standing.stale,
        since=since,
    )


def _rollback(status: EnvironmentStatus) -> Iterator[Turn]:
    if (request := status.rollback_request) and status.reference:
        yield Turn(
            kind="rollback",
            about=str(request.pk),
            who=switch_party(status.owners),
            text=f"Roll back or keep {status.reference.run.version}",
            detail=f"{request.requested_by} asks: {request.reason}",
            link=request.get_absolute_url(),
            button=_("Decide"),
            since=request.created_at,
            caused_by=request.requested_by_id,
        )


def _launch_questions(status: EnvironmentStatus) -> Iterator[Turn]:
    for question in status.launch_questions:
        author, order = question.version.written_by, status.environment.order
        yield Turn(
            kind="launch",
            about=str(question.pk),
            who=team_members(order),
            asked=person(author) if author != question.written_by and author in status.owners.members else None,
            text=f"Answer a question on the launch procedure of {question.version}",
            detail=f"{question.written_by} asks: {question.text}",
            link=reverse("launch-answer", args=[question.pk]),
            button=_("Answer"),
            since=question.created_at,
            caused_by=question.written_by_id,
        )


def _destination(status: EnvironmentStatus) -> Iterator[Turn]:
    work = status.retrieval.latest
    if work and work.method == Retrieval.Method.EXPORT and work.awaits_receipt and (owner := status.owners.acceptance):
        yield Turn(
            kind="retrieval",
            about=str(work.pk),
            who=person(owner),
            text=f"Say where the {work} went",
            detail=_("It was read back whole, but the host cannot show that the copy is on another machine."),
            link=work.get_absolute_url(),
            shortcut=reverse("retrieval-confirm", args=[work.pk]),
            button=_("Say where"),
            since=work.job.ended_at,
        )
