"""A mail server and a webhook receiver, both real and on loopback."""

import email
import email.policy
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller

from accounts.models import User
from notices import tasks
from notices.inbox import refreshing
from notices.kinds import NEWS_KINDS
from notices.models import MutedKind
from tests.support.programs import free_port


def sweep():
    """What the workers do within some seconds."""
    refreshing.notice_unrecorded_changes()
    while refreshing.follow_changes():
        pass


@pytest.fixture
def inbox(cast, api):
    """`inbox("billing")` is that person's items, through the API, once the workers have caught up.

    They are those that wait, or with `news=True` the others.
    """

    def items(who, *kinds, news=False, **query):
        sweep()
        response = api(getattr(cast, who)).get("/api/v1/inbox/", query)
        assert response.status_code == 200, response.content
        found = [item for item in response.json()["results"] if item["news"] == news]
        return [item for item in found if not kinds or item["kind"] in kinds]

    return items


class Mailbox:
    def __init__(self):
        self.received, self.refusal = [], None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if not self.refusal:
            envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.received.append(SimpleNamespace(to=envelope.rcpt_tos, message=message, body=message.get_content()))
        return "250 OK"

    def new(self):
        """What arrived since the last call, once the workers have caught up."""
        sweep()
        tasks.send_mail()
        arrived, self.received = self.received, []
        return arrived

    def new_for(self):
        return sorted(address.partition("@")[0] for mail in self.new() for address in mail.to)


@pytest.fixture
def mail_server(settings, monkeypatch):
    box = Mailbox()
    server = Controller(box, hostname="127.0.0.1", port=free_port(), server_hostname="localhost", ready_timeout=60)
    server.start()
    monkeypatch.setattr("common.sweeps._TURN_SECONDS", 300)
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_CONFIGURED, settings.EMAIL_HOST, settings.EMAIL_PORT = True, "127.0.0.1", server.port
    yield box
    server.stop()


@pytest.fixture
def mailbox(mail_server, cast):
    """Gets e-mail only about what waits: everyone has turned off the news."""
    MutedKind.objects.bulk_create(MutedKind(user=user, kind=kind) for user in User.objects.all() for kind in NEWS_KINDS)
    return mail_server


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(SimpleNamespace(path=self.path, headers=dict(self.headers), body=body))
        self.server.answer(self)

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def receivers(settings):
    """`receivers()` starts one. Set its `answer(handler)` to make it misbehave."""
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1/32")]
    started = []

    def start(tls=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.requests, server.answer = [], lambda handler: handler.reply(200, b"thanks")
        server.url = f"http://127.0.0.1:{server.server_port}/hook"
        server.handle_error = lambda *arguments: None  # the portal hangs up on those that misbehave
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        started.append(server)
        return server

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture
def receiver(receivers):
    return receivers()
