"""Who may decide what on a run. The actions raise these refusals, and a page offers only what has none."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from acceptance.status.standing import CheckStanding, Standing
from acceptance.steps.context import LOOSENED
from accounts.models import User
from accounts.roles import require_admin
from common.errors import Forbidden, Problem, Refused
from common.verdicts import Verdict
from orders.access import require_acceptance_owner, require_switch_owner


def barred_from_adopting(standing: Standing) -> User | None:
    return standing.accepted.decided_by if standing.accepted and standing.run.order.team.two_person_rule else None


def barred_from_signing(standing: Standing, one: CheckStanding) -> User | None:
    """A gap that is still open has at most one signature."""
    signatures = one.gap_signatures
    return signatures[0].decided_by if signatures and standing.run.order.team.two_person_rule else None


def refuse(refusal: Problem | None) -> None:
    if refusal:
        raise refusal


class Decider:
    """One person before one reading of a run."""

    def __init__(self, user: User, standing: Standing) -> None:
        self._user, self._standing, self._order = user, standing, standing.run.order

    def _lacks(self, require: Callable[[User, Any], None], of: object) -> Problem | None:
        try:
            require(self._user, of)
        except Forbidden as refusal:
            return refusal
        return None

    @cached_property
    def _not_switch_owner(self) -> Problem | None:
        return self._lacks(require_switch_owner, self._order)

    @cached_property
    def _not_admin(self) -> Problem | None:
        return self._lacks(require_admin, self._order.team_id)

    @cached_property
    def _undecidable(self) -> Problem | None:
        return self._standing.why_undecidable()

    def why_not_accept(self) -> Problem | None:
        return self._lacks(require_acceptance_owner, self._order) or self._standing.why_unacceptable()

    def why_not_accept_baseline(self) -> Problem | None:
        if not self._standing.can_be_baseline:
            return self.why_not_accept()
        reviews = map(self.why_not_review, self._standing.open_checks)
        return self._lacks(require_acceptance_owner, self._order) or next(filter(None, reviews), None)

    def why_not_reject(self) -> Problem | None:
        if refusal := self._lacks(require_acceptance_owner, self._order):
            return refusal
        if self._standing.run.job.active:
            return Refused("run_not_finished", "This run has not ended. Wait for it, or cancel it.")
        if self._standing.acceptance != "undecided":
            return Refused("already_decided", f"This run has already been {self._standing.acceptance}.")
        return None

    def why_not_adopt(self) -> Problem | None:
        refusal = self._not_switch_owner or self._standing.why_unadoptable()
        if not refusal and self._user == barred_from_adopting(self._standing):
            message = "You accepted this run, and this team requires another person to adopt it."
            return Refused("two_person_rule", message)
        return refusal

    def why_not_decline(self) -> Problem | None:
        """A run that can no longer be adopted can still be declined."""
        standing = self._standing
        waits = standing.accepted and not (standing.adoption or standing.declined)
        return self._not_switch_owner or (None if waits else standing.why_unadoptable())

    def why_settled(self, one: CheckStanding) -> Problem | None:
        if self._undecidable:
            return self._undecidable
        if one not in self._standing.decidable:
            return Refused("rollback_check", "The rollback check is not decided here. The switch owner can waive it.")
        if one.resolution in ("passed", "not_required"):
            message = f"“{one.check.name}” holds nothing back, so there is nothing to decide."
            return Refused("nothing_to_decide", message)
        return None

    def why_not_reassign(self, one: CheckStanding) -> Problem | None:
        return self._not_admin or self.why_settled(one)

    def why_not_review(self, one: CheckStanding) -> Problem | None:
        refusal = self.why_settled(one) if self._user == one.owner else _not_owner(one)
        if not refusal and one.check.verdict != Verdict.NEEDS_REVIEW:
            state = Verdict(one.check.verdict).label.lower()
            return Refused("not_reviewable", f"“{one.check.name}” is {state}, and a review cannot change that.")
        return refusal

    def signs_as(self, one: CheckStanding) -> tuple[bool, bool]:
        """Whether their signature for a gap would count as the check owner's, and as the switch owner's."""
        as_owner = self._user == one.owner and one.gap_lacks_owner
        as_switch_owner = one.gap_lacks_switch_owner and not self._not_switch_owner
        return as_owner, as_switch_owner and not (as_owner and self._order.team.two_person_rule)

    def why_not_sign_gap(self, one: CheckStanding) -> Problem | None:
        if self._user != one.owner and (not one.check.affects_service or self._not_switch_owner):
            return _not_owner(one)
        if refusal := self.why_settled(one):
            return refusal
        if one.check.step == LOOSENED:
            return Refused("needs_sign_off", "A loosened criterion is no gap. Its owner signs it off with a review.")
        if one.resolution != "open" or not any(self.signs_as(one)):
            return Refused("already_signed", f"“{one.check.name}” needs no further signature from you.")
        if self._user == barred_from_signing(self._standing, one):
            return Refused("two_person_rule", "This team requires a second person to sign this gap.")
        return None


def _not_owner(one: CheckStanding) -> Forbidden:
    return Forbidden("not_check_owner", f"“{one.check.name}” is for {one.owner_name} to decide.")
