import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from acceptance.manifest import load_manifest
from acceptance.manifest.drafts import draft_from_survey, with_dependencies
from acceptance.manifest.starters import PRESETS, starter
from acceptance.manifest.versions import satisfies
from common.errors import BadInput

BASE = "format: 1  # ours\napplication: {name: a, version: 3.10}\nworkdir: ~\nexecution: {run: x}\n"
PASTED = {"NumPy": "2.10", "torch": ">=2,<3", "rich": None}


def draft(observed, **typed):
    return draft_from_survey(
        **{"preset": "pytorch", "login": "me", "workdir": "w", "activate": ""} | typed, observed=observed
    )


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("login", ["render", "007", 'a": %user $x', ""])
def test_each_starter_is_valid_and_judges_its_output(preset, login):
    manifest = load_manifest(starter(preset, login))
    assert manifest.access.user == (login or None)
    assert manifest.result and manifest.export and manifest.execution.gpus == 1


@pytest.mark.parametrize("preset", PRESETS)
def test_each_starter_shows_a_number_images_and_a_source_that_load(preset):
    source = re.sub(r"(?m)^  # (- name:|  number:|  images:)", r"  \1", starter(preset, "me"))
    manifest = load_manifest(source.replace("# source:", "source:").replace("its full hash", "a" * 40))
    assert {"number", "images"} <= {one.kind for one in manifest.result} and manifest.source


def test_a_draft_states_what_was_found():
    observed = {"os": "Ubuntu 22.04.4 LTS", "python": "3.10", "driver": "535.104.05", "cuda": "N/A"}
    observed |= {"package:torch": "2.13.0+cpu", "package:local": "", "package:two words": "1"}
    source = draft(observed, workdir="/srv/a: b", activate="source env/bin/activate\nexport A=1")
    manifest = load_manifest(source)
    assert manifest.system.model_dump(exclude_none=True) == {key: observed[key] for key in ("os", "python", "driver")}
    assert manifest.dependencies == {"local": None, "torch": "2.13.0+cpu"} and "1 package." in source
    assert (manifest.workdir, manifest.activate) == ("/srv/a: b", "source env/bin/activate\nexport A=1")


@settings(derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.text() | st.sampled_from(['1"\nworkdir: /x', "1 # a", "%host", ">=1", "null", "1\u2028x", "hf_" + "a1" * 17]))
def test_host_text_stays_text(text):
    manifest = load_manifest(draft({"os": text, "driver": text, "package:a": text, f"package:b{text}": "1"}))
    assert manifest.system.os in (None, text.strip())
    assert manifest.dependencies.get("a") is None or satisfies(text, manifest.dependencies["a"])
    rest = {"system", "dependencies"}
    assert manifest.model_dump(exclude=rest) == load_manifest(draft({})).model_dump(exclude=rest)


@pytest.mark.parametrize(
    "source",
    [
        BASE,
        BASE.rstrip(),
        BASE + "...\n",
        BASE + "dependencies:  # none yet\n  # a: 1\nlaunch: x\n",
        BASE + "dependencies: null\n",
        BASE + "dependencies: {}\n",
        BASE + "dependencies: {numpy: 1.26, kept: 1.10}  # ours\n",
        BASE + "dependencies:\n    numpy: 1.26  # why\n    kept: 1.10  # ours\n\n# next\nlaunch: x\n",
        BASE + "dependencies:\n  kept: 1.10\n  numpy:",
        starter("pytorch", "render"),
        starter("blender", "render"),
        json.dumps({"format": 1, "application": {"name": "é"}, "workdir": "w", "execution": {"run": "x"}}, indent="\t"),
    ],
    ids=range(12),
)
def test_pasted_packages_join_and_all_else_stays_as_typed(source):
    edited = with_dependencies(source, PASTED)
    before, after = load_manifest(source), load_manifest(edited)
    assert {name.lower(): wanted for name, wanted in after.dependencies.items()} == before.dependencies | {
        name.lower(): wanted for name, wanted in PASTED.items()
    }
    assert after.model_dump(exclude={"dependencies"}) == before.model_dump(exclude={"dependencies"})
    for line in source.splitlines():
        touched = any(word in line for word in ("dependencies", "numpy", "torch:"))
        assert (line.partition("#")[2] if touched else line) in edited
    assert with_dependencies(edited, PASTED) == edited
    if source.startswith("{"):
        assert json.loads(edited)["dependencies"]["torch"] == ">=2,<3"


@pytest.mark.parametrize(
    "source, packages, says",
    [
        (BASE, {"a\nworkdir": "1"}, "one line"),
        (BASE, {"a": "=>1"}, "range such as"),
        (BASE + "dependencies: [numpy]\n", PASTED, "Line 5: Write `dependencies`"),
        (BASE + "env: &e {A: 1}\ndependencies: *e\n", PASTED, "Line 6: Write `dependencies`"),
        ("", PASTED, "format: 1"),
    ],
)
def test_what_cannot_be_added_is_refused(source, packages, says):
    with pytest.raises(BadInput, match=says):
        with_dependencies(source, packages)
