"""The files in deploy/, and an empty `rackproof serve` behind the real nginx."""

import asyncio
import re
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from portal.urls import sockets
from tests.support.installation import PASSWORD, Installation
from tests.support.programs import free_port, listening, need, wait_for

DEPLOY = Path(__file__).parents[2] / "deploy"


def test_systemd_accepts_the_units(tmp_path, system_programs):
    for unit in DEPLOY.glob("*.service"):
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/rackproof", sys.prefix))
    units = list(tmp_path.iterdir())
    done = subprocess.run([need("systemd-analyze"), "verify", *units], capture_output=True, text=True)
    assert (len(units), done.returncode, "rackproof" in done.stderr) == (2, 0, False), done.stderr


@pytest.fixture(scope="module")
def portal(tmp_path_factory, system_programs):
    folder, port = tmp_path_factory.mktemp("proxy"), free_port()
    nginx = need("nginx")
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=portal -addext subjectAltName=IP:127.0.0.1"
    openssl = [need("openssl"), *certificate.split(), "-keyout", "privkey.pem", "-out", "fullchain.pem"]
    subprocess.run(openssl, cwd=folder, check=True, capture_output=True)
    settings = {"RACKPROOF_URL": f"https://127.0.0.1:{port}", "RACKPROOF_LOG_REQUESTS": "1"}
    with Installation(folder, **settings).migrated() as portal:
        site = (DEPLOY / "nginx.conf").read_text()
        for old, new in {
            "127.0.0.1:8000": f"127.0.0.1:{portal.port}",
            "listen 80;": f"listen 127.0.0.1:{free_port()};",
            "listen 443 ": f"listen 127.0.0.1:{port} ",
            "/etc/ssl/rackproof": str(folder),
            "/var/log/nginx": str(folder),
        }.items():
            site = site.replace(old, new)
        spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        main = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {spools}\n{site} }}"
        (folder / "nginx.conf").write_text(main)
        proxy = portal.enter_context(subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]))
        portal.callback(proxy.terminate)
        portal.web = portal.process("web", "serve", "--port", portal.port)
        portal.link = portal.web.wait_until(lambda: re.search(r"https\S+/setup/\S+", portal.web.log.read_text()), "it")[
            0
        ]
        wait_for(lambda: listening(port), "nginx")
        portal.outside = portal.settings["RACKPROOF_URL"]
        portal.tls = ssl.create_default_context(cafile=folder / "fullchain.pem")
        portal.client = portal.enter_context(
            httpx.Client(base_url=portal.outside, verify=portal.tls, trust_env=False, timeout=90)
        )
        yield portal


@pytest.fixture(scope="module")
def cookies(portal, browser):
    """Of the first staff account, made in a browser."""
    with browser.new_context(ignore_https_errors=True, timezone_id="Asia/Tokyo") as context:
        page = context.new_page()
        page.goto(portal.link, timeout=90_000)
        page.get_by_label("Your name").fill("Sample Operator")
        page.get_by_label("E-mail address").fill("operator@example.com")
        page.get_by_label("Password").fill(PASSWORD)
        page.screenshot(path=portal.folder / "setup.png")
        page.get_by_role("button", name="Create the account").click(timeout=90_000)
        expect(page.get_by_text("Your account is ready")).to_be_visible()
        page.goto(f"{portal.outside}/staff/")
        expect(page.locator("time").first).to_contain_text("JST")
        page.screenshot(path=portal.folder / "staff.png")
        assert all(cookie["secure"] for cookie in context.cookies())
        return {cookie["name"]: cookie["value"] for cookie in context.cookies()}


def in_a_loop(work):
    with ThreadPoolExecutor(1) as thread:  # Playwright holds this thread's loop
        return thread.submit(asyncio.run, work).result()


def test_pages_and_sockets_pass_through_the_proxy(portal, cookies):
    page = portal.client.get("/accounts/login/", headers={"X-Forwarded-For": "192.0.2.7"})
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self'")
    assert "max-age=31536000" in page.headers["Strict-Transport-Security"]
    assert "192.0.2.7" not in portal.web.log.read_text() and '"client": "127.0.0.1"' in portal.web.log.read_text()
    forwarded = {"X-Forwarded-For": "192.0.2.8", "X-Forwarded-Proto": "https"}
    assert httpx.get(f"{portal.url}/offers/", headers=forwarded, trust_env=False).status_code == 200
    assert '"client": "192.0.2.8"' in portal.web.log.read_text()
    assert httpx.get(f"{portal.url}/offers/", trust_env=False).headers["Location"] == f"{portal.outside}/offers/"

    [path] = [route.pattern for route in sockets if route.name == "inspections-socket"]
    address = f"{portal.outside.replace('https', 'wss')}/{path}"
    options = {"ssl": portal.tls, "proxy": None, "additional_headers": {"Cookie": f"sessionid={cookies['sessionid']}"}}

    async def ping(origin):  # the threaded client reads and writes one TLS socket from two threads
        async with connect(address, origin=origin, **options) as live:
            answered, _ = await asyncio.wait([await live.ping()], timeout=60)
            return [pong.result() for pong in answered]

    assert in_a_loop(ping(portal.outside))
    for origin in ("https://elsewhere.example", portal.outside.replace("https", "http"), "http://["):
        with pytest.raises(InvalidStatus, match="403"):
            in_a_loop(ping(origin))


def test_static_files_are_compressed_and_cached(portal):
    address = re.search(r"/static/vendor/tabler/[^\"]+", portal.client.get("/accounts/login/").text)[0]
    styles = portal.client.get(address)
    assert styles.content == (DEPLOY.parent / "portal" / address[1:]).read_bytes()
    assert styles.num_bytes_downloaded < len(styles.content) / 3
    assert styles.headers["Cache-Control"] == "max-age=60, public"
    assert portal.client.get(address, headers={"If-None-Match": styles.headers["ETag"]}).status_code == 304
    assert "synchronous iterators" not in portal.web.log.read_text()


def test_a_large_body_is_refused_before_it_is_sent(portal, cookies):
    session = f"sessionid={cookies['sessionid']}"

    def first_answer(path, mebibytes, kind, cookie=""):
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind}\r\nCookie: {cookie}\r\n"
        with socket.create_connection(("127.0.0.1", portal.port), 60) as client:
            client.sendall(f"{head}Content-Length: {mebibytes * 2**20}\r\nExpect: 100-continue\r\n\r\n".encode())
            return int(client.recv(12)[9:])

    upload = "multipart/form-data; boundary=x"
    assert first_answer("/accounts/login/", 2, upload) == first_answer("/teams/add/", 256, upload, session) == 100
    assert first_answer("/accounts/login/", 3, upload) == first_answer("/teams/add/", 257, upload, session) == 413
    assert first_answer("/teams/add/", 3, upload, "sessionid=forged0123456789") == 413
    assert first_answer("/api/v1/teams/", 3, "application/json", session) == 413
    for body in (b" " * 8 * 2**20, (b" " * 2**20 for _ in range(8))):  # of a stated length, and chunked
        refused = httpx.post(f"{portal.url}/api/v1/teams/", content=body, trust_env=False, timeout=90)
        assert (refused.status_code, refused.json()["code"]) == (413, "too_large")


def test_a_second_server_on_the_folder_is_refused(portal, rackproof):
    assert "already running" in rackproof("serve", "--port", 0, **portal.settings).stderr
