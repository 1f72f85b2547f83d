"""Where a manifest's commands run once its `setup` step has built a place for them."""

import re
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from acceptance.manifest import Manifest

SETUP = "setup"


def as_built(manifest: Manifest, facts: Mapping[str, Any], *, pinned: bool = False) -> Manifest:
    """The manifest with the folder and the engine that a `setup` step with those facts chose.

    A run is `pinned` to its image, whatever becomes of the tag. A later look goes by the tag, as a launch script would.
    """
    update: dict[str, Any] = {}
    if facts.get("source"):
        update = {"workdir": facts["workdir"], "env": {**manifest.env, "RACKPROOF_SOURCE": facts["source"]}}
    if manifest.container and (image := facts.get("image")):
        chosen = {"engine": image["engine"], "options": tuple(image["options"])}
        update["container"] = manifest.container.model_copy(
            update=chosen | {"image": image["id"]} if pinned else chosen
        )
    return manifest.model_copy(update=update) if update else manifest


def container_of(manifest: Manifest) -> dict[str, Any]:
    """For the probe, with the folders outside the workdir that the manifest names."""
    if manifest.container is None:
        return {}
    patterns = manifest.loading.inputs if manifest.loading else ()
    mounts = {folder: "read" for pattern in patterns if (folder := _fixed_part(pattern))}
    mounts |= {folder: "write" for pattern in manifest.rollback.state if (folder := _fixed_part(pattern))}
    mounts |= manifest.access.paths
    if source := manifest.env.get("RACKPROOF_SOURCE"):
        mounts[source] = "write"
    return {**manifest.container.model_dump(), "mounts": list(mounts.items())}


def _fixed_part(pattern: str) -> str:
    return "/".join(takewhile(lambda part: not re.search(r"[*?[]", part), pattern.split("/")))
