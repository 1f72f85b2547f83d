"""What a run found installed, as a requirements file."""

import re
from collections.abc import Mapping
from typing import Any

from common.errors import Refused
from common.text import printable

_PIN = re.compile(r"[a-z0-9][a-z0-9-]*==[0-9][A-Za-z0-9.!+_-]*")


def requirements_of(inventory: Mapping[str, Any]) -> str:
    """From the inventory's facts. What pip could not install, or could take for an option, is a comment."""
    if "packages" not in inventory or inventory.get("doubt"):
        raise Refused("no_inventory", f"This run has not listed its packages. {inventory.get('doubt', '')}".strip())
    python, of_conda = inventory["system"].get("python"), set(inventory.get("only_conda", ()))
    lines = [_comment(f"As installed for Python {python}" if python else "No Python was found")]
    for name, version in sorted(inventory["packages"].items()):
        pin = f"{name}=={version}"
        if name in of_conda:
            lines.append(_comment(f"from conda: {name}={version}"))
        else:
            lines.append(pin if _PIN.fullmatch(pin) else _comment(f"not a pin that pip can use: {pin}"))
    return "\n".join(lines) + "\n"


def _comment(text: str) -> str:
    return f"# {' '.join(printable(text).split())}"
