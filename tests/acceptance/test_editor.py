"""What the server does for the manifest editor."""

import html
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from acceptance.actions.environments import add_version
from acceptance.manifest import json_schema, load_manifest
from acceptance.manifest.drafts import without_reason
from acceptance.manifest.outline import outline
from acceptance.models import ManifestVersion

SOURCE = "format: 1\napplication: {name: count}\nworkdir: /work\nexecution:\n  run: ./count\n"
CHANGED = SOURCE + "change:\n  reason: Faster\n  owner: Ann\n  inputs: More clips\n"


@pytest.fixture
def editor(order):
    return reverse("manifest-new", args=[order.code, "default"])


@pytest.fixture
def check(order):
    return reverse("manifest-check", args=[order.code, "default"])


def test_the_schema_explains_every_key():
    schema = json_schema()
    keys = [
        (section["title"], *key)
        for section in (schema, *schema["$defs"].values())
        for key in section["properties"].items()
    ]
    assert [(section, name) for section, name, key in keys if not key.get("description")] == []


def test_the_outline_has_the_schemas_keys_and_values():
    keys = outline()["keys"]
    number = keys["result"]["keys"]["number"]["keys"]
    assert [name for name, key in keys.items() if key["required"]] == ["format", "application", "workdir", "execution"]
    assert (keys["result"]["list"], number["field"]["required"], number["max"]["values"]) == (True, True, ["reference"])
    assert keys["access"]["keys"]["paths"]["any"]["values"] == ["read", "write"]
    assert keys["result"]["keys"]["affects_service"]["values"] == ["true", "false"]


@pytest.mark.parametrize("source", [SOURCE, SOURCE + "<b>: 1\n", SOURCE + "\tx", "", "#" * 300_000], ids=range(5))
def test_a_check_says_what_saving_would_and_stores_nothing(signed_in, cast, editor, check, source):
    client = signed_in(cast.customer)
    with CaptureQueriesContext(connection) as queries:
        marks = client.post(check, {"source": source}).json()["marks"]
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    saved = client.post(editor, {"source": source})
    refused = [] if saved.status_code == 302 else saved.context["errors"]
    assert [(mark.get("line"), mark["message"]) for mark in marks] == [(e.get("line"), e["message"]) for e in refused]
    assert bool(marks) == (source != SOURCE)
    assert not any("<b>" in mark["html"] or "`" in mark["html"] for mark in marks)


@pytest.mark.parametrize("who", ["viewer", "operator"])
def test_only_those_who_may_save_may_check(signed_in, cast, check, who):
    assert signed_in(getattr(cast, who)).post(check, {"source": SOURCE}).status_code == 403


def test_a_new_version_starts_without_the_last_ones_reason(signed_in, api, cast, order, editor, check):
    add_version(actor=cast.customer, environment=order.environments.get(), source=CHANGED)
    client = signed_in(cast.customer)
    draft = api(cast.customer).get(reverse("api:manifest-draft", args=[order.code, "default"])).json()["source"]
    for page in (client.get(editor), client.get(editor + "?from=1")):
        assert page.context["source"] == draft and "Its reason is left out" in page.text
    assert dict(load_manifest(draft).change) == {"reason": None, "owner": "Ann", "inputs": None}
    assert client.post(check, {"source": draft}).json() == {"marks": [], "saved_as": None}

    [mark] = client.post(check, {"source": CHANGED + "launch: By hand\n"}).json()["marks"]
    assert (mark["line"], mark["severity"]) == (7, "warning") and "version 1’s reason" in mark["message"]
    assert client.post(check, {"source": CHANGED.replace("\n", "\r\n")}).json()["saved_as"] == 1


def test_only_a_candidates_correction_keeps_its_declared_inputs(rental, signed_in, cast, editor):
    rental.adopt(rental.run(change={"reason": "First", "inputs": "The first set"}))
    add_version(actor=cast.customer, environment=rental.order.environments.get(), source=CHANGED)
    drafts = [signed_in(cast.customer).get(f"{editor}?from={number}").context["source"] for number in (1, 2)]
    assert [load_manifest(draft).change.inputs for draft in drafts] == [None, "More clips"]


@pytest.mark.parametrize(
    "source",
    [
        "change:\n  reason: Faster  # much\n# kept\n" + SOURCE,
        "change:\n  reason: |\n    Faster\n    by far\n\n# kept\n" + SOURCE,
        SOURCE + "# kept\nchange: {owner: 'A: \"n\"',\n  reason: Faster}",
        json.dumps(load_manifest(CHANGED).model_dump(exclude_unset=True) | {"launch": "# kept 😀"}, indent="\t"),
    ],
    ids=["plain", "block", "flow", "json"],
)
def test_only_the_reason_goes_however_it_was_written(source):
    edited = without_reason(source, keep_inputs=True)
    before, after = load_manifest(source).model_dump(), load_manifest(edited).model_dump()
    assert after == before | {"change": before["change"] | {"reason": None}}
    assert "Faster" not in edited and "# kept" in edited


def test_a_reason_that_another_key_points_to_stays():
    source = SOURCE + "change: {reason: &why Faster}\nlaunch: *why\n"
    assert without_reason(source, keep_inputs=False) == source


def test_a_surveys_packages_join_what_was_typed(rental, signed_in, cast, editor):
    client, typed = signed_in(cast.customer), {"source": CHANGED, "packages": "scipy", "add_surveyed": ""}
    page = client.post(editor, typed)
    assert "No survey has finished" in page.text and page.context["source"] == CHANGED
    survey = rental.finish("surveys", rental.post(f"{rental.environment}surveys/"))
    page = client.post(editor, typed)
    assert page.context["source"].startswith(CHANGED) and page.context["boxes"].packages == "scipy"
    assert load_manifest(page.context["source"]).dependencies == load_manifest(survey["draft"]).dependencies
    assert "are now under" in page.text and not ManifestVersion.objects.exists()


def test_a_refused_file_or_an_expired_session_gives_the_typed_text_back(client, signed_in, cast, editor):
    page = signed_in(cast.customer).post(editor, {"source": CHANGED, "file": SimpleUploadedFile("m.yaml", b"no: 1")})
    assert (page.status_code, page.context["source"]) == (400, "no: 1") and CHANGED in page.text
    typed = CHANGED + "# </textarea>"
    page = client.post(editor, {"source": typed})
    assert page.status_code == 403 and html.escape(typed) in page.text
    assert client.get(editor).url.startswith("/accounts/login/?next=")
    assert not ManifestVersion.objects.exists()
