"""Keep the results, and write them into docs/performance.md."""

import json
import os
import platform
import re
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

from bench import peers
from bench.site import ROOT
from bench.targets import SCALE, SPEED
from tests.support.programs import need

Entry = dict[str, Any]

FILES = {"results.json": SPEED, "scale.json": SCALE}
_BLOCK = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)


def hardware() -> dict[str, Any]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "cpu": model[1] if model else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "memory_gib": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30, 1),
        "system": platform.freedesktop_os_release()["PRETTY_NAME"],
    }


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    found |= {name: metadata.version(name) for name in ("rackproof", "django", "djangorestframework", "asyncssh")}
    programs = {
        "postgresql": [need("initdb"), "--version"],
        "redis": [need("redis-server"), "--version"],
        "openssh": [need("ssh"), "-V"],
        "coreutils": ["sha256sum", "--version"],
    }
    for name, command in programs.items():
        said = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
        found[name] = version[0] if (version := re.search(r"\d+(\.\d+)+", said)) else "unknown"
    installed = metadata.distributions(path=list(map(str, peers.PROGRAMS.parent.glob("lib/*/site-packages"))))
    return found | {peer.name: peer.version for peer in installed if peer.name in ("ansible-core", "pyinfra")}


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def outcome(entry: Entry) -> tuple[str, str]:
    if entry["value"] is None:
        return "none", "failed"
    return number(entry["value"]), "holds" if entry["holds"] else "missed"


def samples(entry: Entry) -> list[str]:
    """Each side's median with its range, then the further figures."""
    lines = [
        f"{name} {number(side['median'])} ({number(side['min'])} to {number(side['max'])}, n={side['count']})"
        for name, side in entry["spread"].items()
    ]
    return lines + [f"{name} {number(value)}" for name, value in entry["details"].items() if type(value) is float]


def figures(entries: dict[str, Entry]) -> str:
    if not entries:
        return "Nothing has been measured yet.\n"
    lines = ["| Key | Value | Target | Outcome |", "|---|---|---|---|"]
    machines: dict[str, dict[str, None]] = {}
    for key, entry in entries.items():
        value, word = outcome(entry)
        lines.append(f"| `{key}` | {value} | {entry['target']} | {word} |")
        machine = "{cores} cores of {cpu}, {memory_gib} GiB, {system}".format(**entry["hardware"])
        machines.setdefault(machine, {}).update(dict.fromkeys(map(" ".join, entry["versions"].items())))
    lines += [f"\nMeasured on {machine}, with {', '.join(software)}." for machine, software in machines.items()]
    return "\n".join(lines) + "\n"


def save(key: str, entry: Entry, root: Path = ROOT) -> None:
    """Replace one key, and leave the others as they are."""
    everything: dict[str, Entry] = {}
    for name, targets in FILES.items():
        path = root / "bench" / name
        kept = json.loads(path.read_text()) if path.exists() else {}
        kept = {known: (kept | {key: entry})[known] for known in targets if known in kept or known == key}
        if key in targets:
            text = json.dumps(kept, indent=1)
            # Thousands of raw times, a line each, would drown the figures.
            path.write_text(re.sub(r"\[[\d\s.,e+-]+\]", lambda found: json.dumps(json.loads(found[0])), text) + "\n")
        everything |= kept
    page = root / "docs" / "performance.md"
    page.write_text(_BLOCK.sub(lambda _: figures(everything), page.read_text()))
