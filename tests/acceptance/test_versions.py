"""Writing manifest versions, in the editor and through the API."""

import hashlib
import html

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from acceptance.models import ManifestVersion

SOURCE = "format: 1\napplication: {name: zählen, version: 3.10}\nworkdir: /work\nexecution:\n  run: ./count\n"


@pytest.fixture
def manifests(order):
    return f"/api/v1/orders/{order.code}/environments/default/manifests/"


@pytest.fixture
def editor(order):
    return f"/orders/{order.code}/environments/default/new-manifest/"


@pytest.mark.parametrize(("who", "status"), [("colleague", 201), ("viewer", 403), ("operator", 403), ("outsider", 404)])
def test_only_members_write_versions(api, cast, manifests, who, status):
    assert api(getattr(cast, who)).post(manifests, {"source": SOURCE}).status_code == status
    assert ManifestVersion.objects.count() == (status == 201)


def test_a_run_needs_a_member_and_a_live_delivery_but_no_payment(api, cast, manifests, request):
    runs = f"/api/v1/manifests/{api(cast.customer).post(manifests, {'source': SOURCE}).json()['id']}/runs/"
    assert api(cast.customer).post(runs).json()["code"] == "no_live_delivery"
    request.getfixturevalue("delivered")
    assert [api(user).post(runs).status_code for user in (cast.operator, cast.viewer, cast.customer)] == [403, 403, 201]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(signed_in, cast, editor, encoding):
    upload = SimpleUploadedFile("manifest.yaml", SOURCE.replace("\n", "\r\n").encode(encoding))
    assert signed_in(cast.customer).post(editor, {"source": "left over", "file": upload}).status_code == 302
    version = ManifestVersion.objects.get()
    assert (version.sha256, version.application) == (hashlib.sha256(SOURCE.encode()).hexdigest(), "zählen 3.10")


@pytest.mark.parametrize(
    ("source", "status", "said"),
    [
        (SOURCE.replace("workdir", "wrokdir"), 400, "Line 3"),
        (SOURCE.replace("  run", "\trun"), 400, "Line 5"),
        (SOURCE + "workdir: /other\n", 400, "Line 6"),
        (SOURCE.replace("format: 1", "format: 2"), 400, "Line 1"),
        (SOURCE + "env: {TOKEN: hf_" + "aB3dE6gH9j" * 3 + "kLmN}\n", 400, "secrets"),
        (SOURCE + "#" * 300_000, 413, "256 KiB"),
    ],
    ids=["misspelt", "tab", "duplicate", "later format", "token", "too large"],
)
def test_bad_input_names_its_cause_and_the_editor_keeps_it(
    api, signed_in, cast, manifests, editor, source, status, said
):
    answer = api(cast.customer).post(manifests, {"source": source})
    assert (answer.status_code, answer["Content-Type"]) == (status, "application/problem+json")
    assert said in answer.json()["detail"]
    page = signed_in(cast.customer).post(editor, {"source": source})
    assert page.status_code == status
    assert said in page.text
    assert source in html.unescape(page.text)
    assert not ManifestVersion.objects.exists()


def test_the_editor_starts_from_the_preset_and_takes_pasted_dependencies(api, signed_in, cast, editor, manifests):
    client = signed_in(cast.customer)
    starter = client.get(editor).context["source"]
    assert starter.count("#") > 5
    page = client.post(editor, {"source": starter, "packages": "numpy==1.26.4\r\ntorch==2.10\r\n"})
    assert not ManifestVersion.objects.exists()
    client.post(editor, {"source": page.context["source"]})
    dependencies = ManifestVersion.objects.get().manifest.dependencies
    assert (dependencies["numpy"], dependencies["torch"]) == ("1.26.4", "2.10")

    draft = manifests.replace("manifests/", "draft/")
    assert "numpy" in api(cast.customer).get(draft).json()["source"]
    assert "scipy" in api(cast.customer).post(draft, {"source": SOURCE, "packages": "scipy==1.14.0"}).json()["source"]
    assert api(cast.customer).post(draft, {"source": SOURCE, "packages": "Dear support,"}).status_code == 400
