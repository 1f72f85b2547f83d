"""How far an order has come, from its first manifest to its final retrieval. Its weakest environment counts."""

from collections.abc import Callable

from django.urls import reverse
from django.utils.translation import gettext as _

from acceptance.models import ManifestVersion
from acceptance.status.environments import EnvironmentStatus
from acceptance.status.handover import LaunchReview
from acceptance.status.standing import Standing
from common.pages import Milestone
from common.verdicts import Verdict
from orders.models import Order

Reached = tuple[str, str, str]  # a milestone's tone, note and address, in one environment
_NOT_YET: Reached = ("idle", "", "")
_WEAKEST_FIRST = ("bad", "warn", "busy", "idle", "good")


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


def _followed(status: EnvironmentStatus) -> Standing | None:
    """The run that the acceptance rests on, or without one, the latest. Every step is about it, or its version."""
    return status.reference or status.accepted or status.latest


def _version(status: EnvironmentStatus) -> ManifestVersion | None:
    return standing.run.version if (standing := _followed(status)) else status.version


def _written(status: EnvironmentStatus) -> Reached:
    if version := _version(status):
        return "good", _("Version %d") % version.number, version.get_absolute_url()
    return _NOT_YET


def _run(status: EnvironmentStatus) -> Reached:
    if not (standing := _followed(status)):
        return _NOT_YET
    tone, note = _outcome(standing)
    if tone == "good" and (reservation := _reservation(standing)):
        tone, note = "warn", reservation
    return tone, note, standing.run.get_absolute_url()


def _outcome(standing: Standing) -> tuple[str, str]:
    run = standing.run
    if run.job.active:
        return "busy", _("Under way")
    if standing.rejected:
        return "bad", _("Rejected")
    if standing.accepted and run.verdict != Verdict.PASSED:
        return ("warn", _("With gaps")) if standing.gaps else ("good", _("Reviewed"))
    if run.job.state != "finished":
        return "bad", _("Interrupted")
    verdict = standing.reviewed_verdict if run.verdict == Verdict.NEEDS_REVIEW else Verdict(run.verdict)
    if verdict == Verdict.PASSED:
        return "good", verdict.label if run.verdict == verdict else _("Reviewed")
    return "bad" if verdict == Verdict.FAILED else "warn", verdict.label


def _reservation(standing: Standing) -> str:
    if standing.stale and not standing.accepted:  # once it is accepted, that step says so
        return _("Host changed")
    return standing.reservation


def _accepted(status: EnvironmentStatus) -> Reached:
    if not (standing := status.reference or status.accepted):
        return _NOT_YET
    page = standing.run.get_absolute_url()
    if status.stale:
        return "warn", _("Host changed"), page
    return (
        ("warn", _("Adoption declined"), page)
        if standing.declined
        else ("good", _("Run %d") % standing.run.number, page)
    )


def _adopted(status: EnvironmentStatus) -> Reached:
    if not status.reference:
        return _NOT_YET
    return "good", _("Version %d") % status.reference.run.version.number, status.environment.get_absolute_url()


def _launch(status: EnvironmentStatus) -> LaunchReview | None:
    return LaunchReview(version, status.launch_notes) if (version := _version(status)) else None


def _reviewed(status: EnvironmentStatus) -> Reached:
    if not (launch := _launch(status)):
        return _NOT_YET
    page = f"{launch.version.get_absolute_url()}#launch"
    if launch.open_questions:
        return "warn", _("Open question"), page
    return ("good", _("Approved"), page) if launch.approval else ("idle", "", page)


def _handed_over(status: EnvironmentStatus) -> Reached:
    if not (launch := _launch(status)):
        return _NOT_YET
    return "good" if launch.handover else "idle", "", f"{launch.version.get_absolute_url()}#launch"


def _retrieved(status: EnvironmentStatus) -> Reached:
    final, order = status.retrieval, status.environment.order
    page = f"{status.environment.get_absolute_url()}#retrieval"
    if final.done:
        return ("warn", _("First server only"), page) if final.of_one_server else ("good", _("Checked"), page)
    reached = {"checked": ("warn", _("Unproven")), "failed": ("bad", _("Failed")), "running": ("busy", _("Under way"))}
    if final.state in reached:
        return *reached[final.state], page
    if order.ending or order.provisioning == Order.Provisioning.ENDED:
        return "warn", _("Not checked"), page
    return "idle", _("Planned") if final.plan else "", page
