"""Fill an installation so that every list and every detail page has `n` more of whatever it shows."""

import re

import asyncssh

from accounts import actions as people
from accounts.models import Membership, User
from common.encryption import encrypt
from inspections.actions import drafts, health, issuing, live_runs
from notices.models import Webhook
from notices.webhooks.sending import new_secret
from orders import actions
from orders.actions.refunds import open_refund
from orders.models import Offer, Reclaim, Unit
from provisioning.actions.scripts import save_script, set_rule
from remote.enrolment.actions import report_machine, start_enrolment
from remote.keys import new_key_pair
from tests.portal.cases.provisioning import stopped_login
from tests.portal.walking import picture
from tests.support.jobs import run_to_end
from tests.support.programs import free_port
from tests.support.qualifying import WORKLOAD
from tests.support.rentals import SAMPLE_OFFER


def fill(rental, closed_host, n):
    """Gives the values that go into addresses. Call it with a larger `n` each time."""
    names = [f"{n}x{number}" for number in range(n)]
    world = _teams(rental.cast, names)
    _enrol(rental.cast.operator, names)
    world |= _fleet(rental, closed_host, names)
    world |= _order(rental, closed_host, names)
    world |= _acceptance(rental, names)
    return world | _provisioning(rental, closed_host, world, names)


def _provisioning(rental, closed_host, world, names):
    operator = rental.cast.operator
    for name in names:
        save_script(actor=operator, name="own", prepare=f"#!/bin/sh\n# {names}", wipe=f"#!/bin/sh\n# {name}")
        made = stopped_login(operator, rental.order, closed_host(), jobs=len(names))
    for subject in (Offer.objects.get(pk=world["offer_id"]), Unit.objects.get(pk=world["unit_id"])):
        set_rule(actor=operator, subject=subject, script="own", variables={f"N{name.upper()}": name for name in names})
    return made


def _teams(cast, names):
    for name in names:
        member = User.objects.create_user(f"member-{name}@example.com")
        Membership.objects.create(team=cast.team, user=member, role="member")
        people.create_team(actor=cast.admin, name=name)
        people.invite(actor=cast.admin, team=cast.team, email=f"guest-{name}@example.com", role="member")
        people.add_staff(actor=None, email=f"clerk-{name}@example.com", roles=["billing"])
        for person in (cast.admin, cast.operator):
            people.create_token(actor=person, name=name)
        url = f"http://127.0.0.1:{free_port()}/"
        cast.team.webhooks.create(name=name, url=url, encrypted_secret=encrypt(new_secret()))
        providers = Webhook.objects.create(
            name=name, url=url, events=["host.retired"], encrypted_secret=encrypt(new_secret())
        )
    return {
        "team_id": cast.team.pk,
        "provider-webhooks/webhook_id": providers.pk,
        "member_id": cast.colleague.memberships.get().pk,
        "webhook_id": cast.team.webhooks.earliest("created_at").pk,
    }


def _enrol(operator, names):
    for name in names:
        token = re.search(r"rpe_\w+", start_enrolment(actor=operator)[1])[0]
        route = {"address": "127.0.0.1", "port": free_port(), "login": name, "host_key": new_key_pair("")[1]}
        report_machine(token=token, called_from="127.0.0.1", name=name, **route)


def _draft(operator, unit, names):
    draft = drafts.open_draft(actor=operator, unit=unit)
    listed = "".join(f"GPU {gpu.index}: NVIDIA H100 80GB HBM3 (UUID: {gpu.uuid})\n" for gpu in unit.gpus.all())
    files = [(name, f"$ nvidia-smi -L\n{listed}$ echo {name}\n".encode()) for name in names]
    drafts.import_evidence(actor=operator, inspection=draft, files=files)
    drafts.add_photos(actor=operator, inspection=draft, files=[(f"{name}.png", picture()) for name in names])
    return draft


def _fleet(rental, closed_host, names):
    """Each name is an offer and a unit, which was rented once, is being reclaimed, has reports and has a draft."""
    cast, operator, n = rental.cast, rental.cast.operator, len(names)
    for number, name in enumerate(names):
        offer = actions.add_offer(actor=operator, **SAMPLE_OFFER | {"name": name, "gpu_count": n})
        uuids = [f"GPU-{n:04}{number:04}-0000-0000-0000-{index:012}" for index in range(n)]
        gpus = [{"uuid": uuid} for uuid in uuids]
        unit = actions.add_unit(actor=operator, offer=offer, name=name, host=closed_host(), gpus=gpus)
        order = actions.place_order(actor=cast.admin, team=cast.team, offer=offer, days=3, preset="custom")
        actions.deliver(actor=operator, order=order, host=closed_host(), gpus=unit.gpus.all())
        for _ in names if name == names[-1] else names[:1]:
            report = issuing.issue_report(actor=operator, inspection=_draft(operator, unit, names))
        if name != names[-1]:  # a renewal puts the reclaim on hold, and its page then lists nothing
            actions.place_order(actor=cast.admin, team=cast.team, offer=offer, days=3, preset="custom", continues=order)
        actions.end_rental(actor=operator, order=order)
        draft = _draft(operator, unit, names)
    for name in names:
        link = issuing.share_report(actor=operator, report=report, label=name)
        actions.add_unit(actor=operator, offer=offer, name=f"spare-{name}")
        actions.change_offer(actor=operator, offer=offer, description=name)
        actions.change_ordering_settings(actor=cast.billing, payment_instructions=name)
        live = live_runs.inspect_live(actor=operator, unit=unit, burn_seconds=0)
        live_runs.cancel_live(actor=operator, run=live)
    return {
        "offer_id": offer.pk,
        "unit_id": unit.pk,
        "cards/uuid": uuids[0],
        "reclaim_id": Reclaim.objects.get(delivery__order=order).pk,
        "inspection_id": draft.pk,
        "run_id": live.pk,
        "code": report.code,
        "token": link.token,
    }


