"""A file server's share, as a host's `findmnt` would show it. Nothing is mounted, and no address is contacted."""

import json
import shlex

ELSEWHERE = "192.0.2.7"  # reserved for documentation, so never this machine's


def mount(home, folder, fstype="nfs4", source="files:/results", options=f"rw,vers=4.2,addr={ELSEWHERE}"):
    """For the login with this home. As under an automounter, the share is the last of two mounts."""
    mounts = [("autofs", "systemd-1", "rw"), (fstype, source, options)]
    answer = {"filesystems": [dict(zip(("fstype", "source", "options"), one, strict=True)) for one in mounts]}
    program = home / ".local/bin/findmnt"
    program.write_text(
        f'#!/bin/sh\ncase "$*" in *{shlex.quote(str(folder))}/*) printf %s {shlex.quote(json.dumps(answer))} ;;\n'
        '*) exec /usr/bin/findmnt "$@" ;; esac\n'
    )
    program.chmod(0o755)
