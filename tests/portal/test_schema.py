from django.core.management import call_command


def test_the_schema_is_valid_and_has_no_warnings(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/runs/{id}/checks/{key}/accept-gap/" in (tmp_path / "schema.yaml").read_text()


def test_the_schema_and_its_reference_need_no_account(client, db):
    assert client.get("/api/v1/schema/").json()["openapi"].startswith("3.")
    assert "swagger-ui-bundle.js" in client.get("/api/").text


def test_an_unknown_call_is_a_problem_document(client, db):
    response = client.post("/api/v1/orders")
    assert (response.status_code, response["Content-Type"]) == (404, "application/problem+json")
