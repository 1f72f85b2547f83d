"""For the sample: logins by script, racks, health checks, downloads, BTCPay Server and enrolment, on loopback."""

import json
import re
import subprocess
from pathlib import Path

from remote import keys
from remote.simulated import gpus
from tests.support.btcpay import simulated_btcpay
from tests.support.portal import RACKPROOF, clean_environment
from tests.support.programs import free_port, wait_for

ON_BOTH_SERVERS = {
    "format": 1,
    "application": {"name": "add"},
    "execution": {"run": """echo '{"sum": 6}' > "$RACKPROOF_OUTPUT/sum.json" """, "gpus": 0, "hosts": "all"},
    "result": [{"name": "The sum", "number": {"file": "host-1/sum.json", "field": "sum", "equals": 6}}],
    "export": {"to": "exports"},
}


def play(demo, customer, operator):
    _rent_by_script(demo, customer, operator)
    _use_the_rack(demo, customer)
    _download(demo)
    _enrol_and_tunnel(operator)
    operator.put("inspection-schedule/", json={"every_days": 0}).raise_for_status()


def _rent_by_script(demo, customer, operator):
    """It is overpaid, so that a refund is owed."""
    team = customer.read(f"orders/{demo['story_order']}/")["team"]
    customer.write(f"teams/{team}/ssh-keys/", keys=keys.new_key_pair("sample@desk")[1])
    placed = customer.write("orders/", offer=demo["automatic_offer"], days=3, preset="ubuntu")
    order = f"orders/{placed['reference']}/"
    with simulated_btcpay() as btcpay:
        operator.put("btcpay/", json=btcpay.credentials).raise_for_status()
        invoice = customer.write(f"{order}invoices/", 200)["btcpay_id"]
        btcpay.pay(invoice, "420")
        body, signature = btcpay.settle(invoice)
        headers = {"BTCPay-Sig": signature, "Content-Type": "application/json"}
        customer.post(f"{demo['url']}/btcpay/webhook/", content=body, headers=headers).raise_for_status()
        wait_for(lambda: customer.read(order)["connection"], "the delivery", 180, pause=0.5)


def _use_the_rack(demo, customer):
    order, workdir = f"orders/{demo['rack_order']}/", Path(demo["rack_workdir"])
    source = json.dumps(ON_BOTH_SERVERS | {"workdir": str(workdir)})
    version = customer.write(f"{order}environments/default/manifests/", source=source)
    run = customer.write(f"manifests/{version['id']}/runs/")
    assert customer.ended(f"runs/{run['id']}/")["verdict"] == "passed"

    gpus.install(workdir.parent / "node-01/tools", gpus.sound("node-01", count=2).with_gpu(1, uncorrected=2, xid=48))
    customer.ended(f"health-checks/{customer.write(f'{order}health-checks/')['id']}/")


def _download(demo):
    settings = clean_environment(RACKPROOF_URL=demo["url"], RACKPROOF_TOKEN=demo["tokens"]["customer"])
    subprocess.run(
        [*RACKPROOF, "retrieve", Path.home() / "copy", "--order", demo["story_order"]], env=settings, check=True
    )


def _enrol_and_tunnel(operator):
    host_key, closed = keys.new_key_pair("")[1], {"address": "127.0.0.1", "port": free_port(), "login": "sample"}
    token = re.search(r"rpe_\w+", operator.write("host-enrolments/")["command"])[0]
    operator.write("host-enrolments/report/", token=token, name="new-01", host_key=host_key, **closed)

    host = operator.write("hosts/", name="behind-nat-01", **closed | {"port": free_port()})
    jump = {"jump_address": "127.0.0.1", "jump_port": free_port(), "jump_login": "portal", "jump_host_key": host_key}
    operator.write(f"hosts/{host['id']}/tunnel/", **jump)
