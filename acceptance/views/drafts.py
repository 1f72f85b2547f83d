"""Texts for the manifest editor to start from."""

from acceptance.manifest.drafts import with_dependencies, without_reason
from acceptance.manifest.starters import starter
from acceptance.models import Environment, ManifestVersion
from inspections.readers import read_packages


def first_draft(environment: Environment) -> str:
    if latest := environment.latest_version():
        return next_after(latest)
    delivery = environment.order.live_delivery()
    return starter(environment.order.preset, delivery.host.login if delivery else "")


def next_after(version: ManifestVersion) -> str:
    """Its text, less why it was written. A candidate's correction still differs from the reference in its inputs."""
    if not (version.manifest.change.reason or version.manifest.change.inputs):
        return version.source
    reference = version.environment.reference_run
    return without_reason(version.source, keep_inputs=bool(reference and reference.version.number < version.number))


def with_pasted_packages(source: str, packages: str) -> str:
    return with_dependencies(source, read_packages(packages))
