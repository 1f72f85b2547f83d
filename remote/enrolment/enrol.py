"""Enrol this login with a Rackproof portal: report it, and admit the key that the portal makes for it.

It needs Python 3.8 and OpenSSH, and changes only ~/.ssh/authorized_keys. Running it again does no harm.
"""

from __future__ import annotations

import argparse
import json
import os
import pwd
import re
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit

KINDS = ("ssh-ed25519", "ecdsa-", "ssh-rsa")  # of host keys, best first


def host_key(address: str, port: int) -> str:
    """Asked of the running server, since its files may be anywhere."""
    scan = ["ssh-keyscan", "-T", "20", "-t", "ed25519,ecdsa,rsa", "-p", str(port), address]
    lines = subprocess.run(scan, stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout.splitlines()
    found = [line.partition(" ")[2] for line in lines]
    best = [key for kind in KINDS for key in found if key.startswith(kind)]
    if not best:
        sys.exit(f"No SSH server answers on port {port} of this machine. Start it, or add --port to the command.")
    return best[0]


def address_towards(url: str) -> str:
    family, kind, _, _, portal = socket.getaddrinfo(urlsplit(url).hostname, 443, type=socket.SOCK_DGRAM)[0]
    with socket.socket(family, kind) as route:
        route.connect(portal)  # which sends nothing
        return str(route.getsockname()[0])


def report(url: str, facts: dict[str, object]) -> str:
    headers = {"Content-Type": "application/json", "User-Agent": "rackproof-enrol"}
    request = urllib.request.Request(f"{url}/api/v1/host-enrolments/report/", json.dumps(facts).encode(), headers)
    try:
        with urllib.request.urlopen(request, timeout=60) as answer:
            key = str(json.load(answer)["public_key"])
    except urllib.error.HTTPError as error:
        ours = error.headers.get_content_type() == "application/problem+json"
        sys.exit(f"The portal refused: {json.load(error)['detail'] if ours else error}")
    if not re.fullmatch(r"ssh-ed25519 [\w+/=]+ [\w-]+", key):
        sys.exit("The portal's answer is not a public key.")
    return key


def admit(key: str, path: Path) -> None:
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600), "r+b") as file:
        before = file.read()
        if key.encode() not in before.splitlines():
            file.write((b"\n" if before and not before.endswith(b"\n") else b"") + key.encode() + b"\n")


def main() -> None:
    session = os.environ.get("SSH_CONNECTION", "").split()[2:]  # where the person who pastes this came in
    parser = argparse.ArgumentParser(prog="python3 -", description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--name", default=socket.gethostname()[:100])
    parser.add_argument("--port", type=int, default=int(session[1]) if session else 22, help="of the SSH server")
    parser.add_argument("--python", default=sys.executable, help="the one that the portal is to run")
    options = parser.parse_args()
    url, keys = options.url.rstrip("/"), Path.home() / ".ssh" / "authorized_keys"
    try:
        keys.parent.mkdir(mode=0o700, exist_ok=True)
        facts = {
            "token": os.environ.get("RACKPROOF_ENROLMENT_TOKEN", ""),
            "name": options.name,
            "address": session[0] if session else address_towards(url),
            "port": options.port,
            "login": pwd.getpwuid(os.getuid()).pw_name,
            "python": options.python,
            "host_key": host_key(session[0] if session else "127.0.0.1", options.port),
        }
        admit(report(url, facts), keys)
    except (OSError, ValueError, KeyError, HTTPException) as error:
        sys.exit(f"This machine is not enrolled: {error}")
    print(f"Enrolled {facts['login']}@{facts['address']}:{options.port} as {options.name}.")
    print(f"Confirm its address at {url}/hosts/enrol/")


if __name__ == "__main__":  # last, so that a download that was cut short does nothing
    main()
