"""The keys with which a manifest builds its environment."""

import json

import jsonschema
import pytest

from acceptance.manifest import ManifestError, json_schema, load_manifest
from acceptance.manifest.changes import compare, loosened

PINNED = f"tool@sha256:{'0' * 64}"
WHOLE = {
    "format": 1,
    "application": {"name": "embed"},
    "source": {"git": "git@example.com:acme/embed.git", "commit": "1" * 40},
    "container": {"image": PINNED, "options": ["--shm-size 8g", "--env", "A=b c"]},
    "setup": {"run": "uv sync --frozen"},
    "lock": "uv.lock",
    "service": {"start": "serve", "ready": "ask"},
    "execution": {"run": "load"},
}


def manifest(**sections):
    return load_manifest(json.dumps(WHOLE | sections))


def test_a_source_stands_in_for_the_workdir_in_the_schema_too():
    jsonschema.validate(WHOLE, json_schema())
    assert manifest().workdir == "."
    without = {key: value for key, value in WHOLE.items() if key != "source"}
    assert not jsonschema.Draft202012Validator(json_schema()).is_valid(without)
    with pytest.raises(ManifestError, match="`workdir` is required"):
        manifest(source=None)


def test_options_mean_the_same_as_text_and_as_a_list():
    as_text = manifest(container={"image": PINNED, "options": "--shm-size 8g\n--env 'A=b c'"})
    assert as_text.container.options == manifest().container.options == ("--shm-size", "8g", "--env", "A=b c")


@pytest.mark.parametrize(
    "sections, message",
    [
        ({"source": {"git": "repository", "commit": "main"}}, "full commit hash"),
        ({"source": {"git": "repository", "commit": "1d7cdb3"}}, "git rev-parse HEAD"),
        ({"source": {"git": "--upload-pack=x", "commit": "1" * 40}}, "a URL or a path"),
        ({"workdir": "../elsewhere"}, "inside the checkout"),
        ({"secrets_file": ".env"}, "holds no secrets"),
        ({"env": {"RACKPROOF_SOURCE": "/"}}, "set by Rackproof"),
        ({"container": {"image": "--privileged"}}, "an image's name alone"),
        ({"container": {"image": "tool", "options": "-it"}}, "cannot have `-it`"),
        ({"container": {"image": "tool", "options": "other-image"}}, "must be options"),
        ({"container": {"image": "tool", "options": "--env 'A"}}, "never closed"),
        ({"container": {"image": "tool", "engine": "lxc"}}, "`docker` or `podman`"),
        ({"service": {"start": "serve"}}, "`service.ready` is required"),
    ],
)
def test_a_mistake_is_named(sections, message):
    with pytest.raises(ManifestError, match=message):
        manifest(**sections)


@pytest.mark.parametrize(
    "sections, row, loosening",
    [
        ({"source": WHOLE["source"] | {"commit": "2" * 40}}, "Commit", None),
        ({"source": None, "workdir": "."}, "Commit", "setup"),
        ({"setup": {"run": "uv sync"}}, "Set-up", None),
        ({"container": {"image": f"tool@sha256:{'1' * 64}"}}, "Container", None),
        ({"container": {"image": "tool:latest"}}, "Container", "setup"),
        ({"container": None}, "Container", "setup"),
        ({"lock": "next.lock"}, "Lock file", None),
        ({"lock": None}, "Lock file", "inventory"),
        ({"service": {"start": "serve --faster", "ready": "ask"}}, "Service", None),
        ({"service": {"start": "serve", "ready": "true"}}, "Service", "execution-service"),
        ({"service": None}, "Service", "execution-service"),
    ],
)
def test_each_key_is_in_the_change_record_and_asking_less_is_a_loosening(sections, row, loosening):
    before, after = manifest(), manifest(**sections)
    assert row in [one.item for one in compare(before, after).changed]
    assert [one.key for one in loosened(before, after)] == [loosening] * bool(loosening)
