"""What is stored about some runs of one order. Each kind takes one query for all, when it is first asked for."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from uuid import UUID

from django.db.models import Max, Q, QuerySet

from acceptance.models import Check, Decision, Drift, Run, Switch
from acceptance.status.other_runs import EarlierSignOffs, LaterFailures
from acceptance.steps.context import LOOSENED
from accounts.models import User
from accounts.roles import ON_STAFF, WORKING_ROLES
from common.rows import grouped
from orders.access import OWN_ACCEPTANCE, OWN_SWITCH, owners_of
from orders.models import Order


class Owners:
    """Who decides on an order."""

    def __init__(self, order: Order) -> None:
        self.order = order

    @cached_property
    def _named(self) -> dict[str, User]:
        return owners_of(self.order)

    @property
    def acceptance(self) -> User | None:
        return self._named.get(OWN_ACCEPTANCE)

    @property
    def switch(self) -> User | None:
        return self._named.get(OWN_SWITCH)

    @cached_property
    def approvers(self) -> set[User]:
        return set(User.objects.filter(is_approver=True, is_active=True))

    @cached_property
    def members(self) -> set[User]:
        return set(User.objects.filter(self._in_team, is_active=True))

    @property
    def possible(self) -> QuerySet[User]:
        """For a check: the team's working members, and the provider's staff."""
        return User.objects.filter(self._in_team | ON_STAFF, is_active=True).distinct()

    @property
    def _in_team(self) -> Q:
        return Q(memberships__team_id=self.order.team_id, memberships__role__in=WORKING_ROLES)


class RunRows:
    def __init__(self, runs: Sequence[Run], owners: Owners) -> None:
        self._runs, self.owners = runs, owners
        decisions = Decision.objects.filter(run__in=runs).select_related("decided_by", "new_owner")
        self.decisions = grouped(decisions, "run_id")

    @cached_property
    def checks(self) -> dict[UUID, list[Check]]:
        return grouped(Check.objects.filter(job__in=[run.pk for run in self._runs]), "job_id")

    @cached_property
    def inherited(self) -> dict[UUID, list[tuple[str, Decision]]]:
        """The earlier sign-offs that each run inherits, with the key of its check."""
        asked = {run: [check for check in self.checks[run.pk] if check.step == LOOSENED] for run in self._runs}
        earlier = EarlierSignOffs(self._runs, [check for checks in asked.values() for check in checks])
        return {run.pk: list(earlier.of(run, checks)) for run, checks in asked.items()}

    @cached_property
    def people(self) -> dict[str, User]:
        """By address, those who are named for a check and may still own one."""
        decisions = [one for each in self.decisions.values() for one in each]
        decisions += [one for each in self.inherited.values() for _, one in each]
        named = {check.owner.lower() for checks in self.checks.values() for check in checks if check.owner}
        named |= {one.new_owner.email for one in decisions if one.new_owner}
        return {user.email.lower(): user for user in self.owners.possible.filter(email__in=named)} if named else {}

    @cached_property
    def adoptions(self) -> dict[UUID, Switch]:
        adoptions = Switch.objects.filter(run__in=self._runs, kind=Switch.Kind.ADOPTION)
        return {one.run_id: one for one in adoptions.select_related("decided_by")}

    @cached_property
    def drifts(self) -> dict[UUID, list[Drift]]:
        return grouped(Drift.objects.filter(run__in=self._runs, cleared=None).order_by("created_at"), "run_id")

    @cached_property
    def last_delivered_at(self) -> datetime:
        return self.owners.order.deliveries.aggregate(at=Max("created_at"))["at"]

    @cached_property
    def later_failures(self) -> LaterFailures:
        return LaterFailures(self._runs)
