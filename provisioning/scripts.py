"""What a script is given, what it must answer, and those that ship with Rackproof."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from common.errors import BadInput
from common.text import printable
from orders.actions.ssh_keys import authorized_keys
from provisioning.models import Login, Script
from remote import keys
from remote.models import Host
from remote.probe.tasks.keys import block

PARTS = ("prepare", "revoke", "wipe")
SHIPPED = {"unix-user": "a Unix user for each rental", "container": "a container for each rental"}
_FOLDER = Path(__file__).with_name("shipped")


def shipped(name: str) -> dict[str, str]:
    """Each part starts with what all three share, so that it stands alone on the host."""
    start = (_FOLDER / "start.sh").read_text() + (_FOLDER / name / "names.sh").read_text()
    return {part: f"{start}\n{(_FOLDER / name / f'{part}.sh').read_text()}" for part in PARTS}


def variables_of(login: Login, script: Script) -> dict[str, str]:
    gpus = list(login.gpus.order_by("number"))
    return {
        **login.variables,
        "RACKPROOF_REFERENCE": login.reference,
        "RACKPROOF_SECONDS": str(script.timeout_seconds),
        "RACKPROOF_PRESET": login.order.preset,
        "RACKPROOF_GPU_VENDOR": login.order.vendor,
        "RACKPROOF_GPU_NUMBERS": " ".join(str(gpu.number) for gpu in gpus),
        "RACKPROOF_GPU_UUIDS": " ".join(gpu.uuid for gpu in gpus) if all(gpu.uuid for gpu in gpus) else "",
        "RACKPROOF_PORTAL_KEY": login.host.public_key,
        "RACKPROOF_TEAM_KEYS": block(authorized_keys(login.order)),
    }


class _Answer(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, str_strip_whitespace=True)

    login: str
    port: int | None = Field(default=None, ge=1, le=65535)
    host_key: str = ""
    python: str = ""


def read_answer(text: str, made_on: Host) -> dict[str, object]:
    """The fields of the tenant's host. It has no say in the address: only staff set one."""
    if not text.strip():
        raise BadInput("no_answer", 'It wrote nothing to $RACKPROOF_ANSWER, which needs {"login": "NAME"}.')
    try:
        answer = _Answer.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{json.dumps(part)[:50]}: " for part in first["loc"])
        raise BadInput("bad_answer", printable(f"Its answer is not understood. {where}{first['msg']}.")) from None
    port = answer.port or made_on.port
    if port == made_on.port and answer.login in (made_on.login, "root"):
        raise BadInput("bad_answer", f"It answered with {answer.login}, the provider's own login or root.")
    host_key = keys.read_host_key(answer.host_key) or made_on.host_key
    return {"login": answer.login, "port": port, "host_key": host_key, "python": answer.python or made_on.python}
