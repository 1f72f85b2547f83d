"""`rackproof serve` on an empty folder, with staff, an offer and a host on a real OpenSSH server."""

import json
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.support.database import FILE_NAME, migrated_database
from tests.support.portal import RACKPROOF, Api, Process, clean_environment
from tests.support.programs import free_port
from tests.support.rentals import SAMPLE_OFFER

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "preprocess"
PASSWORD = "a sample pass phrase"

_ACCOUNTS = f"""
import json
from accounts.actions import create_team, create_token
from accounts.models import User

roles = {{"operator": ["is_operations", "is_billing"], "approver": ["is_approver"], "customer": [], "outsider": []}}
users = {{
    role: User.objects.create_user(f"{{role}}@example.com", {PASSWORD!r}, **dict.fromkeys(flags, True))
    for role, flags in roles.items()
}}
create_team(actor=users["customer"], name="Sample Lab")
create_team(actor=users["outsider"], name="Other Studio")
print(json.dumps({{role: create_token(actor=user, name="tests")[1] for role, user in users.items()}}))
"""


class Installation(ExitStack):
    """With `REDIS_URL` among its settings it has a separate worker process."""

    def __init__(self, folder, **settings):
        super().__init__()
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {"RACKPROOF_DATA_DIR": str(folder / "data"), "RACKPROOF_URL": self.url} | settings

    def migrated(self):
        """Spare it the migrations, where a test is not about the first start. For SQLite."""
        data = Path(self.settings["RACKPROOF_DATA_DIR"])
        data.mkdir(mode=0o700, parents=True)
        shutil.copyfile(migrated_database(), data / FILE_NAME)
        return self

    def start(self):
        self.web = self.process("web", "serve", "--port", self.port)
        self.web.wait_until(lambda: "Rackproof is at" in self.web.log.read_text(), "the portal")
        if "REDIS_URL" in self.settings:
            self.worker = self.process("worker", "worker")
        self.tokens = json.loads(self.command("manage", "shell", "-v", "0", "-c", _ACCOUNTS))
        return self

    def process(self, name, *arguments):
        process = Process(arguments, self.folder / f"{name}.log", **self.settings)
        self.callback(process.stop)
        return process

    def restart(self, process):
        """Start a process again that was killed."""
        announced = process.log.read_text().count("Rackproof is at")
        process.start()
        if announced:
            process.wait_until(lambda: process.log.read_text().count("Rackproof is at") > announced, "the portal")

    def another_web(self):
        """Start a further web process, and give its address."""
        port = free_port()
        web = self.process(f"web-{port}", "serve", "--port", port)
        web.wait_until(lambda: "Rackproof is at" in web.log.read_text(), "the portal")
        return f"http://127.0.0.1:{port}"

    def command(self, *arguments):
        done = subprocess.run([*RACKPROOF, *arguments], env=clean_environment(**self.settings), capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    def api(self, role):
        return self.enter_context(Api(self.url, self.tokens[role]))

    def sign_in(self, password=PASSWORD, email="customer@example.com"):
        with httpx.Client(base_url=self.url, trust_env=False, timeout=90) as browser:
            token = browser.get("/accounts/login/").cookies["csrftoken"]
            return browser.post(
                "/accounts/login/", data={"login": email, "password": password, "csrfmiddlewaretoken": token}
            )

    def stock(self, server, machine):
        """An offer, a unit with this machine's GPUs, and a tested host on this server."""
        operator = self.api("operator")
        offer = operator.write("offers/", **SAMPLE_OFFER)
        unit = operator.write("units/", offer=offer["id"], name=machine.name, gpus=[{"uuid": u} for u in machine.uuids])
        host = operator.write("hosts/", name="gpu-01", address="127.0.0.1", port=server.port, login=server.login)
        server.authorize(host["public_key"])
        assert operator.write(f"hosts/{host['id']}/test-connection/", 200)["ok"]
        return offer, unit, host


def example_on(server):
    """Copy the example workload to the host. Gives its folder, and its manifests for two GPUs by letter."""
    workdir = server.home / "preprocess"
    shutil.copytree(EXAMPLE, workdir, ignore=shutil.ignore_patterns("inputs", "exports", "checkpoints"))
    changes = [
        ("workdir: .", f"workdir: {workdir}"),
        ("gpus: 0", "gpus: 2"),
        ("\n  run: ", "\n  run: simulated-gpu-job "),
    ]
    manifests = {}
    for letter in "abc":
        manifests[letter] = (workdir / f"{letter}.yaml").read_text()
        for old, new in changes:
            manifests[letter] = manifests[letter].replace(old, new)
    return workdir, manifests


@pytest.fixture
def embedded(tmp_path):
    with Installation(tmp_path).migrated() as installation:
        yield installation.start()


@pytest.fixture
def production(tmp_path, postgres, redis):
    with Installation(tmp_path, DATABASE_URL=postgres.migrated_database(), REDIS_URL=redis.url) as installation:
        yield installation.start()
