"""Where a run stands: which checks still hold it back, who owns them, and what has been decided."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from acceptance.models import Check, Decision, Drift, Run, Switch
from acceptance.status.other_runs import LaterFailure
from acceptance.status.remedy import RUN_AGAIN, Remedy, remedy_for
from acceptance.status.run_rows import Owners, RunRows
from acceptance.steps.context import FIRST_BASELINE, LOOSENED, ROLLBACK_CHECK, WORKLOAD_FINISHED, on_any_host
from acceptance.steps.plan import counted_steps, kind_of
from accounts.models import User
from common.errors import Refused
from common.text import counted, listed
from common.verdicts import Verdict, worst
from remote.models import Job


@dataclass(frozen=True)
class CheckStanding:
    check: Check
    owner: User | None  # None when the named owner is not in the team
    decisions: list[Decision]

    @property
    def owner_name(self) -> str:
        if self.owner:
            return str(self.owner)
        return f"{self.check.owner} (not in the team)" if self.check.owner else "an acceptance owner, yet to be named"

    @property
    def review(self) -> Decision | None:
        return next((one for one in reversed(self.decisions) if one.kind == Decision.Kind.REVIEW), None)

    @property
    def outcome(self) -> Verdict:
        return Verdict((self.review or self.check).verdict)

    @property
    def failed(self) -> bool:
        return self.outcome == Verdict.FAILED

    @property
    def gap_signatures(self) -> list[Decision]:
        """A review or a new owner reopens the question, so only signatures since then count."""
        return list(takewhile(lambda one: one.kind == Decision.Kind.GAP, reversed(self.decisions)))[::-1]

    @property
    def gap_lacks_owner(self) -> bool:
        return not any(one.as_check_owner for one in self.gap_signatures)

    @property
    def gap_lacks_switch_owner(self) -> bool:
        return self.check.affects_service and not any(one.as_switch_owner for one in self.gap_signatures)

    @property
    def resolution(self) -> str:
        """`passed`, `reviewed`, `gap`, `not_required`, or `open` while it holds acceptance back."""
        if not self.check.required:
            return "not_required"
        if self.check.verdict == Verdict.PASSED:
            return "passed"
        if self.review and self.review.verdict == Verdict.PASSED:
            return "reviewed"
        return "open" if self.gap_lacks_owner or self.gap_lacks_switch_owner else "gap"

    @property
    def awaits_review(self) -> bool:
        return self.resolution == "open" and self.check.verdict == Verdict.NEEDS_REVIEW and not self.review

    @property
    def awaits_first_baseline(self) -> bool:
        return self.awaits_review and (self.check.step, self.check.reason) == ("result", FIRST_BASELINE)


@dataclass(frozen=True)
class StepStanding:
    name: str
    checks: list[CheckStanding]
    ended: bool
    running: bool

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()

    @property
    def verdict(self) -> Verdict | None:
        return worst(one.check.verdict for one in self.checks if one.check.required) if self.ended else None

    @property
    def purpose(self) -> str:
        return kind_of(self.name).purpose

    @property
    def decision(self) -> str:
        """What to do about its failure, in the pages' words."""
        return self.released_decision and (kind_of(self.name).advice or self.released_decision)

    @property
    def released_decision(self) -> str:
        return kind_of(self.name).decision if self.verdict == Verdict.FAILED else ""

    @property
    def gist(self) -> str:
        required = [one.review or one.check for one in self.checks if one.check.required]
        if not required:
            return "Nothing was required"
        passed = sum(check.verdict == Verdict.PASSED for check in required)
        others = sum(not one.check.required and one.check.verdict != Verdict.PASSED for one in self.checks)
        return f"{passed} of {counted(len(required), 'check')} passed" + f" · {others} not required" * bool(others)

    @property
    def judged(self) -> bool:
        return any(one.check.required for one in self.checks)


