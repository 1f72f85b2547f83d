"""Save scripts, and give them to offers and units."""

import re
from collections.abc import Mapping
from typing import Any

from django.db import IntegrityError, transaction

from accounts.history import add_history
from accounts.models import StaffRole, User
from accounts.roles import require_staff
from common.errors import BadInput, Refused
from orders.models import Offer, Unit
from provisioning import scripts
from provisioning.models import Rule, Script

MAX_CHARACTERS = 64_000
MAX_SECONDS = 6 * 3600
USUAL_SECONDS = 1800
MAX_GRACE_HOURS = 720
MAX_VARIABLES = 50
_VARIABLE = re.compile(r"(?!RACKPROOF_)[A-Z_][A-Z0-9_]{0,63}")


def _program(part: str, text: str) -> str:
    """As a Windows editor saves it, its first line would name no program."""
    text = text.lstrip("\ufeff \t\r\n").replace("\r\n", "\n").rstrip()
    if part == "revoke" and not text:
        return ""
    if not text.startswith("#!"):
        raise BadInput("invalid_script", f"The {part} script must start with its interpreter, such as #!/bin/bash.")
    return f"{text}\n"


@transaction.atomic
def save_script(
    *, actor: User, name: str, prepare: str, wipe: str, revoke: str = "", timeout_seconds: int = USUAL_SECONDS
) -> Script:
    """A new version, unless nothing differs from the newest."""
    require_staff(actor, StaffRole.OPERATIONS)
    texts = {"prepare": prepare, "revoke": revoke, "wipe": wipe}
    fields: dict[str, Any] = {part: _program(part, text) for part, text in texts.items()}
    fields["timeout_seconds"] = timeout_seconds
    last = Script.newest(name)
    if last and all(getattr(last, field) == value for field, value in fields.items()):
        return last
    try:
        with transaction.atomic():
            script = Script.objects.create(name=name, version=last.version + 1 if last else 1, saved_by=actor, **fields)
    except IntegrityError:
        raise Refused("script_changed", "Someone else saved this script at the same moment. Save it again.") from None
    add_history(actor, "script.saved", f"Saved the script {script}.", link=script.get_absolute_url())
    return script


def _check_variables(variables: Mapping[str, str]) -> None:
    if len(variables) > MAX_VARIABLES:
        raise BadInput("invalid_variable", f"A rule has at most {MAX_VARIABLES} variables.")
    for name in variables:
        if not _VARIABLE.fullmatch(name):
            message = f"{name[:70]!r} is no name for a variable: use capitals, digits and _, and not RACKPROOF_ first."
            raise BadInput("invalid_variable", message)


@transaction.atomic
def set_rule(*, actor: User, subject: Offer | Unit, script: str, **settings: Any) -> Rule | None:
    """Without a script, the rule is removed. Logins that exist are still reclaimed as they were prepared."""
    require_staff(actor, StaffRole.OPERATIONS)
    _check_variables(settings.get("variables", {}))
    type(subject).objects.select_for_update(no_key=True).get(pk=subject.pk)
    owner: dict[str, Any] = {"offer" if isinstance(subject, Offer) else "unit": subject}
    if not script:
        if Rule.objects.filter(**owner).delete()[0]:
            add_history(actor, "rule.removed", f"Took the provisioning script from {subject}.", subject=subject.pk)
        return None
    if not Script.newest(script):
        if script not in scripts.SHIPPED:
            raise BadInput("unknown_script", f"No script is named {script}.")
        save_script(actor=actor, name=script, timeout_seconds=USUAL_SECONDS, **scripts.shipped(script))
    rule, _ = Rule.objects.update_or_create(**owner, defaults={"script": script, "set_by": actor, **settings})
    when = "once it is paid" if rule.prepare_once_paid else "when operations start it"
    add_history(actor, "rule.set", f"A rental of {subject} is now prepared by {script}, {when}.", subject=subject.pk)
    return rule
