"""Ansible and pyinfra, gathering a survey's facts from the same hosts."""

import json
import os
import resource
import subprocess
import time
from pathlib import Path

from bench.figures import confirm
from bench.hosts import FACTS, Host
from bench.lab import Lab
from bench.site import ROOT

PROGRAMS = ROOT / ".venv" / "bench" / "bin"

_DEPLOY = """
import json
from pyinfra import host
from pyinfra.facts.server import Command

print(json.dumps([host.get_fact(Command, command) for command in {commands!r}]))
"""


def require_peers() -> None:
    found = all((PROGRAMS / name).exists() for name in ("ansible-playbook", "pyinfra"))
    confirm(found, "Ansible and pyinfra are not installed in .venv/bench. `make bench` installs them.")


def ansible(lab: Lab, hosts: list[Host], module: str) -> tuple[float, float]:
    """Wall and controller CPU seconds. Like a survey, it starts with no open connection."""
    folder = lab.new_folder("ansible")
    inventory = {
        f"host-{number}": {
            "ansible_host": host.address,
            "ansible_port": host.port,
            "ansible_user": host.server.login,
            "ansible_python_interpreter": str(host.home / ".local" / "bin" / "python3"),
        }
        for number, host in enumerate(hosts)
    }
    tasks = [{"name": name, module: command} for name, (command, _) in FACTS.items()]
    (folder / "hosts.json").write_text(json.dumps({"all": {"hosts": inventory}}))
    (folder / "play.json").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "tasks": tasks}]))
    (folder / "ansible.cfg").write_text(
        f"[defaults]\nforks = {len(hosts)}\nstdout_callback = minimal\nlocal_tmp = {folder}/tmp\n"
        f"[ssh_connection]\npipelining = true\nusetty = false\ncontrol_path_dir = {folder}/sockets\n"
        f"ssh_args = -F {lab.hosts.ssh_config} -o ControlMaster=auto -o ControlPersist=60s\n"
    )
    try:
        return _gather(["ansible-playbook", "-i", "hosts.json", "play.json"], folder, len(hosts))
    finally:
        for socket in folder.glob("sockets/*"):
            subprocess.run(["ssh", "-F", os.devnull, "-S", socket, "-O", "exit", "127.0.0.1"], capture_output=True)


def pyinfra(lab: Lab, hosts: list[Host]) -> tuple[float, float]:
    folder = lab.new_folder("pyinfra")
    alike = {
        "ssh_key": str(lab.hosts.key),
        "ssh_known_hosts_file": str(lab.hosts.known_hosts),
        "ssh_strict_host_key_checking": "yes",
        "ssh_allow_agent": False,
        "ssh_look_for_keys": False,
    }
    inventory = [
        (f"host-{number}", alike | {"ssh_hostname": h.address, "ssh_port": h.port, "ssh_user": h.server.login})
        for number, h in enumerate(hosts)
    ]
    (folder / "inventory.py").write_text(f"hosts = {inventory!r}\n")
    (folder / "deploy.py").write_text(_DEPLOY.format(commands=[command for command, _ in FACTS.values()]))
    return _gather(["pyinfra", "-y", "--parallel", str(len(hosts)), "inventory.py", "deploy.py"], folder, len(hosts))


def _gather(command: list[str], folder: Path, hosts: int) -> tuple[float, float]:
    environment = {"PATH": os.defpath, "HOME": str(folder), "LANG": "C.UTF-8"}
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(
        [PROGRAMS / command[0], *command[1:]],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    confirm(done.returncode == 0, f"{command[0]} failed: {done.stdout[-1000:]}{done.stderr[-1000:]}")
    for name, (_, answer) in FACTS.items():
        found = done.stdout.count(answer)
        confirm(found == hosts, f"{command[0]} has the fact {name!r} from {found} of {hosts} hosts.")
    return seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
