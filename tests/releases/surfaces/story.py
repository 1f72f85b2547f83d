"""A rental's life through the API and the command: what is sent, what is answered, and what a webhook hears.

Later releases add to the story. A call that is here is never changed, since earlier samples hold what it sends.
"""

import io
import json
import re
import subprocess
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import asyncssh
import httpx
from PIL import Image
from standardwebhooks import Webhook
from websockets.sync.client import connect

from remote.simulated import gpus
from remote.simulated.server import SimulatedHosts
from tests.releases import PASSWORD
from tests.releases.surfaces.python import CSV
from tests.support.installation import Installation
from tests.support.portal import RACKPROOF, Api, clean_environment
from tests.support.programs import free_port, wait_for
from tests.support.shares import mount

# Fields whose values programs branch on. Of the others only the type is held.
CHOICES = {
    *("acceptance", "code", "field", "kind", "payment", "provisioning", "reference_version", "resolution"),
    *("role", "staff_roles", "standing", "state", "status", "step", "type", "vendor", "verdict", "version"),
}
OFFER = {"name": "H100 pair", "price_3_days": 390, "price_7_days": 840, "price_30_days": 3200}
WHY = {"reason": "As agreed."}
METRICS_TOKEN = "a-sample-metrics-token"


def manifest(workdir, numbers="1 2 3", *criteria):
    run = f'for n in {numbers}; do echo $n | tee "$RACKPROOF_OUTPUT/$n.txt"; done; env > variables'
    three = {"name": "All three", "identifiers": {"files": "*.txt", "expect": "1..3"}}
    parts = {"execution": {"run": run, "gpus": 0}, "result": [three, *criteria], "export": {"to": "exports"}}
    parts["launch"] = "Run ./count."
    return json.dumps({"format": 1, "application": {"name": "count"}, "workdir": str(workdir), **parts})


def shape(value, where="", name=""):
    if name == "baseline":  # of a saved run: it describes this machine, and `test_samples` holds that it can be read
        yield where
    elif isinstance(value, dict):
        if "key" in value and "verdict" in value:
            yield f"{where}:{value['key']} = {value['verdict']}"
        yield from (fact for key, part in value.items() for fact in shape(part, f"{where}.{key}", key))
    elif isinstance(value, list):
        yield f"{where} list"
        yield from (fact for part in value for fact in shape(part, f"{where}[]", name))
    elif name in CHOICES or value is None or isinstance(value, bool) or where.endswith("errors[].line"):
        yield f"{where} = {json.dumps(value)}"
    else:
        yield f"{where} {'text' if isinstance(value, str) else 'number'}"


