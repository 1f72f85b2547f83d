"""What a turn is, and whose. Each app lists its own in `turns`; banners, the inbox, e-mail and the API show them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, TypedDict
from uuid import UUID

from accounts.models import HistoryEntry, Membership, User
from accounts.roles import WORKING_ROLES, works_in
from common.pages import NextAction
from orders.models import Order


class Party(NamedTuple):
    audience: str  # stored with inbox items; who belongs to it is asked at each reading
    name: str


STAFF = Party("staff", "the provider’s staff")
BILLING = Party("role:billing", "the provider’s billing staff")
OPERATIONS = Party("role:operations", "the provider’s operations staff")
APPROVERS = Party("role:approver", "the provider’s approvers")


def team_members(order: Order) -> Party:
    """Its members and admins."""
    return Party(f"team:{order.team_id}", order.team.name)


def admins(order: Order) -> Party:
    return Party(f"admins:{order.team_id}", "a team admin")


def person(user: User) -> Party:
    return Party(f"person:{user.pk}", str(user))


def person_in_team(user: User, order: Order) -> Party | None:
    return person(user) if user.is_active and works_in(user, order.team_id) else None


def audiences_of(user: User) -> set[str]:
    roles = user.memberships.filter(role__in=WORKING_ROLES).values_list("team_id", "role")
    return {
        person(user).audience,
        *(f"team:{team_id}" for team_id, _ in roles),
        *(f"admins:{team_id}" for team_id, role in roles if role == Membership.Role.ADMIN),
        *(name for role in user.staff_roles for name in (STAFF.audience, f"role:{role}")),
    }


@dataclass(frozen=True, kw_only=True)
class Turn:
    kind: str
    about: str = ""  # with the kind, the key of its inbox item; empty for a suggestion, which has none
    who: Party  # may do it
    asked: Party | None = None  # whose inbox it goes to, if not to all of `who`
    barred: User | None = None  # by the two-person rule
    blocked: str = ""  # why nobody can do it yet
    text: str  # a request, as "Pay 5 USD"
    states: bool = False  # the text is a statement instead, as "Run 2 was rejected"
    where: str = ""  # the name of its environment
    detail: str = ""
    commands: tuple[str, ...] = ()  # for the inbox and e-mail, after the detail
    advice: str = ""  # for a banner, after the detail
    link: str  # the page that it is about
    shortcut: str = ""  # where a banner's button leads, if not to that page
    button: str = ""
    posts: bool = False  # the shortcut acts at once
    order: Order | None = None  # given where the turn is not one of an order's own
    since: datetime | None = None  # None for when it was first seen
    caused_by: UUID | None = None  # who needs no e-mail about it
    due_at: datetime | None = None
    reminder: int = 0
    can_wait: bool = False  # listed after the others of its kind, and on its order's page after all

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.about}"

    @property
    def optional(self) -> bool:
        """A suggestion that can wait is nobody's duty."""
        return self.can_wait and not self.about

    @property
    def audience(self) -> str:
        return (self.asked or self.who).audience


# By kind: how a rule changes a turn on its subject. `provisioning` fills it, since orders cannot import that.
AMENDMENTS: dict[str, Callable[[Turn, Any], Turn]] = {}


def amended(turn: Turn, subject: object) -> Turn:
    return AMENDMENTS[turn.kind](turn, subject) if turn.kind in AMENDMENTS else turn


class Reader:
    """A person who is shown turns."""

    def __init__(self, user: User) -> None:
        self._user, self._audiences = user, audiences_of(user)

    def may(self, turn: Turn) -> bool:
        return turn.who.audience in self._audiences and turn.barred != self._user and not turn.blocked

    def works_on(self, order: Order) -> bool:
        return team_members(order).audience in self._audiences

    def banner(self, turn: Turn) -> NextAction:
        """A request is put only to someone who may act on it. Others read whom it waits for."""
        mine, text, owner = self.may(turn), turn.text, "" if turn.blocked else turn.who.name
        if owner and not (mine or turn.states):
            text, owner = f"Waiting for {owner} to {text[:1].lower()}{text[1:]}", ""
        return NextAction(
            text=text,
            where=turn.where,
            detail=" · ".join(part.removesuffix(".") for part in (turn.detail, turn.advice, turn.blocked) if part),
            owner="" if turn.optional else owner,
            mine=mine and not turn.optional,
            url=(turn.shortcut or turn.link) if mine else "",
            button=turn.button,
            posts=turn.posts,
            can_wait=turn.can_wait,
            optional=turn.optional,
        )

    def first(self, turns: Iterable[Turn]) -> NextAction | None:
        """What the reader is asked for, else what they may do, else the first. What is optional comes last."""
        ranked = sorted(turns, key=lambda one: (one.optional, not self.may(one), one.audience not in self._audiences))
        return self.banner(ranked[0]) if ranked else None


class Origin(TypedDict):
    since: datetime | None
    caused_by: UUID | None


def origin(subject: UUID, *actions: str) -> Origin:
    """When one of these last happened to the subject, and who did it."""
    entry = HistoryEntry.objects.filter(subject=subject, action__in=actions).first()
    return Origin(since=entry.created_at if entry else None, caused_by=entry.actor_id if entry else None)
