"""The demo's offer that runs itself. Its sample script needs no root: the login is a second simulated host."""

from accounts.models import User
from orders.models import Offer
from provisioning.actions.scripts import save_script, set_rule
from provisioning.models import Rule, Script
from remote.models import Host
from remote.simulated.server import SimulatedHost

NAME = "sample"
_START = '#!/bin/sh\n# A sample for the demo. It isolates nothing.\nset -eu\ncd "${TENANT_HOME:?}"\n'
_SHUT_OUT = """rm -f .ssh/authorized_keys
for found in $(grep -lszxF "HOME=$TENANT_HOME" /proc/[0-9]*/environ | cut -d/ -f3); do kill -KILL "$found" || true; done
echo "Shut out $RACKPROOF_REFERENCE."
"""
SCRIPT = {
    "prepare": _START
    + """mkdir -p .ssh
echo "$RACKPROOF_PORTAL_KEY" >>.ssh/authorized_keys
echo "Prepared $RACKPROOF_REFERENCE for $RACKPROOF_PRESET."
printf '{"login": "%s", "port": %s, "host_key": "%s"}' "$LOGIN" "$PORT" "$HOST_KEY" >"$RACKPROOF_ANSWER"
""",
    "revoke": _START + _SHUT_OUT,
    "wipe": _START + _SHUT_OUT + "find . -mindepth 1 -maxdepth 1 ! -name .profile ! -name .local -exec rm -rf {} +\n",
}


def variables_for(tenant: SimulatedHost) -> dict[str, str]:
    return {
        "TENANT_HOME": str(tenant.home),
        "LOGIN": tenant.login,
        "PORT": str(tenant.port),
        "HOST_KEY": tenant.host_key,
    }


def automate(operator: User, offer: Offer, tenant: SimulatedHost) -> None:
    variables = variables_for(tenant)
    if not Script.newest(NAME):
        save_script(actor=operator, name=NAME, timeout_seconds=60, **SCRIPT)
        set_rule(actor=operator, subject=offer, script=NAME, prepare_once_paid=True, burn_seconds=1)
    # The port and the login can differ at each start.
    Rule.objects.filter(offer=offer, script=NAME).update(variables=variables)
    Host.objects.filter(host_key=tenant.host_key, retired_at=None).update(port=tenant.port, login=tenant.login)