class Story:
    def __init__(self, portal):
        self.portal, self.facts, self.ids, self.apis = portal, defaultdict(list), {}, {}

    def join(self, role, page, **fields):
        """Fill in a form that signs a person in, and take a token."""
        with httpx.Client(base_url=self.portal.url, trust_env=False, timeout=60) as browser:
            browser.get(page)
            fields |= {"email": f"{role}@example.com", "name": role}
            signed = browser.post(page, data=fields | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
            assert signed.status_code == 302, signed.text
            headers = {"X-CSRFToken": browser.cookies["csrftoken"]}
            self.use(role, browser.post("/api/v1/tokens/", json={"name": "Story"}, headers=headers).json()["secret"])

    def use(self, role, token):
        self.apis[role] = self.portal.enter_context(Api(self.portal.url, token))

    def note(self, subject, facts):
        repeats = sum(known.partition(" #")[0] == subject for known in self.facts)
        self.facts[f"{subject} #{repeats + 1}" if repeats else subject] += facts

    def call(self, role, line, status, keep="", /, *, moving=False, files=None, headers=None, **body):
        """`keep` names the answer's id for later paths. An answer that a worker is `moving` holds only its names."""
        method, path = line.split()
        sent = {"files": files} if files else {"json": body} if method in ("POST", "PUT", "PATCH") else {}
        response = self.apis[role].request(method, path.format(**self.ids), headers=headers, **sent)
        assert response.status_code == status, f"{role} {line}: {response.status_code} {response.text}"
        answer = response.json() if response.content else {}
        facts = [f"status {status}", *shape(body, "sent"), *(f".{name}" for name in answer if moving)]
        facts += [
            f"{name} {response.headers[name]}"
            for name in ("Content-Type", "Idempotent-Replayed")
            if name in response.headers
        ]
        self.note(f"{role} {line}", facts + ([] if moving else list(shape(answer))))
        if keep:
            self.ids[keep] = answer["reference" if keep in ("order", "report") else "id"]
        return answer

    def ended(self, path):
        self.apis["customer"].ended(path.format(**self.ids))
        return self.call("customer", f"GET {path}", 200)

    def command(self, role, line, status, **settings):
        token = self.apis[role].headers["Authorization"].split()[1]
        usual = {"RACKPROOF_URL": self.portal.url, "RACKPROOF_TOKEN": token, "RACKPROOF_ORDER": self.ids["order"]}
        environment = clean_environment(**usual | settings, RACKPROOF_HOME=str(self.portal.folder / "local"))
        arguments = [*RACKPROOF, *line.format(**self.ids).split()]
        done = subprocess.run(arguments, env=environment, capture_output=True, text=True)
        assert done.returncode == status, f"rackproof {line}: exit {done.returncode}\n{done.stdout}{done.stderr}"
        answer = json.loads(done.stdout) if "--json" in line else done.stdout.strip()
        self.note(f"{role} rackproof {line}", [f"exits {status}", *shape(answer, "prints")])
        return answer


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.heard.append((dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, *arguments):
        pass


def observe(folder):
    settings = {"RACKPROOF_WEBHOOK_NETWORKS": "127.0.0.1/32", "RACKPROOF_METRICS_TOKEN": METRICS_TOKEN}
    with SimulatedHosts() as hosts, Installation(folder, **settings).migrated() as portal:
        receiver = portal.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Receiver))
        receiver.heard = []
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        portal.callback(receiver.shutdown)
        machine = gpus.sound("pair", 2)
        host = hosts.add(folder / "host", environment=gpus.install(folder / "tools", machine))
        (host.home / ".ssh").touch()  # no keys can be installed here, so they stay with staff, as they did in 1.0
        mount(host.home, host.home / "work" / "exports")
        story = Story(portal)
        story.ids["folder"] = folder

        people(story)
        url = f"http://127.0.0.1:{receiver.server_port}/"
        secret = story.call("customer", "POST teams/{team}/webhooks/", 201, "webhook", name="CI", url=url)["secret"]
        for chapter in (stocking, ordering, qualifying, deciding, handing_over, exit_codes, ending):
            chapter(story, host, machine)
        webhooks(story, receiver.heard, secret)
        return story.facts


def people(story):
    call, portal = story.call, story.portal
    web = portal.process("web", "serve", "--port", portal.port)
    link = web.wait_until(lambda: re.search(r"http\S+\n.*(http\S+)\n", web.log.read_text()), "the first link")[1]
    story.join("staff", link, password=PASSWORD)
    for role in ("customer", "colleague"):
        story.join(role, "/accounts/signup/", password1=PASSWORD, team_name=f"The {role}'s team")
    for path in ("/healthz", "/readyz", "/metrics"):
        answer = httpx.get(portal.url + path, headers={"Authorization": f"Bearer {METRICS_TOKEN}"}, trust_env=False)
        story.note(
            path, [f"status {answer.status_code}", *re.findall(r"# TYPE (rack\S+(?<!created) \S+)", answer.text)]
        )

    call("customer", "PATCH me/", 200, name="Zoë", time_zone="Asia/Tokyo")
    call("customer", "PUT me/notices/", 200, email_off=["unpaid"])
    call("customer", "POST teams/", 400)
    call("customer", "POST teams/", 201, "team", name="Lab")
    call("customer", "PATCH teams/{team}/", 200, name="Sample Lab", two_person_rule=True)
    call("colleague", "PATCH teams/{team}/", 404, name="Mine")
    invite = "POST teams/{team}/invitations/"
    call("customer", invite, 201, "invitation", email="zoe@example.com", role="viewer")
    call("customer", "POST teams/{team}/invitations/{invitation}/revoke/", 200)
    link = call("customer", invite, 201, email="colleague@example.com", role="viewer")["link"]
    call("colleague", "POST invitations/accept/", 201, secret=link.split("/")[-2])
    members = call("customer", "GET teams/{team}/members/", 200)["results"]
    [story.ids["member"]] = [member["id"] for member in members if member["role"] == "viewer"]
    call("customer", "PATCH teams/{team}/members/{member}/", 200, role="member")
    call("staff", "POST staff/", 201, "clerk", email="clerk@example.com", name="Clerk", staff_roles=["billing"])
    call("staff", "PUT staff/{clerk}/", 200, staff_roles=["approver"])
    story.use("reader", call("customer", "POST tokens/", 201, "token", name="CI", days=7, read_only=True)["secret"])
    call("reader", "POST teams/", 403, name="Another")
    call("customer", "POST tokens/{token}/revoke/", 200)
    call("reader", "GET me/", 401)


