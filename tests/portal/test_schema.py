import json
import re
import subprocess

import pytest
from django.core.management import call_command

from tests.support.portal import RACKPROOF, clean_environment
from tests.support.programs import free_port


@pytest.mark.slow
def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/runs/{id}/checks/{key}/accept-gap/" in (tmp_path / "schema.yaml").read_text()


def test_the_schema_and_its_reference_need_no_account(client, db):
    assert client.get("/api/v1/schema/").json()["openapi"].startswith("3.")
    assert "swagger-ui-bundle.js" in client.get("/api/").text


def test_an_unknown_call_is_a_problem_document(client, db):
    response = client.post("/api/v1/orders")
    assert (response.status_code, response["Content-Type"]) == (404, "application/problem+json")


@pytest.mark.slow
def test_the_schema_is_the_same_on_any_installation(client, db, tmp_path):
    """This one has PostgreSQL, which bounds numbers otherwise than SQLite. Nothing answers at its address."""
    settings = {
        "RACKPROOF_DATA_DIR": str(tmp_path),
        "DATABASE_URL": f"postgres://sample@127.0.0.1:{free_port()}/sample",
        "RACKPROOF_URL": "https://portal.example.com",
        "RACKPROOF_REQUIRE_STAFF_TOTP": "1",
        "TZ": "Asia/Tokyo",
    }
    command = [*RACKPROOF, "manage", "spectacular", "--format", "openapi-json"]
    other = subprocess.run(command, env=clean_environment(**settings), capture_output=True, text=True, check=True)
    assert json.loads(other.stdout) == client.get("/api/v1/schema/").json()


@pytest.mark.slow
def test_operations_and_parameters_have_names_fit_for_a_generated_client(client, db):
    paths = client.get("/api/v1/schema/").json()["paths"]
    for path, operations in paths.items():
        for operation in operations.values():
            assert operation["operationId"].isidentifier()
            named = {one["name"] for one in operation.get("parameters", ()) if one["in"] == "path"}
            assert named == set(re.findall(r"{(\w+)}", path))
    assert paths["/api/v1/runs/{id}/accept/"]["post"]["operationId"] == "runs_accept"
    assert paths["/api/v1/teams/{id}/webhooks/"]["post"]["operationId"] == "teams_webhooks_create"
    assert paths["/api/v1/reports/{reference}/links/"]["get"]["operationId"] == "reports_links_list"
