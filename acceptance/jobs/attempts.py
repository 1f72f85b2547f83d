"""The runs that came before a version's next one, and what they left unanswered."""

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Coalesce, Concat

from acceptance.manifest.sameness import same_application
from acceptance.models import Check, Decision, ManifestVersion, Run


def attempts(version: ManifestVersion, baseline: Run | None) -> list[Run]:
    """Newest first. Older failures than the reference were answered when it was first accepted."""
    lineage = [version.environment]
    while lineage[-1].continues:
        lineage.append(lineage[-1].continues)
    runs = Run.objects.filter(environment__order__in=[environment.order_id for environment in lineage])
    if baseline:
        # Running the reference again needs no sign-off, so adopting it again answers nothing.
        adopted = runs.filter(environment__in=lineage, manifest_sha256=baseline.manifest_sha256, switches__isnull=False)
        first = Subquery(adopted.order_by("created_at").values("created_at")[:1])
        runs = runs.filter(Q(created_at__gt=first) | Q(manifest_sha256=version.sha256))
    # A new environment is no way round: the same application's failures follow it there.
    return [
        run
        for run in runs.select_related("version__environment", "job").defer("observed").order_by("-created_at")
        if run.version.environment in lineage or same_application(run.version.manifest, version.manifest)
    ]


def with_outcomes(checks: QuerySet[Check]) -> QuerySet:
    """Each has an `outcome`, which is its latest review's verdict or else its own, and the `finding` behind that."""
    reviews = Decision.objects.filter(run=OuterRef("job"), check_key=OuterRef("key"), kind=Decision.Kind.REVIEW)
    latest = reviews.order_by("-created_at")[:1]
    reviewed = Concat("observed", Value("; reviewed: "), Subquery(latest.values("reason")), output_field=TextField())
    return checks.annotate(
        outcome=Coalesce(Subquery(latest.values("verdict")), "verdict"),
        finding=Case(When(Exists(reviews), then=reviewed), default="reason", output_field=TextField()),
    )