def stocking(story, server, machine):
    call = story.call
    call("customer", "POST offers/", 403, **OFFER, **machine.terms)
    call("staff", "POST offers/", 201, "offer", **OFFER, **machine.terms)
    call("staff", "PATCH offers/{offer}/", 200, description="Two GPUs.")
    call("staff", "PATCH ordering-settings/", 200, payment_instructions="By transfer.", hold_hours=24)
    registered = [{"uuid": uuid} for uuid in machine.uuids]
    unit = call("staff", "POST units/", 201, "unit", name="pair", offer=story.ids["offer"], gpus=registered)
    story.ids["gpus"] = [gpu["id"] for gpu in unit["gpus"]]
    call("staff", "PATCH units/{unit}/", 200, serial="0042")
    call("staff", "PATCH gpus/{gpus[0]}/", 200, serial="1650000000001")
    call("staff", "POST units/{unit}/quarantine/", 201, **WHY)
    call("staff", "POST units/{unit}/release/", 201, **WHY)
    call("staff", "POST units/import/preview/", 200, source="Unit,Offer\nspare,H100 pair\n")
    call("staff", "POST units/import/", 201, source="Unit,Offer\nspare,H100 pair\n")
    host = call(
        "staff", "POST hosts/", 201, "host", name="a", address="127.0.0.1", port=server.port, login=server.login
    )
    server.authorize(host["public_key"])
    call("staff", "PATCH hosts/{host}/", 200, name="gpu-01")
    call("staff", "POST hosts/{host}/test-connection/", 200)


def ordering(story, server, machine):
    call, order = story.call, "POST orders/{order}/"
    wanted = {"offer": story.ids["offer"], "days": 7, "preset": "ubuntu", "team": story.ids["team"]}
    call("customer", "POST orders/", 201, "order", **wanted)
    call("customer", order + "cancel/", 200, **WHY)
    once = {"Idempotency-Key": "the order"}
    call("customer", "POST orders/", 201, "order", headers=once, **wanted)
    call("customer", "POST orders/", 201, headers=once, **wanted)
    call("customer", "POST orders/", 409, headers=once, **wanted | {"days": 3})
    call("customer", order + "signal-payment/", 200)
    call("customer", order + "confirm-payment/", 403)
    call("staff", order + "confirm-payment/", 200)
    public = asyncssh.generate_private_key("ssh-ed25519", "zoe@laptop").export_public_key().decode()
    call("customer", order + "ssh-keys/", 201, keys=public)
    call("staff", order + "prepare/", 200, gpus=story.ids["gpus"])
    call("staff", order + "deliver/", 201, host=story.ids["host"], gpus=story.ids["gpus"])
    call("customer", order + "extensions/", 201, "extension", days=3)
    for role, verb in [("customer", "signal-payment"), ("staff", "confirm-payment"), ("staff", "grant")]:
        call(role, f"{order}extensions/{{extension}}/{verb}/", 200)
    call("customer", order + "questions/", 201, "question", subject="Disk", text="Is it local?")
    call("staff", "POST questions/{question}/answer/", 201, text="It is.")


