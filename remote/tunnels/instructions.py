"""What staff put on a machine behind NAT, and on its jump host. It is all plain OpenSSH and systemd."""

from dataclasses import dataclass

from remote.actions import TUNNEL_END
from remote.models import Tunnel

FOLDER = "/etc/rackproof-tunnel"
_SERVICE = "rackproof-tunnel.service"
_ALIAS = "jump-host"  # its name in the tunnel's own known_hosts
_NO_COMMAND = 'restrict,command="/bin/false",port-forwarding'
# A key's options can narrow a kind of forwarding, but cannot forbid one and allow the other.
_OPENS_NOTHING, _LISTENS_NOWHERE = 'permitopen="nowhere.invalid:1"', 'permitlisten="nowhere.invalid:1"'


@dataclass(frozen=True, kw_only=True)
class Instructions:
    login: str
    jump_login: str
    unit: str
    known_hosts: str
    authorized_keys_line: str
    portal_authorized_keys_line: str
    sshd_config: str
    unit_path: str = f"/etc/systemd/system/{_SERVICE}"


def instructions_for(tunnel: Tunnel) -> Instructions:
    host = tunnel.host
    listen = f"{'*' if tunnel.public else TUNNEL_END}:{host.port}"
    return Instructions(
        login=tunnel.login,
        jump_login=host.jump_login,
        unit=_unit(tunnel, listen),
        known_hosts=f"{_ALIAS} {host.jump_host_key}",
        authorized_keys_line=f'{_NO_COMMAND},permitlisten="{listen}",{_OPENS_NOTHING} {tunnel.public_key}',
        portal_authorized_keys_line=(
            f'{_NO_COMMAND},permitopen="{TUNNEL_END}:{host.port}",{_LISTENS_NOWHERE} {host.public_key}'
        ),
        sshd_config=f"""\
Match User {tunnel.login}
    AuthenticationMethods publickey
    AllowTcpForwarding remote
    AllowStreamLocalForwarding no
    PermitOpen none
    MaxSessions 0
    GatewayPorts clientspecified
    ClientAliveInterval 15
""",
    )


def install_commands(tunnel: Tunnel, private_key: str) -> str:
    """To be pasted into a root shell. The subshell keeps `set -e` and the umask from outliving them."""
    told = instructions_for(tunnel)
    files = {f"{FOLDER}/key": private_key, f"{FOLDER}/known_hosts": told.known_hosts, told.unit_path: told.unit}
    writes = "".join(f"cat > {path} <<'END'\n{content.strip()}\nEND\n" for path, content in files.items())
    return f"""\
(
set -e
umask 077
mkdir -p {FOLDER}
{writes}chmod 644 {told.unit_path}
systemctl daemon-reload
systemctl enable {_SERVICE}
systemctl restart {_SERVICE}
)
"""


def _unit(tunnel: Tunnel, listen: str) -> str:
    host = tunnel.host
    return f"""\
[Unit]
Description=Reverse SSH tunnel for Rackproof
Wants=network-online.target
After=network-online.target
StartLimitIntervalSec=0

[Service]
ExecStart=/usr/bin/ssh -N -F /dev/null \\
  -i {FOLDER}/key -o IdentitiesOnly=yes -o BatchMode=yes \\
  -o UserKnownHostsFile={FOLDER}/known_hosts \\
  -o HostKeyAlias={_ALIAS} -o StrictHostKeyChecking=yes -o UpdateHostKeys=no \\
  -o ExitOnForwardFailure=yes -o ServerAliveInterval=15 -o ConnectTimeout=15 \\
  -R {listen}:127.0.0.1:{tunnel.ssh_port} \\
  -p {host.jump_port} -l {tunnel.login} {host.jump_address.replace("%", "%%")}
Restart=always
RestartSec=5
NoNewPrivileges=yes
CapabilityBoundingSet=
ProtectSystem=strict
ProtectHome=yes

[Install]
WantedBy=multi-user.target
"""
