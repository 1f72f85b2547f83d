"""What goes wrong on a host, seen through a whole run."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.faults.container import Container
from tests.faults.provider import COUNTING, Rental, until
from tests.remote.proxy import Proxy
from tests.remote.script import DAEMONS, alive, numbers_in, parent_of
from tests.support.installation import PASSWORD
from tests.support.qualifying import WORKLOAD
from tests.support.ssh import OpenSsh

MIB = 2**20


@pytest.mark.parametrize(
    "fault, state, cause",
    [
        ("kill the probe", "interrupted", "it was killed, or the host restarted"),
        ("wipe its folder", "interrupted", "folder was removed from the host"),
        ("cancel", "cancelled", "Cancelled by"),
        ("end the rental", "cancelled", "The rental ended."),
        ("run out of time", "cancelled", "The rental ended."),
    ],
)
def test_a_stopped_run_says_why_and_leaves_no_process(provider, rental, fault, state, cause):
    run = rental.start_and_hold(DAEMONS + COUNTING)
    workload = rental.starts(run)[0]
    tree = [workload, *numbers_in(rental.workdir / "pids", 3)]
    assert all(map(alive, tree))
    if fault == "kill the probe":
        os.kill(supervisor_of(workload), signal.SIGKILL)
    elif fault == "wipe its folder":
        shutil.rmtree(rental.server.home / ".rackproof")
    elif fault == "cancel":
        rental.customer.write(f"{run}cancel/", 200)
    elif fault == "end the rental":
        provider.operator.write(f"{rental.order}end/", 200, reason="At the customer's request.")
    else:
        provider.sql(f"UPDATE remote_job SET deadline = now() WHERE id = '{run.split('/')[1]}'")
    rental.assert_stopped(run, state, cause)
    assert not any(map(alive, tree))
    assert rental.log(run).startswith("line 1\n")


def supervisor_of(pid):
    """The ancestor of a workload that holds its step's lock."""
    while not any(os.path.realpath(link).endswith("/execution/lock") for link in Path(f"/proc/{pid}/fd").iterdir()):
        pid = parent_of(pid)
    return pid


def test_a_full_disk_interrupts_the_run(provider, tmp_path):
    with Container(tmp_path / "container") as container:
        rental = Rental(provider, container, container.before)
        fill = 'head -c 8M /dev/zero > "$RACKPROOF_OUTPUT/big"; seq 200000; sleep 120'
        rental.assert_stopped(rental.start(f"{COUNTING}; {fill}"), "interrupted", "The host's disk is full")


def test_through_a_jump_host_and_a_mapped_port_into_a_container_that_is_then_rebuilt(provider, tmp_path):
    operator = provider.operator
    with (
        Container(tmp_path / "container") as container,
        Proxy(container.port) as mapped,
        OpenSsh(tmp_path / "jump", f"AllowTcpForwarding local\nPermitOpen 127.0.0.1:{mapped.port}") as jump,
    ):
        route = {"address": "127.0.0.1", "port": jump.port, "login": jump.login, "host_key": jump.host_key}
        rental = Rental(provider, container, port=mapped.port, **{f"jump_{name}": route[name] for name in route})
        jump.authorize(rental.host["public_key"])
        host = f"hosts/{rental.host['id']}/"
        rental.assert_whole(rental.start(f"(id -u; cat /proc/1/comm) > inside; {COUNTING}"))
        if container.real:
            assert (rental.workdir / "inside").read_text().split() == ["1000", "sleep"]

        def unreachable():
            return operator.read(f"hosts/?state=unreachable&q={rental.host['name']}")["results"]

        run = rental.start_and_hold()
        assert not unreachable()
        container.stop()
        mapped.cut()
        if not container.real:
            shutil.rmtree(container.home / ".rackproof")
        container.new_host_key()
        container.start()
        offered = until(unreachable, "the changed key to be seen")[0]["offered_fingerprint"]
        assert offered not in ("", rental.host["fingerprint"])
        until(lambda: "host key changed" in rental.customer.read(run)["trouble"], "the run to say so")
        rental.customer.write(f"{host}accept-key/", 404, fingerprint=offered, reason="Hurry.")
        operator.write(f"{host}accept-key/", 409, fingerprint=rental.host["fingerprint"], reason="The old one.")
        assert rental.customer.read(run)["state"] == "running"

        operator.write(f"{host}accept-key/", fingerprint=offered, reason="The container was rebuilt.")
        rental.assert_stopped(run, "interrupted", "folder was removed from the host")
        assert not unreachable()
        [(summary, by)] = provider.sql(
            "SELECT summary, email FROM accounts_historyentry JOIN accounts_user u ON u.id = actor_id"
            f" WHERE action = 'host.key_accepted' AND subject = '{rental.host['id']}'"
        )
        assert by == "operator@example.com"
        assert all(part in summary for part in (offered, rental.host["fingerprint"], "The container was rebuilt."))


def resident(process):
    return int(re.search(r"VmRSS:\s*(\d+) kB", Path(f"/proc/{process.process.pid}/status").read_text())[1]) * 1024


def test_a_flood_of_output_leaves_the_worker_small_and_the_page_usable(provider, rental, browser_as):
    flood = r"""
        yes "$(printf %099d 0)" | head -c 200000000
        head -c 300000 /dev/urandom
        for n in $(seq 5000); do printf '\r\033[32m%d/5000 [=====>]\033[0m' "$n"; done
        echo; echo '<b>the last line</b>'
    """
    page = browser_as(f"{provider.url}/{rental.order}")
    page.locator("[name=login]").fill("customer@example.com")
    page.locator("[name=password]").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(f"**/{rental.order}")
    rental.assert_whole(rental.start())  # so that the worker has loaded all its code
    run = rental.start_and_hold(COUNTING.replace(WORKLOAD, flood + WORKLOAD))
    page.goto(f"{provider.url}/{run}")
    page.evaluate("window.neverReloaded = true")

    sizes = [resident(provider.worker)]
    rental.hold.unlink()
    until(lambda: sizes.append(resident(provider.worker)) or rental.job()["ended_at"], "the end of the run")
    print(f"\nThe worker held {sizes[0] / MIB:.0f} MiB before the flood, and at most {max(sizes) / MIB:.0f} MiB.")
    assert max(sizes) - sizes[0] < 40 * MIB

    assert rental.ended(run)["verdict"] == "passed"
    log = rental.log(run)
    assert log.startswith("line 1\n") and log.endswith("<b>the last line</b>\n") and "bytes are left out here" in log
    assert len(log.encode()) < 3 * MIB and not re.search("[\0\033]", log)

    expect(page.locator("#run-state")).to_contain_text("Passed")
    expect(page.locator("#log")).to_contain_text("<b>the last line</b>")
    assert len(page.locator("#log").text_content()) <= 400_000 and page.evaluate("window.neverReloaded")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role("link", name="Accept").first.click()
    expect(page.get_by_label("Reason", exact=True)).to_be_editable()
