"""How far an order has come, from its first manifest to its final retrieval. Its weakest environment counts."""

from collections.abc import Callable

from django.urls import reverse
from django.utils.translation import gettext as _

from acceptance.status.environments import EnvironmentStatus
from common.pages import Milestone
from common.verdicts import Verdict
from orders.models import Order

Reached = tuple[str, str, str]  # a milestone's tone, note and address, in one environment
_NOT_YET: Reached = ("idle", "", "")
_WEAKEST_FIRST = ("bad", "warn", "busy", "idle", "good")


def acceptance_of(statuses: list[EnvironmentStatus]) -> str:
    """What `overview.acceptance_states` gives a list, for an order whose environments have been read."""
    tones = {_accepted(status)[0] for status in statuses if status.version}
    names = {"warn": "stale", "idle": "in_progress", "good": "accepted"}
    return next((name for tone, name in names.items() if tone in tones), "not_started")


def milestones(order: Order, statuses: list[EnvironmentStatus]) -> list[Milestone]:
    used = [status for status in statuses if status.version or status.retrieval.plan] or statuses[:1]
    steps: list[tuple[str, Callable[[EnvironmentStatus], Reached]]] = [
        (_("Manifest"), _written),
        (_("Run"), _run),
        (_("Acceptance"), _accepted),
        (_("Adoption"), _adopted),
        (_("Launch review"), _reviewed),
        (_("Handover"), _handed_over),
        (_("Final retrieval"), _retrieved),
    ]
    every = reverse("order-acceptance", args=[order.code])
    return [_of_all(name, [step(status) for status in used] or [_NOT_YET], every) for name, step in steps]


def _of_all(name: str, each: list[Reached], every: str) -> Milestone:
    tone, note, url = min(each, key=lambda reached: _WEAKEST_FIRST.index(reached[0]))
    if len(each) == 1:
        return Milestone(name, tone, note, url)
    done = sum(reached[0] == "good" for reached in each)
    count = _("%(done)d of %(all)d") % {"done": done, "all": len(each)}
    if tone in ("good", "idle"):
        return Milestone(name, "busy" if done and tone == "idle" else tone, count if done else "", every)
    return Milestone(name, tone, f"{note} ({sum(reached[:2] == (tone, note) for reached in each)})", url)


def _written(status: EnvironmentStatus) -> Reached:
    if version := status.version:
        return "good", _("Version %d") % version.number, version.get_absolute_url()
    return _NOT_YET


def _run(status: EnvironmentStatus) -> Reached:
    """The run that the acceptance rests on, or without one, the latest."""
    if not (standing := status.reference or status.accepted or status.latest):
        return _NOT_YET
    run = standing.run
    page = run.get_absolute_url()
    if run.job.active:
        return "busy", _("Under way"), page
    if standing.rejected:
        return "bad", _("Rejected"), page
    if standing.accepted and run.verdict != Verdict.PASSED:
        return ("warn", _("With gaps"), page) if standing.gaps else ("good", _("Reviewed"), page)
    if run.job.state != "finished":
        return "bad", _("Interrupted"), page
    tones: dict[str, str] = {Verdict.PASSED: "good", Verdict.FAILED: "bad"}
    return tones.get(run.verdict, "warn"), run.verdict.replace("_", " ").capitalize(), page


def _accepted(status: EnvironmentStatus) -> Reached:
    if not (standing := status.reference or status.accepted):
        return _NOT_YET
    page = standing.run.get_absolute_url()
    return ("warn", _("Host changed"), page) if standing.stale else ("good", _("Run %d") % standing.run.number, page)


def _adopted(status: EnvironmentStatus) -> Reached:
    if not status.reference:
        return _NOT_YET
    return "good", _("Version %d") % status.reference.run.version.number, status.environment.get_absolute_url()


def _reviewed(status: EnvironmentStatus) -> Reached:
    if not (launch := status.launch):
        return _NOT_YET
    page = f"{launch.version.get_absolute_url()}#launch"
    if launch.open_questions:
        return "warn", _("Open question"), page
    return ("good", _("Approved"), page) if launch.approval else ("idle", "", page)


def _handed_over(status: EnvironmentStatus) -> Reached:
    if not (launch := status.launch):
        return _NOT_YET
    return "good" if launch.handover else "idle", "", f"{launch.version.get_absolute_url()}#launch"


def _retrieved(status: EnvironmentStatus) -> Reached:
    environment, order = status.environment, status.environment.order
    page = f"{environment.get_absolute_url()}#retrieval"
    reached = {"checked": ("good", _("Checked")), "failed": ("bad", _("Failed")), "running": ("busy", _("Under way"))}
    if status.retrieval.state in reached:
        return *reached[status.retrieval.state], page
    if order.ending or order.provisioning == Order.Provisioning.ENDED:
        return "warn", _("Not checked"), page
    return "idle", _("Planned") if status.retrieval.plan else "", page
