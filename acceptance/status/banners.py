"""The one banner of a run or an environment: a turn, or else how things stand."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from django.utils.translation import gettext as _

from acceptance.models import Environment, Run
from acceptance.status.environments import EnvironmentStatus
from acceptance.status.standing import Standing
from acceptance.turns import environment_turns, handover_turns, has_newer_version, retrieval_turns, run_turns
from accounts.models import User
from common.pages import NextAction
from common.text import counted
from orders.whose_turn import Reader, Turn


def run_banner(user: User, standing: Standing) -> NextAction:
    return Reader(user).first(run_turns(standing)) or _state(standing.run)


def banner_of(user: User, turns: Iterable[Turn], environments: list[Environment]) -> NextAction:
    """The reader's own turn, else a run under way, else anyone's turn, else the reference."""
    turn = Reader(user).first(turns)
    active = _first_active(environments)
    if turn and (turn.mine or not active):
        return turn
    run = active or next((one.reference_run for one in environments if one.reference_run), None)
    return replace(_state(run), url=run.get_absolute_url()) if run else _ended()


def environment_banners(reader: Reader, statuses: list[EnvironmentStatus]) -> Iterator[NextAction]:
    """For an order's page: a run under way, every turn towards a reference, then what is left to do with each."""
    if active := _first_active([status.environment for status in statuses if status.busy]):
        yield replace(_state(active), url=active.get_absolute_url())
    towards: list[Turn] = []
    left: list[Turn] = []
    for status in statuses:
        turns = [turn for turn in environment_turns(status) if not (status.busy and turn.kind == "run")]
        towards += turns
        left += _left_to_do(status, turns)
    yield from map(reader.banner, towards + left)


def _left_to_do(status: EnvironmentStatus, turns: list[Turn]) -> list[Turn]:
    """A retrieval is suggested once it has been planned, or when nothing else is due."""
    order = status.environment.order
    if not order.time_left:
        return []
    handover = list(handover_turns(status))
    if order.ending or any(turn.kind == "retrieval" for turn in turns):  # it is listed already
        return handover
    due = status.busy or any(not turn.can_wait for turn in turns + handover)
    return [*retrieval_turns(status), *handover] if status.retrieval.plan or not due else handover


def ending_banners(reader: Reader, statuses: list[EnvironmentStatus]) -> list[NextAction]:
    """Results that are lost unless someone retrieves them soon."""
    used = [status for status in statuses if status.latest or status.retrieval.plan] or statuses[:1]
    return [reader.banner(turn) for status in used for turn in retrieval_turns(status)]


def _first_active(environments: list[Environment]) -> Run | None:
    unended = Run.objects.filter(environment__in=environments, job__ended_at=None)
    return unended.select_related("job", "environment").order_by("created_at").first()


def _state(run: Run) -> NextAction:
    return replace(_how_it_stands(run), where=run.environment.name)


def _how_it_stands(run: Run) -> NextAction:
    job = run.job
    if job.active and job.cancel_requested_at:
        return NextAction(text=_("Cancelling: waiting for the host to confirm."), detail=job.trouble)
    if ahead := job.ahead:
        at_work = Run.objects.filter(pk=ahead[0].pk, environment__order=run.environment.order_id).first()
        detail = _("The host is on %s.") % (at_work or _("other work"))
        text = f"Run {run.number} is queued behind {counted(len(ahead), 'job')}."
        return NextAction(text=text, detail=f"{detail} {ahead[0].trouble or _('This one starts by itself.')}")
    if job.active:
        text = _("Run %d is under way.") if job.started_at else _("Run %d is waiting for its host.")
        return NextAction(text=text % run.number, detail=job.trouble or _("Results appear as each step ends."))
    if (current := run.environment.current_switch) and current.run_id == run.pk:
        detail = _("Adopted for %s.") % ", ".join(current.tasks)
        return NextAction(text=_("Version %d is the reference.") % run.version.number, detail=detail)
    if run.switches.exists():
        return NextAction(text=_("Version %d was adopted, and is no longer the reference.") % run.version.number)
    if run.order.time_left and has_newer_version(run):
        text, page = _("Nothing waits on this run: there is a newer version."), run.environment.get_absolute_url()
        return NextAction(text=text, url=page)
    return _ended()


def _ended() -> NextAction:
    """While the rental runs, the newest work is under way, is adopted, or leaves a turn."""
    return NextAction(text=_("The rental has ended."), detail=_("Its runs, decisions and records stay here."))
