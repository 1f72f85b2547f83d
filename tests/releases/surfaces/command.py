"""The subcommands and their options, as `--help` gives them. The story holds their exit codes."""

import io
import os
import re
import runpy
from contextlib import redirect_stdout, suppress
from importlib.metadata import distribution
from pathlib import Path
from unittest import mock

from tests.support.installation import Installation
from tests.support.portal import clean_environment

WIDE = {"COLUMNS": "2000"}
OWN_COMMANDS = ("accept_settings", "add_staff", "rebuild_inbox", "remove_second_factor")
MANAGE_HELP = f"""
from django.core.management import get_commands, load_command_class
for name in {OWN_COMMANDS}:
    print(load_command_class(get_commands()[name], name).create_parser("", name).format_help(), end="\\0")
"""


def observe(folder):
    [script] = distribution("rackproof").entry_points.select(group="console_scripts")
    main = script.load()
    listing = _printed(main, ["--help"])
    found = {"rackproof": [f"{script.name} = {script.value}", *re.findall(r"(?m)^  (--[a-z]+)", listing)]}
    for name in re.findall(r"(?m)^  ([a-z][a-z-]+)  ", listing):
        found[f"rackproof {name}"] = [] if name == "manage" else list(_options(_printed(main, [name, "--help"])))
    helps = Installation(folder, **WIDE).command("manage", "shell", "-v", "0", "-c", MANAGE_HELP).split("\0")
    for name, text in zip(OWN_COMMANDS, helps, strict=False):
        found[f"rackproof manage {name}"] = list(_options(text))
    manage = runpy.run_path(str(Path(main.__code__.co_filename).parents[1] / "manage.py"))["main"]
    return found | {"manage.py": [f"{manage.__module__}.{manage.__name__}"]}


def _printed(main, arguments):
    environment = mock.patch.dict(os.environ, clean_environment(**WIDE), clear=True)
    with environment, redirect_stdout(io.StringIO()) as output, suppress(SystemExit):
        main(arguments)
    return output.getvalue()


def _options(text):
    usage = text.partition("\n")[0].partition("[-h]")[2]
    for line in re.findall(r"(?m)^  (-\S+(?: \S+)*)", text):
        value = re.search(r" (\{\S+\}|[A-Z]\S*)", line)
        for option in re.findall(r"(?:^|, )(-[\w-]+)", line):
            yield f"{option} {'VALUE' if value else 'alone'}"
            if value and value[1].startswith("{"):
                yield from (f"{option} = {choice}" for choice in value[1].strip("{},").split(","))
    positions = re.sub(r"-[\w-]+(?: [A-Z][A-Z_.a-z]*)?|\{\S+\}", "", usage)
    yield from (f"argument {number}" for number, _ in enumerate(re.findall(r"[A-Za-z_]\w+", positions), 1))
    while (required := re.sub(r"\[[^][]*\]", "", usage)) != usage:
        usage = required
    yield from (f"needs {option}" for option in re.findall(r"(?<!\w)-[\w-]+", usage))
    arguments = re.sub(r"-[\w-]+ \S+", "", usage).split()
    yield from (f"needs argument {number}" for number, _ in enumerate(arguments, 1))
