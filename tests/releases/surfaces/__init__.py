"""What programs rely on in a release, as facts that every later release must still show.

Each module's `observe(folder)` gives facts by subject, and reaches Rackproof only as such a program could. A later
release may add facts, except those that start with "needs ": it may not ask more of a caller.
"""

import json
from importlib import import_module

SURFACES = ("schema", "story", "command", "settings", "routes", "python")


def observe(surface, folder):
    found = import_module(f"{__name__}.{surface}").observe(folder)
    return {subject: sorted(set(facts)) for subject, facts in found.items()}


def write(sample, surface, found):
    with (sample / f"{surface}.jsonl").open("x") as file:
        file.writelines(json.dumps(line, separators=(",", ":")) + "\n" for line in found.items())


def read(sample, surface):
    return dict(map(json.loads, (sample / f"{surface}.jsonl").read_text().splitlines()))


def broken(then, now):
    for subject, facts in then.items():
        if subject not in now:
            yield f"{subject}: is gone"
            continue
        lost, gained = sorted({*facts} - {*now[subject]}), sorted({*now[subject]} - {*facts})
        yield from (f"{subject}: now {fact}" for fact in gained if fact.startswith("needs "))
        for fact in (fact for fact in lost if not fact.startswith("needs ")):
            instead = [new for new in gained if new.split()[0] == fact.split()[0]]
            yield f"{subject}: lost {fact}" + (f" (has {', '.join(instead[:3])})" if instead else "")
