"""Retries, pages, redirects, and where the token goes."""

import json
import os
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

from portal.cli import COMMANDS
from portal.client.connection import Portal
from tests.support.programs import free_port

RUN = "0b0e7e0e-1111-4222-8333-444455556666"
ACCEPT = ("accept", RUN, "--reason", "Sound.")
EMPTY = {"results": [], "next": None}


def keys(server):
    return [request.headers["Idempotency-Key"] for request in server.requests]


def test_a_lost_answer_is_asked_for_again_with_the_same_key(scripted, rackproof):
    scripted.answer(status=None)
    scripted.answer("Bad gateway", 502)
    for _ in range(2):
        scripted.answer({"run": RUN}, 201)
    assert [rackproof(*ACCEPT).code for _ in range(2)] == [0, 0]
    first, second, third, next_command = keys(scripted)
    assert first == second == third != next_command


def test_giving_up_names_the_key_that_makes_another_try_safe(scripted, rackproof):
    scripted.answer(status=None)
    scripted.answer({"run": RUN}, 201)
    done = rackproof(*ACCEPT, "--retry-for", 0, "--json")
    assert done.code == 4
    assert rackproof(*ACCEPT, "--idempotency-key", json.loads(done.out)["error"]["idempotency_key"]).code == 0
    assert len(set(keys(scripted))) == 1


@pytest.mark.parametrize("retry_after", ["42", "Thu, 01 Jan 1970 00:00:42 GMT"])
def test_a_429_is_waited_out(scripted, rackproof, pauses, retry_after):
    scripted.answer({"code": "throttled"}, 429, Retry_After=retry_after)
    scripted.answer(EMPTY)
    assert (rackproof("orders").code, pauses) == (0, [42])


def test_a_pause_beyond_its_patience_is_not_cut_short(scripted, rackproof, pauses):
    scripted.answer({"code": "throttled"}, 429, Retry_After="3600")
    done = rackproof("orders")
    assert (done.code, pauses, len(scripted.requests)) == (4, [], 1)
    assert "3,600 s" in done.err


def test_a_closed_port_is_unreachable(scripted, rackproof, pauses):
    done = rackproof("orders", "--url", f"http://127.0.0.1:{free_port()}")
    assert done.code == 4
    assert 0 < sum(pauses) <= 15


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(scripted, servers, rackproof, status):
    elsewhere = servers()
    scripted.answer("", status, Location=f"{elsewhere.url}/api/v1/orders/")
    done = rackproof("orders")
    assert (done.code, elsewhere.requests) == (4, [])
    assert elsewhere.url in done.err


def test_every_page_is_read_and_only_from_the_portal(scripted, servers, rackproof, monkeypatch):
    elsewhere = servers()
    monkeypatch.setenv("HTTP_PROXY", elsewhere.url)
    scripted.answer({"results": [{"reference": "A"}], "next": f"{elsewhere.url}/other/?cursor=x%3D&limit=200"})
    scripted.answer({"results": [{"reference": "B"}], "next": None})
    assert json.loads(rackproof("orders", "--json").out) == [{"reference": "A"}, {"reference": "B"}]
    assert (scripted.requests[1].path, elsewhere.requests) == ("/api/v1/orders/?cursor=x%3D&limit=200", [])


@pytest.mark.parametrize(("status", "code"), [(400, 2), (413, 2), (401, 3), (403, 3), (404, 3), (409, 3)])
def test_a_refusal_has_its_exit_code_and_never_repeats_the_token(scripted, rackproof, status, code):
    scripted.answer({"code": "sample", "detail": f"No to {os.environ['RACKPROOF_TOKEN']}\x1b[2J"}, status)
    done = rackproof(*ACCEPT, "--json")
    assert (done.code, json.loads(done.out)["error"]["code"], len(scripted.requests)) == (code, "sample", 1)
    assert "\x1b" not in done.out + done.err


@pytest.mark.parametrize(("body", "status"), [("<h1>Sign in</h1>", 200), ("Not found", 404), ({"ok": True}, 200)])
@pytest.mark.parametrize("command", [("watch", RUN), ("orders",)])
def test_another_server_is_not_taken_for_the_portal(scripted, rackproof, command, body, status):
    scripted.answer(body, status)
    done = rackproof(*command)
    assert (done.code, done.out) == (4, "")
    assert "API" in done.err


def test_a_mistake_does_not_print_the_token(scripted, rackproof):
    token = os.environ["RACKPROOF_TOKEN"]
    for mistake in (
        ["--token-file", token],
        ["--tok", token],
        [f"--tokn={token}"],
        ["--token", f"{token}\nx"],
        ["--url", token],
        ["--url", scripted.url.replace("//", f"//me:{token}@")],
    ):
        assert rackproof("orders", *mistake).code == 2
    assert rackproof(f"--token={token}", "orders").code == 2
    assert scripted.requests == []


def test_a_token_file_may_come_from_windows(scripted, rackproof, tmp_path):
    (tmp_path / "token").write_text("rp_other\r\n", "utf-16")
    scripted.answer(EMPTY)
    assert rackproof("orders", "--token-file", tmp_path / "token", "--url", f"{scripted.url}/api/v1/").code == 0
    assert scripted.requests[0].headers["Authorization"] == "Bearer rp_other"


def test_the_token_leaves_this_machine_unencrypted_only_when_asked():
    from common.errors import BadInput

    with pytest.raises(BadInput, match="unencrypted"):  # making a Portal connects to nothing
        Portal("http://portal.invalid", "token")
    Portal("http://portal.invalid", "token", allow_http=True).close()


def test_a_certificate_must_be_trusted(scripted, rackproof, pauses, tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(EMPTY).encode())

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            command = ("orders", "--url", f"https://127.0.0.1:{server.server_port}")
            done = rackproof(*command)
            assert (done.code, "SSL_CERT_FILE" in done.err, pauses) == (4, True, [])
            authority.cert_pem.write_to_path(tmp_path / "authority.pem")
            monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
            assert rackproof(*command).code == 0
        finally:
            server.shutdown()


def test_a_name_cannot_lead_to_another_call(scripted, rackproof):
    assert rackproof("runs", "--environment", "..").code == 2
    scripted.answer(EMPTY)
    assert rackproof("runs", "--environment", "a?b#c").code == 0
    assert scripted.requests[0].path == "/api/v1/orders/SAMPLE/environments/a%3Fb%23c/runs/?limit=200"


def test_the_client_imports_no_django():
    modules = ", ".join(f"portal.commands.{name}" for name in ("running", "deciding", "asking", "fetching"))
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'django' not in sys.modules"], check=True)


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "manage"])
def test_every_command_has_help_and_is_documented(rackproof, request, name):
    done = rackproof(name, "--help")
    assert (done.code, done.out.startswith(f"usage: rackproof {name}")) == (0, True)
    assert f"rackproof {name}" in (request.config.rootpath / "docs" / "commands.md").read_text()
