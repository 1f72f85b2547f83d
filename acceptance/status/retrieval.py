"""Where an environment's final retrieval stands."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext as _

from acceptance.models import Environment, Retrieval, RetrievalPlan, Run
from common.verdicts import Verdict


@dataclass(frozen=True)
class FinalRetrieval:
    plan: RetrievalPlan | None
    latest: Retrieval | None

    @classmethod
    def of(cls, environment: Environment) -> "FinalRetrieval":
        plan = environment.retrieval_plans.order_by("created_at").last()
        if plan is None:
            return cls(None, None)
        # What was retrieved from a host that has since been replaced says nothing of the new one.
        last_host = environment.order.deliveries.filter(rank=0).order_by("created_at").last()
        copies = plan.retrievals.filter(delivery=last_host, rechecks=None)
        return cls(plan, copies.select_related("job", "receipt").order_by("created_at").last())

    @property
    def state(self) -> str:
        """`not_planned`, `planned`, `running`, `checked` or `failed`."""
        return self._standing[0]

    @property
    def detail(self) -> str:
        return self._standing[1]

    @cached_property
    def look(self) -> Retrieval | None:
        """The last time that the folder was seen again."""
        return self.latest.looks.exclude(verdict="").order_by("created_at").last() if self.latest else None

    @property
    def watched(self) -> bool:
        """Whether a copy is off the host, and no change to the folder has been seen since."""
        latest = self.latest
        off_host = latest is not None and (latest.verdict == Verdict.PASSED or hasattr(latest, "receipt"))
        return off_host and not (self.look and self.look.verdict == Verdict.FAILED)

    @cached_property
    def run_since(self) -> bool:
        """Whether a run may have written to the folder since it was last seen."""
        seen = self.look or self.latest
        if seen is None or not self.has_hashes:
            return False
        return Run.objects.filter(delivery=seen.delivery_id, created_at__gt=seen.created_at).exists()

    @cached_property
    def has_hashes(self) -> bool:
        """Release 1.0 kept none, so there is nothing to compare its retrievals with."""
        return self.latest is not None and self.latest.job.judged_steps.exists()

    @cached_property
    def _standing(self) -> tuple[str, str]:
        latest = self.latest
        if self.plan is None:
            return "not_planned", _("No folder is named for the final retrieval.")
        if latest is None:
            return "planned", _("The final retrieval is planned, and has not been run.")
        if latest.job.active:
            return "running", _("The final retrieval is under way.")
        if latest.awaits_receipt and latest.method == Retrieval.Method.DOWNLOAD:
            return "planned", _("The download has not been verified on another machine.")
        if latest.awaits_receipt:
            return "planned", _("It was read back whole. The acceptance owner has yet to say where it went.")
        if self.look and self.look.verdict != Verdict.PASSED:
            changed = self.look.verdict == Verdict.FAILED
            lead = _("The folder changed after it was retrieved:") if changed else _("The folder may have changed.")
            reasons = self.look.job.checks.values_list("reason", flat=True)
            return "planned", " ".join([lead, *reasons, self.look.job.reason]).strip()
        if not self.watched:
            return "failed", _("The last final retrieval did not pass.")
        if self.run_since:
            return "planned", _("A run has started since. The folder is looked at again once the host is free.")
        if not self.has_hashes:
            return "checked", _("Nothing shows that this copy is off the host, or still whole. Retrieve it again.")
        if latest.delivery.server_id and latest.order.deliveries.exclude(rank=0).exists():
            said = _("A verified copy of the folder on %s is off it. Nothing was retrieved from the other servers.")
            return "checked", said % latest.delivery.server
        return "checked", _("A verified copy is off the host.")
