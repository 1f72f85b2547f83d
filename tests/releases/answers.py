"""Write down a portal's backup and what it answers, for later releases to answer too."""

import json
from pathlib import Path

from django.utils import timezone

from acceptance.models import (
    AcceptanceRecord,
    Check,
    Environment,
    ManifestVersion,
    Question,
    Retrieval,
    Run,
    Survey,
    Task,
)
from accounts.models import SigningKey
from inspections.models import HealthCheck, Inspection, LiveRun, Printout, Report
from notices.models import Webhook
from orders.models import Invoice, Offer, Order, Reclaim, Unit
from portal.backups.saving import back_up
from provisioning.models import Login
from remote.models import Host
from tests.releases.reading import Portal, at

LISTS = {
    "customer": "me/ me/notices/ teams/ orders/ offers/ inbox/ signing-keys/",
    "outsider": "orders/",
    "operator": "orders/ units/ hosts/ fleet/gpus/ reclaims/ inspections/ reports/ inbox/ staff/ ordering-settings/ "
    "scripts/ logins/ btcpay/ host-enrolments/ enrolled-hosts/ inspection-schedule/",
}
PAGES = {
    "customer": "/ /orders/ /inbox/ /offers/ /tokens/ /signing-keys/",
    "operator": "/ /orders/ /inbox/ /units/ /hosts/ /fleet/ /inspections/ /reclaims/",
}
SHOWN_TO = {
    "customer": (Environment, ManifestVersion, Run, Survey, Retrieval, Question, Webhook, Offer),
    "operator": (Order, Unit, Host, Reclaim, Inspection, LiveRun, Report, HealthCheck, Login),
}


def write(folder: Path, facts):
    moment = timezone.now()
    with at(moment):
        portal = Portal(facts["tokens"])
        answers = [[role, path, portal.answer(role, path)] for role, path in _calls(facts["order"])]
    for printout in Printout.objects.order_by("created_at")[1:]:  # they are large, and a reader then prints anew
        printout.discard()
    back_up(folder / "backup.zip")
    (folder / "answers.jsonl").write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in answers))
    facts |= {"moment": moment.isoformat(), "pages": list(_pages(facts["order"]))}
    (folder / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")

    first = SigningKey.objects.get(number=1)
    (folder / "key.pem").write_text(first.public_key_pem)
    (folder / "record.json").write_text(json.dumps(AcceptanceRecord.objects.earliest("created_at").envelope) + "\n")
    (folder / "report.json").write_text(json.dumps(Report.objects.earliest("created_at").envelope) + "\n")


def _calls(story):
    for role, paths in LISTS.items():
        yield from ((role, path) for path in paths.split())
    order = Order.objects.get(code=story)
    owned = [f"orders/{story}/{part}/" for part in ("history", "deliveries", "extensions", "ssh-keys", "questions")]
    owned += [f"teams/{order.team_id}/{part}/" for part in ("members", "invitations", "webhooks", "history")]
    owned += [f"teams/{order.team_id}/ssh-keys/"]
    owned += [f"webhooks/{webhook.pk}/messages/" for webhook in Webhook.objects.all()]
    owned += [f"orders/{story}/tasks/{task}/" for task in Task.objects.all()]
    for environment in Environment.objects.filter(order=order):
        owned += [f"orders/{story}/environments/{environment}/{part}" for part in ("", "runs/", "switches/")]
    for version in ManifestVersion.objects.all():
        owned += [f"manifests/{version.pk}/{part}" for part in ("", "launch-review/")]
    for run in Run.objects.all():
        owned += [f"runs/{run.pk}/{part}" for part in ("", "events/")]
    for record in AcceptanceRecord.objects.all():
        owned += [f"runs/{record.run_id}/record/{part}" for part in ("", "evidence/", "pdf/")]
    owned += [f"runs/{check.job_id}/files/{name}" for check in Check.objects.all() for name in check.files]
    owned += [f"surveys/{survey.pk}/" for survey in Survey.objects.all()]
    owned += [f"retrievals/{retrieval.pk}/" for retrieval in Retrieval.objects.all()]
    owned += [f"health-checks/{check.pk}/" for check in HealthCheck.objects.filter(delivery__order__team=order.team)]
    for invoice in Invoice.objects.all():
        owned += [f"orders/{invoice.order.code}/{part}/" for part in ("invoices", "refunds")]
    yield from (("customer", path) for path in owned)

    for report in Report.objects.all():
        attached = [row["file"] for row in report.document["photos"][:1] + report.document["evidence"][:1]]
        for name in ("report.json", "report.dsse.json", "report.pdf", *attached):
            yield "operator", f"reports/{report.code}/files/{name}"
    for live in LiveRun.objects.all():
        yield from (("operator", f"live-inspections/{live.pk}/{part}") for part in ("", "events/"))


def _pages(story):
    for role, paths in PAGES.items():
        yield from (f"{role} {path}" for path in paths.split())
    team = Order.objects.get(code=story).team
    yield f"customer {team.get_absolute_url()}"
    for role, models in SHOWN_TO.items():
        for model in models:
            rows = model.objects.all() if model in (Order, Run, Report) else model.objects.all()[:2]
            yield from (f"{role} {row.get_absolute_url()}" for row in rows)
