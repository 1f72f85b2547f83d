"""Send a manifest from a file to a portal."""

import hashlib
from typing import Any, cast

from acceptance.manifest import read_source
from acceptance.manifest.source import MAX_SAVED_BYTES
from common.errors import BadInput
from portal.client.connection import Portal
from portal.client.exits import Declined
from portal.client.files import read_file


def push(portal: Portal, environment: str, file: str) -> dict[str, Any]:
    """The version with this text. When the latest one already has it, none is added."""
    try:
        source = read_source(read_file(file, MAX_SAVED_BYTES))
        latest = portal.get(f"{environment}manifests/", limit=1)["results"]
        if latest and latest[0]["sha256"] == hashlib.sha256(source.encode()).hexdigest():
            return dict(portal.get(f"manifests/{latest[0]['id']}/"), created=False)
        return dict(portal.post(f"{environment}manifests/", source=source), created=True)
    except BadInput as error:
        if error.code != "invalid_manifest":
            raise
        # As compilers write them, which editors and CI services turn into links.
        mistakes = cast(list[dict[str, Any]], error.details["errors"])
        lines = [f"{file}:{mistake['line']}: {mistake['message']}" for mistake in mistakes]
        raise BadInput(error.code, "\n".join([f"{file} was not understood.", *lines]), **error.details) from None


def stored(portal: Portal, environment: str, number: int) -> dict[str, Any]:
    for version in portal.each(f"{environment}manifests/", limit=500):
        if version["version"] == number:
            return dict(version)
    raise Declined("not_found", f"This environment has no version {number}.")
