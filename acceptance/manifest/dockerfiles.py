"""What a Dockerfile says of its last stage. Nothing in it is run."""

import json
import re
import shlex
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Stage:
    image: str = ""  # the published one that it builds on
    workdir: str = ""
    entrypoint: tuple[str, ...] = ()
    cmd: tuple[str, ...] = ()

    @property
    def command(self) -> str:
        """As a shell command that starts in `workdir`."""
        command = " ".join((*self.entrypoint, *self.cmd))
        if folder := self.workdir.rstrip("/"):
            return re.sub(rf"(?<![\w./-]){re.escape(folder)}/", "./", command)
        return command


def last_stage(text: str) -> Stage:
    text = re.sub(r"(?m)^[ \t]*#.*\n?", "", text.replace("\r\n", "\n"))
    text = re.sub(r"(?ms)<<-?[\"']?(\w+).*?^\s*\1$", "", re.sub(r"\\[ \t]*\n", " ", text))
    arguments: dict[str, str] = {}
    stages: dict[str, Stage] = {}
    name = ""
    for word, rest in re.findall(r"(?m)^[ \t]*(\w+)[ \t]+(\S.*?)[ \t]*$", text):
        match word.upper():
            case "ARG" if not stages:
                pairs = re.findall(r"(\w+)=(\S*)", rest)
                arguments |= {key: _filled(value.strip("\"'"), arguments) for key, value in pairs}
            case "FROM":
                image, *alias = [one for one in _filled(rest, arguments).split() if not one.startswith("--")] or [""]
                name = alias[-1].lower() if alias else ""
                stages[name] = stages.get(image.lower()) or Stage(image)
            case "WORKDIR" if stages:
                stages[name] = replace(stages[name], workdir=rest.strip("\"'"))
            case "ENTRYPOINT" if stages:
                stages[name] = replace(stages[name], entrypoint=_words(rest))
            case "CMD" if stages:
                stages[name] = replace(stages[name], cmd=_words(rest))
    return stages.get(name, Stage())


def _filled(text: str, arguments: dict[str, str]) -> str:
    """An argument with no default stays as it is."""
    pattern = r"\$(?:\{(\w+)(?::-([^}]*))?\}|(\w+))"
    return re.sub(pattern, lambda one: arguments.get(one[1] or one[3]) or one[2] or one[0], text)


def _words(text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.quote(word) for word in json.loads(text)) if text.startswith("[") else (text,)
    except (ValueError, TypeError, RecursionError):
        return (text,)
