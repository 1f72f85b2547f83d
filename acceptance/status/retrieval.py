"""Where an environment's final retrieval stands."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from django.db.models import Exists, OuterRef, Prefetch, QuerySet, Subquery
from django.utils.translation import gettext as _

from acceptance.manifest import Manifest
from acceptance.models import Environment, JudgedStep, ManifestVersion, Retrieval, RetrievalPlan, Run
from common.rows import first_of_each
from common.verdicts import Verdict
from orders.models import Delivery


@dataclass(frozen=True)
class FinalRetrieval:
    plan: RetrievalPlan | None
    latest: Retrieval | None

    @classmethod
    def of(cls, environment: Environment) -> "FinalRetrieval":
        return cls.of_each([environment])[environment]

    @classmethod
    def of_each(cls, environments: Sequence[Environment]) -> dict[Environment, "FinalRetrieval"]:
        planned = RetrievalPlan.objects.filter(environment__in=environments).order_by("created_at")
        plans = {plan.environment_id: plan for plan in planned}
        copies = {one.environment_id: one for one in _last_copies(list(plans.values()))} if plans else {}
        return {one: cls(plans.get(one.pk), copies.get(one.pk)) for one in environments}

    @property
    def state(self) -> str:
        """`not_planned`, `planned`, `running`, `checked` or `failed`."""
        return self._standing[0]

    @property
    def detail(self) -> str:
        return self._standing[1]

    @property
    def look(self) -> Retrieval | None:
        """The last time that the folder was seen again."""
        return next(iter(getattr(self.latest, "last_look", ())), None)

    @property
    def watched(self) -> bool:
        """Whether a copy is off the host, and no change to the folder has been seen since."""
        latest = self.latest
        off_host = latest is not None and (latest.verdict == Verdict.PASSED or hasattr(latest, "receipt"))
        return off_host and not (self.look and self.look.verdict == Verdict.FAILED)

    @property
    def run_since(self) -> bool:
        """Whether a run may have written to the folder since it was last seen."""
        seen, last_run_at = self.look or self.latest, getattr(self.latest, "last_run_at", None)
        return bool(seen and self.has_hashes and last_run_at and last_run_at > seen.created_at)

    @property
    def has_hashes(self) -> bool:
        """Release 1.0 kept none, so there is nothing to compare its retrievals with."""
        return getattr(self.latest, "has_hashes", False)

    @property
    def done(self) -> bool:
        """Whether nothing is left to retrieve."""
        return self.state == "checked" and self.has_hashes

    @property
    def of_one_server(self) -> bool:
        """Whether the order has other servers, from which nothing is retrieved."""
        return bool(self.latest and self.latest.delivery.server_id and getattr(self.latest, "of_several", False))

    @cached_property
    def why_failed(self) -> str:
        if not self.latest or self.state != "failed":
            return ""
        reasons = [check.reason for check in self.latest.job.checks.exclude(verdict=Verdict.PASSED)]
        return " ".join(reasons) or self.latest.job.reason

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
            reasons = [check.reason for check in self.look.job.checks.all()]
            return "planned", " ".join([lead, *reasons, self.look.job.reason]).strip()
        if not self.watched:
            return "failed", _("The last final retrieval did not pass.")
        if self.run_since:
            return "planned", _("A run has started since. The folder is looked at again once the host is free.")
        if not self.has_hashes:
            return "checked", _("Nothing shows that this copy is off the host, or still whole. Retrieve it again.")
        if self.of_one_server:
            said = _("A verified copy of the folder on %s is off it. Nothing was retrieved from the other servers.")
            return "checked", said % latest.delivery.server
        return "checked", _("A verified copy is off the host.")


def version_to_follow(
    reference: ManifestVersion | None, latest: ManifestVersion | None, download: bool = False
) -> ManifestVersion | None:
    """Whose workdir and `export` a retrieval uses."""
    return next((one for one in (reference, latest) if one and (download or one.manifest.export)), None)


def copies_into_itself(manifest: Manifest, folder: str) -> bool:
    """Whether `export.to` lies in the folder, as far as their names tell."""

    def place(path: str) -> PurePosixPath:
        parts = [f"/{part}" if part.startswith("~") else part for part in (manifest.workdir, path)]
        return PurePosixPath(posixpath.normpath(posixpath.join("/~checkout" if manifest.source else "/~", *parts)))

    to = manifest.export.to if manifest.export else None
    return to is not None and place(to).is_relative_to(place(folder))


def _last_copies(plans: list[RetrievalPlan]) -> QuerySet[Retrieval]:
    deliveries = Delivery.objects.filter(order=OuterRef("delivery__order"))
    # What was retrieved from a host that has since been replaced says nothing of the new one.
    last_host = Subquery(deliveries.filter(rank=0).order_by("-created_at").values("pk")[:1])
    copies = Retrieval.objects.filter(plan__in=plans, delivery=last_host, rechecks=None)
    runs = Run.objects.filter(delivery=OuterRef("delivery")).order_by("-created_at")
    looks = Retrieval.objects.exclude(verdict="").select_related("job").prefetch_related("job__checks")
    return (
        first_of_each(copies, "plan", "-created_at")
        .select_related("job", "plan", "receipt", "delivery__server")
        .prefetch_related(Prefetch("looks", looks.order_by("-created_at")[:1], to_attr="last_look"))
        .annotate(
            has_hashes=Exists(JudgedStep.objects.filter(job=OuterRef("job"))),
            last_run_at=Subquery(runs.values("created_at")[:1]),
            of_several=Exists(deliveries.exclude(rank=0)),
        )
    )
