"""Use what the demo leaves unused, so that the sample has a row of every kind."""

import asyncssh
from allauth.mfa.totp.internal.auth import TOTP
from django.apps import apps

from accounts.models import Token, User
from accounts.secrets import digest_of
from common.encryption import encrypt
from notices.models import Change, Webhook, WebhookAttempt
from orders.models import Order
from remote.models import Job
from tests.releases import PASSWORD, more_features
from tests.support.portal import Api
from tests.support.programs import free_port, wait_for

OWN_APPS = ("portal", "notices", "acceptance", "provisioning", "inspections", "orders", "remote", "accounts")
# A queue, e-mail that is off, unused, made on reading, and a browser's guard against a double click.
MAY_BE_EMPTY = {"Change", "Mail", "OrderGroupGrant", "Printout", "SentForm"}
TOTP_SECRET = "SAMPLE" * 4
WEBHOOK_SECRET = "whsec_" + "sample" * 4


def play(demo, workdir):
    """Gives what a reader cannot learn from the backup."""
    customer, colleague, approver, operator = (
        Api(demo["url"], demo["tokens"][role]) for role in ("customer", "colleague", "approver", "operator")
    )
    order = f"orders/{demo['story_order']}/"
    team = customer.read(order)["team"]
    closed = f"http://127.0.0.1:{free_port()}/"
    webhook = customer.write(f"teams/{team}/webhooks/", name="CI", url=closed, events=["launch.handed_over"])
    operator.write("signing-keys/rotate/")  # so that records are signed with a retired key and with the current one

    _accept_with_a_gap(customer, order)
    _hand_over(customer, colleague, order)
    _ask_to_roll_back(customer, approver, order)
    _drift(customer, order, workdir)
    more_features.play(demo, customer, operator)

    [question] = customer.read(f"{order}questions/")["results"]
    operator.write(f"questions/{question['id']}/answer/", text="A local disk. Fill up to 2 TB.")
    [extension] = customer.read(f"{order}extensions/")["results"]
    operator.write(f"{order}extensions/{extension['id']}/grant/", 200)
    key = asyncssh.generate_private_key("ssh-ed25519", "sample@laptop").export_public_key().decode()
    customer.write(f"{order}ssh-keys/", keys=key)
    invited = {"email": "zoe@example.com", "role": "viewer"}
    customer.post(f"teams/{team}/invitations/", json=invited, headers={"Idempotency-Key": "sample"}).raise_for_status()
    customer.put("me/notices/", json={"email_off": ["unpaid"]}).raise_for_status()
    colleague.post("inbox/mark-read/", json={}).raise_for_status()
    colleague.patch("me/", json={"name": "Zoë Sample 例", "time_zone": "Asia/Tokyo"}).raise_for_status()

    report = operator.read(f"{order}report/")["reference"]
    link = operator.write(f"reports/{report}/links/", label="A buyer")["url"].removeprefix(demo["url"])
    correction = operator.write(f"reports/{report}/correct/")["id"]
    operator.patch(f"inspections/{correction}/", json={"notes": "The lid was replaced."}).raise_for_status()
    operator.write(f"inspections/{correction}/issue/")

    person = User.objects.get(email="colleague@example.com")
    person.set_password(PASSWORD)
    person.save()
    TOTP.activate(person, TOTP_SECRET)

    wait_for(WebhookAttempt.objects.exists, "an attempt at the webhook")
    customer.patch(f"webhooks/{webhook['id']}/", json={"active": False}).raise_for_status()
    wait_for(lambda: not Order.objects.filter(keys_pending=True).exists(), "the keys to reach the hosts", 180)
    wait_for(lambda: not (Job.objects.active().exists() or Change.objects.exists()), "the worker to finish", 180)
    models = [model for app in OWN_APPS for model in apps.get_app_config(app).get_models()]
    unused = {model.__name__ for model in models if not model.objects.exists()} - MAY_BE_EMPTY
    assert not unused, f"Make the sample use {unused}."

    # These are written out beside the backup, where nobody should take them for real ones.
    Webhook.objects.update(encrypted_secret=encrypt(WEBHOOK_SECRET))
    tokens = {role: f"rpt_a_sample_token_of_the_{role}" for role in demo["tokens"]}
    for role, secret in tokens.items():
        Token.objects.filter(digest=digest_of(demo["tokens"][role])).update(digest=digest_of(secret))
    return {
        "url": demo["url"],
        "order": demo["story_order"],
        "tokens": tokens,
        "share_link": link,
        "webhook_secret": WEBHOOK_SECRET,
        "totp_secret": TOTP_SECRET,
    }


def _latest_run(customer, environment):
    return customer.read(f"runs/{customer.read(f'{environment}runs/')['results'][0]['id']}/")


def _accept_with_a_gap(customer, order):
    run = _latest_run(customer, f"{order}environments/previews/")
    for check in (check for step in run["steps"] for check in step["checks"] if check["resolution"] == "open"):
        path = f"runs/{run['id']}/checks/{check['key']}/"
        if check["verdict"] == "needs_review":
            customer.write(f"{path}review/", verdict="passed", reason="It looks right.")
        else:
            customer.write(f"{path}accept-gap/", reason="Previews need no licence.")
    customer.write(f"runs/{run['id']}/accept/", reason="Good enough for previews.")


def _hand_over(customer, colleague, order):
    environment = f"{order}environments/default/"
    manifest = f"manifests/{customer.read(environment)['current_switch']['manifest']}/"
    question = colleague.write(f"{manifest}launch-questions/", text="Where does it resume from?")
    customer.write(f"launch-questions/{question['id']}/answer/", text="From checkpoints/campaign.json.")
    colleague.write(f"{manifest}approve-launch/", text="I launched it myself.")
    customer.write(f"{manifest}hand-over/", text="The night shift operates it.")
    customer.write(f"{environment}plan-retrieval/", folder="checkpoints")
    customer.ended(f"retrievals/{customer.write(f'{environment}retrievals/')['id']}/")


def _ask_to_roll_back(customer, approver, order):
    environment = f"{order}environments/archive/"
    first = _latest_run(customer, environment)
    approver.write(f"runs/{first['id']}/adopt/", reason="The first.", tasks=["weekly archive"])
    second = f"runs/{customer.write('manifests/' + first['manifest'] + '/runs/')['id']}/"
    customer.ended(second)
    customer.write(f"{second}accept/", reason="As before.")
    approver.write(f"{second}adopt/", reason="Again.", tasks=["weekly archive"], waive_rollback="It keeps no state.")
    customer.write(f"{environment}request-rollback/", reason="It seems slower.")
    approver.write(f"{environment}decline-rollback/", reason="The two are the same.")


def _drift(customer, order, workdir):
    """The first drift is undone, and the second stays."""
    run, program = _latest_run(customer, f"{order}environments/default/"), workdir / "preprocess_c.py"
    original = program.read_text()

    def edit():
        program.write_text(f"{original}# edited on the host\n")
        assert customer.ended(f"surveys/{customer.write('runs/' + run['id'] + '/check-drift/')['id']}/")["drifted"]

    edit()
    program.write_text(original)
    customer.write(f"{order}environments/", name="again")
    source = customer.read(f"manifests/{run['manifest']}/")["source"]
    version = customer.write(f"{order}environments/again/manifests/", source=source)
    customer.ended(f"runs/{customer.write('manifests/' + version['id'] + '/runs/', steps=['inventory'])['id']}/")
    edit()
