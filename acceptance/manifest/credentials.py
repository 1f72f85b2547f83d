"""Keys and tokens that must never be stored in a manifest. No message repeats one."""

import re
from collections.abc import Iterator

from acceptance.manifest.document import Node
from acceptance.manifest.errors import LineError

_ADVICE = "Remove it, keep the value on the host, and list its variable's name under `secrets`."
_SHORTEST = len("://:abc@")

_PRIVATE_KEY = re.compile(
    r"BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY|PuTTY-User-Key-File-[0-9]|b3BlbnNzaC1rZXktdjE|AGE-SECRET-KEY-1[A-Z0-9]{20}"
)
_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        (?:hf|api_org)_[A-Za-z0-9]{30}
      | gh[pousr]_[A-Za-z0-9]{30} | github_pat_\w{30} | glpat-[\w-]{20}
      | (?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])
      | xox[abeprs]-[0-9][\w-]{15} | AIza[\w-]{35} | npm_[A-Za-z0-9]{36} | pypi-AgE[\w-]{30}
      | sk-(?:proj|ant|svcacct)-[\w-]{30} | sk-[A-Za-z0-9]{32} | [sr]k_live_[A-Za-z0-9]{20}
      | nvapi-[\w-]{40} | dckr_pat_[\w-]{20} | wandb_v1_\w{30}
      | rpt_[0-9a-f]{48}
      | eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{10}
    )""",
    re.VERBOSE | re.ASCII,
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,200}:(?![$<{*%])[^\s/@$]{3,200}@")
# Where the text around a value says that it is a credential, a value that looks random is taken for one.
_NAMED = re.compile(
    r"""(?:(?:(?<![a-z])token|secret|password|passwd|(?:api|access|secret|private)[_-]?key)["']?[ ]{0,3}[:=][ ]{0,3}
      | --(?:token|password|api-key)[ ] | bearer[ ] | authorization:[ ]basic[ ] | wandb[ ]login[ ]
    )["']?([A-Za-z0-9][A-Za-z0-9+/_=-]{15,300})(?![\w.($/-])""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def credential_in(text: str) -> str:
    """What kind of credential the text holds; empty when it holds none."""
    if len(text) < _SHORTEST:
        return ""
    if _PRIVATE_KEY.search(text):
        return "a private key"
    if _TOKEN.search(text) or any(_looks_random(match[1]) for match in _NAMED.finditer(text)):
        return "a token"
    return "a password in an address" if _URL_PASSWORD.search(text) else ""


def _looks_random(value: str) -> bool:
    """Paths and names are words joined by punctuation; a token has a long stretch of letters mixed with digits."""
    if re.fullmatch(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", value):
        return True
    stretches = re.findall(r"[A-Za-z0-9]{12,}", value)
    return any(re.search(r"[A-Za-z][0-9]+[A-Za-z]", stretch) for stretch in stretches)


def in_source(source: str) -> Iterator[LineError]:
    """Comments included, and before parsing, so that no other message can quote one."""
    for number, line in enumerate(source.split("\n"), 1):
        if kind := credential_in(line):
            yield LineError(number, f"This looks like {kind}. {_ADVICE}")


def in_values(node: Node) -> Iterator[LineError]:
    """Those that an escape or a folded line hid from `in_source`."""
    if isinstance(node.value, str) and (kind := credential_in(node.value)):
        yield LineError(node.line, f"This looks like {kind}. {_ADVICE}")
    elif isinstance(node.value, list | dict):
        for child in node.value.values() if isinstance(node.value, dict) else node.value:
            yield from in_values(child)


def in_env(root: Node) -> Iterator[LineError]:
    """A declared secret whose value is written out, whatever the value looks like."""
    sections = root.value if isinstance(root.value, dict) else {}
    if "env" not in sections or "secrets" not in sections or not isinstance(sections["env"].value, dict):
        return
    declared = sections["secrets"].plain()
    names = {name for name in (declared if isinstance(declared, list) else [declared]) if isinstance(name, str)}
    for name, line in sections["env"].key_lines.items():
        if name in names:
            yield LineError(line, "This variable is listed under `secrets`, so its value stays on the host. Remove it.")