def _order(rental, closed_host, names):
    order, cast = rental.order, rental.cast
    delivery = order.live_delivery()
    issuing.issue_report(actor=cast.operator, inspection=drafts.open_draft(actor=cast.operator, unit=delivery.unit))
    for name in names:
        actions.replace_host(actor=cast.operator, order=order, host=closed_host(), reason=name)
        key = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode()
        actions.add_ssh_keys(actor=cast.customer, order=order, keys=key)
        extension = actions.request_extension(actor=cast.customer, order=order, days=3)
        actions.grant_extension(actor=cast.operator, extension=extension)
        open_refund(extension, extension.price, name)
        times = dict.fromkeys(("expires_at", "watched_until"), extension.created_at)
        order.invoices.create(extension=extension, btcpay_id=name, price=1, state="late", needs_decision=True, **times)
    actions.replace_host(actor=cast.operator, order=order, host=delivery.host, reason="Back again.")
    for _ in names:
        run_to_end((check := health.check_health(actor=cast.customer, order=order)).job_id)
        for name in names:
            check.faults.create(delivery=check.delivery, key=f"{check.pk} {name}", verdict="failed", text=name)
    return {"reference": order.code, "hosts/pk": delivery.host_id, "check_id": check.pk}


def _acceptance(rental, names):
    """Each name is a version that was run and adopted, and a check, a task, a question and a survey of each."""
    checks = [f"look{number}" for number in range(len(names))]  # one that a later version lacks would need a review
    reviews = [{"name": check, "review": {"files": "*.txt"}} for check in checks]
    workload = "; ".join(f'echo {name} | tee "$RACKPROOF_OUTPUT/{name}.txt"' for name in names)
    for name in names:
        run = rental.run(run=workload, launch=name, result=reviews)
        for check in checks:
            rental.decide(run, f"checks/result-{check}/review", verdict="passed")
        rental.adopt(run, tasks=names)
        survey = rental.finish("surveys", rental.post(f"{rental.environment}surveys/"))
    for name, check in zip(names, checks, strict=True):
        asked = rental.post(f"manifests/{run['manifest']}/launch-questions/", "colleague", text=name)
        rental.post(f"launch-questions/{asked['id']}/answer/", text=name)
        answered = rental.post(f"runs/{run['id']}/checks/result-{check}/ask/", text=name)
        rental.post(f"questions/{answered['id']}/answer/", "operator", text=name)
        rental.post(f"runs/{run['id']}/checks/result-{checks[0]}/ask/", text=name)
        rental.post(f"{rental.environment}plan-retrieval/", folder="inputs")
        retrieval = rental.finish("retrievals", rental.post(f"{rental.environment}retrievals/"))
    return {
        "environments/name": "default",
        "task": names[0],
        "manifests/pk": run["manifest"],
        "runs/pk": run["id"],
        "checks/key": f"result-{checks[0]}",
        "questions/pk": answered["id"],
        "surveys/pk": survey["id"],
        "retrievals/pk": retrieval["id"],
    }


def expecting(count):
    return {"name": f"All {count}", "identifiers": {"files": "*.txt", "expect": f"1..{count}"}}


def an_environment_in_each_state(rental, prefix):
    def enter(state):
        made = rental.post(f"orders/{rental.order.code}/environments/", name=f"{prefix}-{state}")
        rental.environment = f"orders/{rental.order.code}/environments/{made['name']}/"
        return {"application": {"name": made["name"]}, "run": f"{WORKLOAD}\n: {made['name']}"}

    version = rental.version(**enter("asked"), launch="Start it.")
    rental.post(f"manifests/{version['id']}/launch-questions/", "colleague", text="How?")
    rental.run(**enter("undecided"))
    rental.decide(rental.run(**enter("accepted")), "accept")
    four = expecting(4) | {"owner": rental.cast.colleague.email}
    rental.run(**enter("failed"), result=[four])
    rental.run(**(same := enter("loosened")), result=[four])
    rental.run(**same)
    rental.adopt(rental.run(**(same := enter("adopted"))), tasks=[prefix])
    rental.adopt(rental.run(**same), tasks=[prefix])
    rental.post(f"{rental.environment}request-rollback/", reason="Slower.")
    export = {"run": f'cp -r "$RACKPROOF_OUTPUT" {prefix}', "retrieve": f'cp -r {prefix}/. "$RACKPROOF_RETRIEVE"'}
    rental.version(**enter("retrieved"), export=export)
    rental.post(f"{rental.environment}plan-retrieval/", folder="inputs")
    rental.finish("retrievals", rental.post(f"{rental.environment}retrievals/"))