def qualifying(story, server, machine):
    call, environment = story.call, "POST orders/{order}/environments/main/"
    workdir = server.home / "work"
    (workdir / "checkpoints").mkdir(parents=True)
    (workdir / "checkpoints/last").write_text("3")
    call("customer", "POST orders/{order}/environments/", 201, name="main")
    call("customer", environment + "manifests/", 400, source="format: 1\nworkdir: [")
    call("customer", environment + "manifests/", 413, source="#" * 2**19)
    call("customer", environment + "manifests/", 201, "manifest", source=manifest(workdir))
    call("customer", "POST manifests/{manifest}/runs/", 201, "run", moving=True)
    story.ended("runs/{run}/")
    story.note("the workload's variables", re.findall(r"(?m)^RACKPROOF_\w+", (workdir / "variables").read_text()))
    call("staff", "POST runs/{run}/adopt/", 409, tasks=["nightly"], **WHY)
    call("colleague", "POST runs/{run}/accept/", 403, **WHY)
    call("customer", "POST runs/{run}/accept/", 201, **WHY)
    call("staff", "POST runs/{run}/adopt/", 201, tasks=["nightly"], **WHY)
    call("customer", "GET orders/{order}/tasks/nightly/", 200)
    story.ids["first"] = story.ids["run"]


def deciding(story, server, machine):
    call, environment = story.call, "POST orders/{order}/environments/main/"
    source = manifest(server.home / "work", "1 3", {"name": "Looks right", "review": {"files": "1.txt"}})
    call("customer", environment + "manifests/", 201, "second", source=source)
    headers = {"Authorization": story.apis["customer"].headers["Authorization"]}
    address = f"{story.portal.url.replace('http', 'ws')}/ws/orders/{story.ids['order']}/"
    with connect(address, additional_headers=headers, proxy=None, open_timeout=60) as socket:
        call("customer", "POST manifests/{second}/runs/", 201, "run", moving=True)
        story.note("/ws/orders/{order}/", list(shape(json.loads(socket.recv(120)))))
    story.ended("runs/{run}/")
    call("customer", "POST runs/{run}/accept/", 409, **WHY)
    failed, review = "POST runs/{run}/checks/result-all-three/", "POST runs/{run}/checks/result-looks-right/"
    call("customer", failed + "ask/", 201)
    call("customer", failed + "review/", 409, verdict="passed", **WHY)
    call("customer", failed + "accept-gap/", 201, **WHY)
    call("customer", review + "reassign/", 201, owner="colleague@example.com", **WHY)
    call("colleague", review + "review/", 201, verdict="passed", **WHY)
    call("customer", "POST runs/{run}/accept/", 201, **WHY)
    call("staff", "POST runs/{run}/adopt/", 409, tasks=["nightly"], **WHY)
    call("staff", "POST runs/{run}/adopt/", 201, tasks=["nightly"], waive_rollback="It keeps no state.", **WHY)
    call("customer", environment + "request-rollback/", 201, **WHY)
    call("staff", environment + "decline-rollback/", 201, **WHY)
    call("staff", environment + "rollback/", 409, from_version=1, **WHY)
    call("staff", environment + "rollback/", 201, from_version=2, **WHY)


def handing_over(story, server, machine):
    call, environment = story.call, "POST orders/{order}/environments/main/"
    call("colleague", "POST manifests/{manifest}/launch-questions/", 201, "question", text="Does it resume?")
    call("customer", "POST launch-questions/{question}/answer/", 201, text="It does.")
    call("colleague", "POST manifests/{manifest}/approve-launch/", 201, text="I launched it.")
    call("customer", "POST manifests/{manifest}/hand-over/", 201, text="To the night shift.")
    call("customer", environment + "plan-retrieval/", 201, folder="checkpoints")
    call("customer", environment + "retrievals/", 201, "retrieval", moving=True)
    story.ended("retrievals/{retrieval}/")
    call("customer", "POST runs/{first}/check-drift/", 201, "survey", moving=True)
    story.ended("surveys/{survey}/")


