"""A server on loopback that answers from a script, for what a sound portal never does."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from portal.cli import main

TOKEN = "rp_sample-token"


class Scripted(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.requests = [], []

    def answer(self, body=None, status=200, **headers):
        """A status of None hangs up without a word."""
        self.answers.append((status, body, {name.replace("_", "-"): value for name, value in headers.items()}))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=sent))
        status, body, headers = self.server.answers.pop(0)
        if status is None:
            return
        kind = "application/problem+json" if status >= 400 else "application/json"
        self.send_response(status)
        for name, value in {"Content-Type": "text/html" if isinstance(body, str) else kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def servers():
    started = []

    def start():
        started.append(Scripted())
        threading.Thread(target=started[-1].serve_forever, args=[0.01], daemon=True).start()
        return started[-1]

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture
def rackproof(capsys, monkeypatch):
    for name in [name for name in os.environ if name.startswith("RACKPROOF_") or name == "FORCE_COLOR"]:
        monkeypatch.delenv(name)

    def call(*arguments):
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as exit:
            code = exit.code
        out, err = capsys.readouterr()
        assert os.environ.get("RACKPROOF_TOKEN", "").strip() not in out + err or not os.environ.get("RACKPROOF_TOKEN")
        return SimpleNamespace(code=code, out=out, err=err)

    return call


@pytest.fixture
def pauses(monkeypatch):
    """The client's clock moves only when it sleeps."""
    slept = []
    clock = SimpleNamespace(sleep=slept.append, monotonic=lambda: sum(slept), time=lambda: 0)
    for module in ("connection", "watching"):
        monkeypatch.setattr(f"portal.client.{module}.time", clock)
    return slept


@pytest.fixture
def scripted(servers, rackproof, pauses, monkeypatch):
    server = servers()
    for name, value in {"URL": server.url, "TOKEN": TOKEN, "ORDER": "SAMPLE"}.items():
        monkeypatch.setenv(f"RACKPROOF_{name}", value)
    return server
