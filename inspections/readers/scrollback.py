"""Undo what terminals, mail and chat do to text, and split a scrollback at its prompts."""

import re
from dataclasses import dataclass

from common.errors import TooLarge
from common.text import decode, strip_escapes
from inspections.readers.values import limit

MAX_BYTES = 32 * 2**20
MAX_COMMANDS = 10_000

_LOOKALIKES = {"\xa0": " ", "\u202f": " ", "\u2009": " ", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2013": "-"}
_INVISIBLE = re.compile("[\ufeff\u200b\x07\x1a]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_QUOTE = re.compile(r"^(?: {0,3}>){1,10} ?", re.MULTILINE)
_FENCE = re.compile(r"^ {0,8}(?:```|~~~)[\w-]{0,20} {0,8}$|^ {0,8}```|```$", re.MULTILINE)
_LOG_TIME = re.compile(r"^\d{4}-\d\d-\d\dT[\d:.]{8,18}Z ", re.MULTILINE)  # docker, kubectl and CI logs

GPU_TOOLS = r"(?:nvidia-smi|amd-smi|rocm-smi|dcgmi|nvbandwidth|gpu[_-]burn|\w{1,30}_perf(?:_mpi)?)(?:\.exe)?(?![^ \n])"
_OTHER_TOOLS = (
    r"(?:dmesg|journalctl|mpirun|echo \$\?|(?:pip3?|uv pip|python[\d.]{0,5} -m pip) (?:freeze|list)"
    r"|(?:conda|mamba|micromamba) (?:env export|export|list))(?![^ \n])"
)
_TOOL = rf"(?:(?:sudo|time|[A-Z_]{{1,40}}=\S{{0,200}}) ){{0,6}}(?:[\w.~/-]{{0,100}}/)?(?:{GPU_TOOLS}|{_OTHER_TOOLS})"
_PROMPT = re.compile(
    r"^ {0,8}(?:\([\w./ -]{1,60}\) )?(?:"
    r"\[?[\w.-]{1,40}@[\w.-]{1,80}(?:[: ][^\n$#%]{0,200})?\]? ?[$#%](?: |$)"
    r"|(?:PS )?[A-Z]:\\[^\n>]{0,200}> ?|(?:ba|z)?sh-[\d.]{1,8}[$#] |[$❯](?: |$)"
    # These also start comments and prose, so they count only in front of a tool that we know.
    rf"|(?:[#%!+] ?|➜ +\S{{1,80}} |\S{{1,80}} ?[$#] )(?={_TOOL})"
    rf"|(?={_TOOL}(?: *$| +(?:-|\||\d+ *$|(?:nvlink|topo|diag|static|metric|xgmi|list)\b)))"
    r")(?P<command>(?:[^\n]{0,8000}\\\n){0,50}[^\n]*)\n?",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Passage:
    """What one command printed, or text whose command is unknown."""

    text: str
    command: str = ""

    @property
    def ended(self) -> bool:
        """False when the last line may have been cut short."""
        return self.text.endswith("\n")


def clean(data: bytes | str) -> str:
    size = len(data) if isinstance(data, bytes) or len(data) > MAX_BYTES else len(data.encode(errors="replace"))
    if size > MAX_BYTES:
        raise TooLarge("output_too_large", "This is larger than 32 MiB. Send only the part that the tools printed.")
    text = strip_escapes(decode(data) if isinstance(data, bytes) else data)
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n")
    for lookalike, plain in _LOOKALIKES.items():
        text = text.replace(lookalike, plain)
    text = _UNPRINTABLE.sub("\ufffd", _INVISIBLE.sub("", text.rstrip("\x00")))
    text = re.sub("\n\n\n+", "\n\n", text)
    if "Z " in text:
        text = _LOG_TIME.sub("", text)
    if ">" in text:
        text = _QUOTE.sub("", text)
    return _FENCE.sub("", text) if "```" in text or "~~~" in text else text


def passages(text: str) -> list[Passage]:
    found: list[Passage] = []
    start, command = 0, ""
    for prompt in _PROMPT.finditer(text):
        found.append(Passage(text[start : prompt.start()], command))
        limit(len(found), MAX_COMMANDS, "commands")
        start, command = prompt.end(), " ".join(prompt["command"][:20_000].replace("\\\n", "").split())
    found.append(Passage(text[start:], command))
    return [passage for passage in found if passage.command or passage.text.strip()]