class Standing:
    """One reading of a run's state. Make a new one after a change."""

    def __init__(self, run: Run, rows: RunRows | None = None) -> None:
        """`rows` are shared with other runs that are read at the same time."""
        self.run, self._rows = run, rows or RunRows([run], Owners(run.order))
        self.decisions, self.owners = self._rows.decisions[run.pk], self._rows.owners

    @property
    def acceptance_owner(self) -> User | None:
        return self.owners.acceptance

    @cached_property
    def checks(self) -> list[CheckStanding]:
        checks, people = self._rows.checks[self.run.pk], self._rows.people
        decided = [(one.check_key, one) for one in self.decisions]
        for key, one in self._rows.inherited[self.run.pk]:
            if not self.accepted or one.created_at < self.accepted.created_at:
                decided.append((key, one))
        decided.sort(key=lambda pair: pair[1].created_at)
        moved = {key: one.new_owner for key, one in decided if one.new_owner}

        def owner(check: Check) -> User | None:
            address = moved[check.key].email if check.key in moved else check.owner
            return people.get(address.lower()) if address else self.acceptance_owner

        return [
            CheckStanding(check, owner(check), [one for key, one in decided if key == check.key]) for check in checks
        ]

    def _step(self, name: str) -> StepStanding:
        job = self.run.job
        checks = [one for one in self.checks if one.check.step == name]
        ended = bool(checks) or not job.active
        return StepStanding(name, checks, ended, running=not ended and job.step == name)

    @cached_property
    def steps(self) -> list[StepStanding]:
        return [self._step(name) for name in counted_steps(self.run.job.plan)]

    @cached_property
    def rollback_check(self) -> StepStanding | None:
        return next((self._step(step.name) for step in self.run.job.plan if step.name == ROLLBACK_CHECK), None)

    @property
    def shown_steps(self) -> list[StepStanding]:
        return [*self.steps, *filter(None, [self.rollback_check])]

    @property
    def reviewed_verdict(self) -> Verdict:
        """The worst of its required checks, with each review in its check's place."""
        return worst(one.outcome for step in self.steps for one in step.checks if one.check.required)

    @property
    def in_doubt(self) -> bool:
        return bool(self.stale or self.later_failure)

    @property
    def exceptions(self) -> list[CheckStanding]:
        """What someone who decides must read: the required checks that did not simply pass."""
        return [one for one in self.checks if one.resolution not in ("passed", "not_required")]

    @property
    def only_recorded(self) -> list[CheckStanding]:
        """What a pass does not speak for."""
        return [one for one in self.decidable if not one.check.required and one.check.verdict != Verdict.PASSED]

    @property
    def loosened(self) -> list[CheckStanding]:
        return [one for one in self.checks if one.check.step == LOOSENED]

    @property
    def unsigned(self) -> list[CheckStanding]:
        return [one for one in self.loosened if one.resolution == "open"]

    @property
    def sign_off_state(self) -> str:
        """For beside its verdict; empty when no sign-off is missing."""
        if any(one.failed for one in self.unsigned):
            return "Sign-off refused"
        return "Needs sign-off" if self.unsigned else ""

    @property
    def reservation(self) -> str:
        """In two words, what speaks against a pass, apart from a changed host."""
        if self.later_failure:
            return "Failed since"
        return self.sign_off_state or ("Rollback unproven" if self.needs_waiver and not self.adoption else "")

    @property
    def decidable(self) -> list[CheckStanding]:
        """The checks that acceptance rests on."""
        return [*(one for step in self.steps for one in step.checks), *self.loosened]

    @property
    def open_checks(self) -> list[CheckStanding]:
        return [one for one in self.decidable if one.resolution == "open"]

    @property
    def gaps(self) -> list[CheckStanding]:
        return [one for one in self.decidable if one.resolution == "gap"]

    def _decision(self, *kinds: Decision.Kind) -> Decision | None:
        return next((one for one in self.decisions if one.kind in kinds), None)

    @property
    def accepted(self) -> Decision | None:
        return self._decision(Decision.Kind.ACCEPT)

    @property
    def rejected(self) -> Decision | None:
        return self._decision(Decision.Kind.REJECT)

    @property
    def declined(self) -> Decision | None:
        return self._decision(Decision.Kind.DECLINE)

    @property
    def acceptance(self) -> str:
        """`accepted`, `rejected` or `undecided`."""
        return "accepted" if self.accepted else "rejected" if self.rejected else "undecided"

    @property
    def adoption(self) -> Switch | None:
        return self._rows.adoptions.get(self.run.pk)

    @cached_property
    def drift(self) -> Drift | None:
        """All that has changed on the host since and not changed back, as one."""
        drifts = self._rows.drifts[self.run.pk]
        rows = [row for drift in drifts for row in drift.differences]
        return Drift(created_at=drifts[0].created_at, differences=rows) if drifts else None

    @property
    def _host_replaced(self) -> bool:
        replaceable = self.run.delivery.ended_at or self.run.delivery.server_id  # of several, any one may have been
        return bool(replaceable) and self._rows.last_delivered_at > self.run.created_at

    @cached_property
    def remedy(self) -> Remedy:
        """What to do while it is stale."""
        if self._host_replaced or not self.drift:
            return RUN_AGAIN
        return remedy_for(self.run.version, self.drift.differences, self._rows.checks[self.run.pk])

    @cached_property
    def stale(self) -> str:
        """Why this run no longer speaks for the host, and why another would not help; empty while it does."""
        if self._host_replaced:
            return "The host was replaced after this run."
        if drift := self.drift:
            changed = f"The host has changed since this run: {listed([row['item'] for row in drift.differences], 5)}."
            return changed if self.remedy == RUN_AGAIN else f"{changed} {self.remedy.advice}"
        return ""

    @property
    def stale_with_advice(self) -> str:
        return f"{self.stale} {RUN_AGAIN.advice}" if self.stale and self.remedy == RUN_AGAIN else self.stale

    @property
    def needs_waiver(self) -> bool:
        return self.rollback_check is not None and self.rollback_check.verdict != Verdict.PASSED

    @cached_property
    def later_failure(self) -> LaterFailure | None:
        """Running again until one passes is no way round a fault, and neither is going back to the one that did."""
        if self.run.kind != "full" or self.run.job.state != Job.State.FINISHED:
            return None
        failed = [one.check.key for one in self.decidable if one.failed]
        return self._rows.later_failures.of(self.run, failed, [one.check for one in self.loosened])

    @cached_property
    def _outdated(self) -> Refused | None:
        if self.stale:
            return Refused("stale_run", self.stale_with_advice)
        return Refused("later_run_failed", self.later_failure.message) if self.later_failure else None

    def why_undecidable(self) -> Refused | None:
        """What rules out accepting the run, or deciding its checks, whatever anyone signs."""
        run = self.run
        if run.diagnostic:
            return Refused("diagnostic_run", "A diagnostic run can never be accepted. Start a full run.")
        if run.trial:
            return Refused("trial_run", "A trial run can never be accepted. Start a run that is no trial.")
        if self.acceptance != "undecided":
            return Refused("already_decided", f"This run has already been {self.acceptance}.")
        if run.job.state != Job.State.FINISHED:
            advice = "Wait until it finishes." if run.job.active else "Start a new run."
            return Refused("run_not_finished", f"This run is {run.job.state}. {advice}")
        workloads = {one.check.verdict for one in self.checks if on_any_host(one.check.key) == WORKLOAD_FINISHED}
        if workloads != {Verdict.PASSED}:
            return Refused("workload_did_not_run", "The workload did not run to its end, and no gap can cover that.")
        return self._outdated

    def why_unacceptable(self) -> Refused | None:
        if refusal := self.why_undecidable():
            return refusal
        if held := self.open_checks:
            names = "; ".join(f"{one.check.name}: {one.check.reason.rstrip('.')}" for one in held[:5])
            message = f"This run cannot be accepted, with {counted(len(held), 'check')} open. {names}."
            if self.can_be_baseline:
                message += " If these first values are right, accept it as the baseline (`accept --baseline`)."
            return Refused("checks_open", message, checks=[one.check.key for one in held])
        return None

    @property
    def can_be_baseline(self) -> bool:
        """Whether all that holds it back are values that had no reference to be compared with."""
        held = self.open_checks
        return bool(held) and all(one.awaits_first_baseline for one in held) and not self.why_undecidable()

    @property
    def refusal(self) -> Refused | None:
        """What keeps it from being accepted or, since then, has undone the evidence for adopting it."""
        if self.accepted:
            return None if self.adoption else self._outdated
        return self.why_unacceptable()

    def why_unadoptable(self) -> Refused | None:
        if self.adoption:
            return Refused("already_adopted", "This run has been adopted before. Adopting again takes a new run.")
        if self.declined:
            return Refused("already_declined", "The switch owner declined this run.")
        if not self.accepted:
            return Refused("run_not_accepted", "Only an accepted run can be adopted.")
        run, environment = self.run, self.run.environment
        baseline = getattr(environment.baseline_run, "pk", None)
        if (run.baseline_switch_id, run.baseline_run_id) != (environment.current_switch_id, baseline):
            return Refused("reference_moved", "The reference changed after this run started. Start a new run.")
        return self._outdated