def exit_codes(story, server, machine):
    command, folder, workdir = story.command, story.portal.folder, server.home / "work"
    waits = manifest(workdir).replace("for n", "sleep 100; for n")
    files = {"good": manifest(workdir), "bad": manifest(workdir, "1 3"), "waits": waits, "gpus.csv": CSV}
    for name, text in files.items():
        (folder / name).write_text(text)

    story.ids["run"] = command("customer", "run {folder}/good --json --junit {folder}/junit.xml", 0)["id"]
    command("customer", "accept {run} --reason Fine --json", 0)
    command("customer", "adopt {run} --reason Fine --task weekly --json", 3)
    command("staff", "decline {run} --reason Later --json", 0)
    command("customer", "record {run} --output {folder}/record --json", 0)
    command("customer", "signing-key --run {run} --output {folder}/key", 0)
    command("customer", "verify {folder}/record --key {folder}/key --json", 0)
    story.call("staff", "POST signing-keys/rotate/", 201)
    command("customer", "signing-key --output {folder}/new-key", 0)
    command("customer", "verify {folder}/record --key {folder}/new-key", 1)
    command("customer", "push {folder}/absent --json", 2)
    story.ids["run"] = command("customer", "start {folder}/waits", 0)
    command("customer", "watch {run} --timeout 0", 5)
    command("customer", "cancel {run}", 0)
    command("customer", "watch {run}", 1)
    command("customer", "reject {run} --reason Cancelled --json", 0)
    assert len(command("customer", "runs --json", 0, RACKPROOF_ENVIRONMENT="main")) == 2
    assert command("customer", "reference nightly", 0) == "1"
    command("customer", "reference nightly --at 2001-01-01", 1)
    command("customer", "orders --retry-for 0 --json", 4, RACKPROOF_URL=f"http://127.0.0.1:{free_port()}")
    command("customer", "check {folder}/bad --json", 1)
    command("customer", "read {folder}/gpus.csv --json", 0)
    command("customer", "read {folder}/key", 2)
    command("customer", "no-such-command", 2)


def ending(story, server, machine):
    call, draft = story.call, "inspections/{draft}/"
    call("staff", "POST orders/{order}/end/", 200, **WHY)
    call("customer", "POST manifests/{manifest}/runs/", 409)
    [story.ids["reclaim"]] = [reclaim["id"] for reclaim in story.apis["staff"].read("reclaims/")["results"]]
    call("staff", "POST reclaims/{reclaim}/revoke-access/", 201, note="Removed the keys.")
    call("staff", "POST reclaims/{reclaim}/record-wipe/", 201, note="Made the home folder anew.")

    call("staff", "POST units/{unit}/inspections/", 201, "draft")
    call("staff", f"POST {draft}evidence/", 400, text="Dear provider,")
    call("staff", f"POST {draft}evidence/", 201, files={"file": ("gpus.csv", CSV.encode())})
    Image.new("RGB", (48, 32), "teal").save(picture := io.BytesIO(), "PNG")
    call("staff", f"POST {draft}photos/", 201, files={"file": ("front.png", picture.getvalue())})
    call("staff", f"PATCH {draft}", 200, notes="Dusty.", condition={"fans": {"state": "good"}})
    call("staff", f"POST {draft}issue/", 409, revision=0)
    call("staff", f"POST {draft}issue/", 201, "report")
    call("staff", "POST reports/{report}/links/", 201, "link", label="A buyer")
    call("staff", "POST reports/{report}/links/{link}/revoke/", 200)
    call("staff", "POST reports/{report}/correct/", 201, "draft")
    call("staff", f"DELETE {draft}", 204)
    call("customer", "DELETE teams/{team}/members/{member}/", 204)


def webhooks(story, heard, secret):
    story.call("customer", "POST webhooks/{webhook}/test/", 201, moving=True)
    messages = story.apis["customer"].read(f"webhooks/{story.ids['webhook']}/messages/?limit=500")["results"]
    sent = {message["id"] for message in messages}
    wait_for(lambda: sent <= {headers["webhook-id"] for headers, _ in heard}, "the webhook's messages", 180)
    for headers, body in heard:
        event = Webhook(secret).verify(body, headers)
        story.facts[f"webhook {event['type']}"] += [*shape(event)]
        story.facts["webhook headers"] += [name for name in headers if name.startswith("webhook-")]
        story.facts["webhook headers"] += [f"{name} {headers[name]}" for name in ("Content-Type", "User-Agent")]
    story.call("customer", "PATCH webhooks/{webhook}/", 200, events=["run.ended"], active=False)
    story.call("customer", "POST webhooks/{webhook}/replace-secret/", 201)
    story.call("customer", "DELETE webhooks/{webhook}/", 204)
