"""One command for many machines. It is run as pasted, against real OpenSSH, with a home folder of the test's own."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from django.utils import timezone

from accounts.models import User
from remote import keys, tasks
from remote.actions import add_host
from remote.enrolment import actions
from remote.models import EnrolledMachine, Enrolment, Host
from tests.support.programs import free_port, need
from tests.support.ssh import OpenSsh

REPORT = "/api/v1/host-enrolments/report/"
FACTS = {"name": "gpu-01", "address": "127.0.0.1", "port": 2, "login": "ops", "host_key": keys.new_key_pair("")[1]}


def paste(command, server, port=None):
    """As in an SSH session on that server."""
    environment = {
        "HOME": str(server.home),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "SSH_CONNECTION": f"127.0.0.1 50000 127.0.0.1 {port or server.port}",
    }
    return subprocess.run(["sh", "-c", command], env=environment, capture_output=True, text=True, timeout=120)


def test_one_command_enrols_many_machines_each_with_its_own_key(
    system_programs, live_server, settings, cast, signed_in, tmp_path
):
    need("curl"), need("ssh-keyscan")
    settings.SITE_URL, browser = live_server.url, signed_in(cast.operator)
    command = browser.post("/host-enrolments/new/", {"hours": 1}).context["secret"]
    with ExitStack() as stack:
        one, two = (
            stack.enter_context(
                OpenSsh(tmp_path / name, f"AuthorizedKeysFile {tmp_path}/{name}/home/.ssh/authorized_keys")
            )
            for name in ("one", "two")
        )
        files = [server.home / ".ssh" / "authorized_keys" for server in (one, two)]
        files[0].parent.mkdir(exist_ok=True)
        files[0].write_bytes(b"# caf\xe9, with no line end")
        assert "No SSH server answers" in paste(command, one, free_port()).stderr
        for server in (one, two, one):
            done = paste(command, server)
            assert done.returncode == 0 and f"{live_server.url}/hosts/enrol/" in done.stdout, done.stderr
        assert (EnrolledMachine.objects.count(), Host.objects.count()) == (2, 0)
        assert "2 enrolled machines" in browser.get("/hosts/").text

        form = browser.get("/hosts/enrol/").context["form"]
        assert browser.post("/hosts/enrol/", {field.name: field.initial for field in form}).url == "/hosts/"
        tasks.check_enrolled_hosts(), tasks.check_enrolled_hosts()
        first, second = (Host.objects.get(port=server.port) for server in (one, two))
        assert [host.check_message[:12] for host in (first, second)] == ["Connected as"] * 2
        assert (first.host_key, second.host_key) == (one.host_key, two.host_key)
        assert files[0].read_bytes() == b"# caf\xe9, with no line end\n" + f"{first.public_key}\n".encode()
        assert files[1].read_text() == f"{second.public_key}\n" and files[1].stat().st_mode & 0o777 == 0o600
        assert first.public_key.split()[1] != second.public_key.split()[1]

        assert "is a host already" in paste(command, two).stderr
        browser.post(f"/host-enrolments/{Enrolment.objects.get().pk}/revoke/")
        refused = paste(command, two)
        assert (refused.returncode, "is revoked" in refused.stderr) == (1, True)
        assert files[1].read_text() == f"{second.public_key}\n"


@pytest.fixture
def report(cast, api):
    made = api(cast.operator).post("/api/v1/host-enrolments/", {}).json()
    token = re.search(r"rpe_\w+", made["command"])[0]
    assert token not in f"{list(Enrolment.objects.values())}{api(cast.operator).get('/api/v1/host-enrolments/').text}"
    return lambda **changes: api(None).post(REPORT, {"token": token, **FACTS, **changes})


def test_only_staff_set_the_address(cast, api, report):
    key = report(jump_address="127.0.0.9", simulated=True).json()["public_key"]
    assert (Host.objects.exists(), actions.check_next_host()) == (False, False)
    [waiting] = api(cast.operator).get("/api/v1/enrolled-hosts/").json()["results"]
    confirm = f"/api/v1/enrolled-hosts/{waiting['id']}/confirm/"
    assert [api(who).post(confirm, {}).status_code for who in (None, cast.admin, cast.billing)] == [401, 403, 403]
    host = api(cast.operator).post(confirm, {"address": "127.0.0.2"}).json()
    assert (host["address"], host["port"], host["jump_address"], host["simulated"]) == ("127.0.0.2", 2, "", False)
    assert (host["public_key"], host["fingerprint"]) == (key, keys.fingerprint(FACTS["host_key"]))
    assert api(cast.operator).post(confirm, {}).status_code == 404


@pytest.mark.parametrize(
    "fault, code",
    [
        ("expired", "enrolment_expired"),
        ("its maker left", "enrolment_revoked"),
        ("full", "too_many_machines"),
        ({"token": "rpe_other"}, "invalid_enrolment_token"),
        ({"address": "ops@127.0.0.1"}, "invalid_host"),
        ({"python": "python3; true"}, "invalid_host"),
        ({"host_key": "# none"}, "invalid_host_key"),
    ],
    ids=str,
)
def test_a_refused_report_stores_nothing(cast, report, monkeypatch, fault, code):
    if fault == "expired":
        Enrolment.objects.update(expires_at=timezone.now())
    elif fault == "its maker left":
        User.objects.update(is_operations=False)
    elif fault == "full":
        monkeypatch.setattr(actions, "MAX_WAITING", 0)
    assert report(**fault if isinstance(fault, dict) else {}).json()["code"] == code
    assert not EnrolledMachine.objects.exists()


def test_a_report_of_another_python_cannot_borrow_a_machines_key(report):
    planted, real, again = (report(python=path).json()["public_key"] for path in ("/tmp/other", "python3", "python3"))
    assert planted != real == again


def test_the_page_adds_all_that_are_ticked_or_none_and_a_name_stays_text(cast, signed_in, report):
    report(name="<b>a\x1b[2J"), report(name="b", address="127.0.0.2")  # from one image, so with one host key
    twin = add_host(actor=cast.operator, name="twin", address="127.0.0.2", port=2, login="ops")
    browser = signed_in(cast.operator)
    page = browser.get("/hosts/enrol/")
    assert "<b>a" not in page.text and "\x1b" not in page.text
    sent = {field.name: field.initial for field in page.context["form"]}
    report(name="late", address="127.0.0.3")
    assert "Nothing was added. b: The host twin already" in browser.post("/hosts/enrol/", sent).text
    assert (list(Host.objects.all()), EnrolledMachine.objects.count()) == ([twin], 3)
    browser.post("/hosts/enrol/", sent | {"dismiss": "yes"})
    assert (list(Host.objects.all()), EnrolledMachine.objects.get().name) == ([twin], "late")
