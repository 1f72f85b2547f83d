"""Texts for the manifest editor to start from."""

from acceptance.manifest.drafts import with_dependencies
from acceptance.manifest.starters import starter
from acceptance.models import Environment
from inspections.readers import read_packages


def first_draft(environment: Environment) -> str:
    if latest := environment.latest_version():
        return latest.source
    delivery = environment.order.live_delivery()
    return starter(environment.order.preset, delivery.host.login if delivery else "")


def with_pasted_packages(source: str, packages: str) -> str:
    return with_dependencies(source, read_packages(packages))
