"""What runs have built on a host."""

from typing import Any

from acceptance.manifest import Manifest
from acceptance.models import Environment, JudgedStep, ManifestVersion, Run
from acceptance.steps.builds import SETUP, as_built
from orders.models import Delivery


def built_by(run: Run) -> Manifest:
    manifest = run.version.manifest
    return as_built(manifest, _newest(job=run.pk)) if manifest.builds else manifest


def built_on(delivery: Delivery, version: ManifestVersion) -> Manifest:
    """As the reference's run built it, if it is that version on this host; else as its last run here did."""
    if not version.manifest.builds:
        return version.manifest
    runs = version.runs.filter(delivery=delivery)
    adopted = runs.filter(pk__in=Environment.objects.filter(pk=version.environment_id).values("current_switch__run"))
    return as_built(version.manifest, _newest(job__in=adopted.values("job")) or _newest(job__in=runs.values("job")))


def _newest(**which: Any) -> dict[str, Any]:
    steps = JudgedStep.objects.filter(name=SETUP, facts__has_key="workdir", **which)
    return steps.order_by("created_at").values_list("facts", flat=True).last() or {}
