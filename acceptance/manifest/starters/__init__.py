"""The commented manifest that each preset starts from."""

import json
from collections.abc import Mapping
from importlib.resources import files
from string import Template

from acceptance.manifest.source import UNREADABLE

PRESETS = ("ubuntu", "pytorch", "blender", "custom")

_SYSTEM = {
    "ubuntu": "system:\n  os: Ubuntu                # or more exactly: Ubuntu 24.04\n",
    "pytorch": 'system:\n  python: ">=3.9"\n',
}
_ANY_SYSTEM = "system:\n  # os: Ubuntu 24.04\n"
_DRIVER = '  # driver: ">=535"         # also cuda, rocm\n'
_DEPENDENCIES = {"pytorch": 'dependencies:\n  torch: ">=2"              # better: the version that you tested\n'}
_ANY_DEPENDENCIES = 'dependencies:\n  # numpy: "1.26"           # 1.26 fits 1.26.4\n'


class _Template(Template):
    delimiter = "%"  # the manifests are full of the shell's $


def starter(preset: str, login: str) -> str:
    return filled(preset, login, {})


def filled(preset: str, login: str, blocks: Mapping[str, str]) -> str:
    """A starter in which `blocks` replace the parts that describe the host: system, dependencies, workdir, activate."""
    preset = preset if preset in PRESETS else "custom"
    parts = {
        "system": _SYSTEM.get(preset, _ANY_SYSTEM) + _DRIVER,
        "dependencies": _DEPENDENCIES.get(preset, _ANY_DEPENDENCIES),
        "workdir": "workdir: ~/project          # every command starts here\n",
        "activate": "# activate: source .venv/bin/activate\n",
        "user": f"user: {in_quotes(login)}" if login.strip() else "# user: the login that you were given",
        **blocks,
    }
    parts = {name: text.rstrip("\n") for name, text in parts.items()}
    parts["host"] = _read("host").substitute(parts).rstrip("\n")
    parts["handover"] = _read("handover").substitute().rstrip("\n")
    return _read(preset).substitute(parts)


def for_repository(**parts: str) -> str:
    return _read("repository").substitute(parts, handover=_read("handover").substitute().rstrip("\n"))


def in_quotes(text: str) -> str:
    """Any text as a scalar that YAML and JSON both read back unchanged."""
    escaped = UNREADABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))
    return escaped.replace("\ufeff", "\\ufeff")


def _read(name: str) -> _Template:
    return _Template(files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8"))
