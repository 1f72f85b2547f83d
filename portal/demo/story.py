"""The main job, really run on one order: A is adopted, B drops a result, C is adopted and rolled back."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

from django.db import transaction

from acceptance.actions.decisions import accept_run, reject_run
from acceptance.actions.environments import add_version
from acceptance.actions.retrievals import plan_retrieval
from acceptance.actions.runs import start_run
from acceptance.actions.switches import adopt_run, roll_back
from acceptance.models import DEFAULT_ENVIRONMENT, Run, Switch
from acceptance.status.standing import Standing
from orders.actions import confirm_payment, deliver, place_order, signal_payment
from orders.models import Order
from portal.demo.fleet import Rentable
from portal.demo.people import People, team_of
from portal.demo.waiting import ended

_HERE = Path(__file__).resolve().parent
# A wheel carries the example inside this package; a checkout has it under docs/.
EXAMPLE = next(path for path in (_HERE / "preprocess", _HERE.parents[1] / "docs/examples/preprocess") if path.is_dir())
TASKS = ["nightly preprocessing"]


@transaction.atomic
def rented(people: People, rentable: Rentable, *, paid: bool) -> Order:
    """The customer's order on this unit."""
    if order := Order.objects.filter(deliveries__host=rentable.host).order_by("created_at").first():
        return order
    team = team_of(people.customer)
    order = place_order(actor=people.customer, team=team, offer=rentable.unit.offer, days=30, preset="ubuntu")
    if paid:
        signal_payment(actor=people.customer, order=order)
        confirm_payment(actor=people.operator, order=order)
    deliver(actor=people.operator, order=order, host=rentable.host, gpus=rentable.unit.gpus.all())
    return order


def play(people: People, order: Order, home: Path, say: Callable[[str], None]) -> None:
    environment = order.environments.get(name=DEFAULT_ENVIRONMENT)
    if environment.switches.filter(kind=Switch.Kind.ROLLBACK).exists() or not order.time_left:
        return
    workdir = home / "preprocess"
    leftovers = shutil.ignore_patterns("inputs", "exports", "checkpoints", "__pycache__")
    shutil.copytree(EXAMPLE, workdir, dirs_exist_ok=True, ignore=leftovers)

    def run(number: int, name: str) -> Run:
        version = environment.versions.filter(number=number).first() or add_version(
            actor=people.customer, environment=environment, source=_on_simulated_gpus(EXAMPLE / name)
        )
        started = version.runs.filter(diagnostic=False).exclude(job__state__in=["cancelled", "interrupted"]).first()
        job = ended((started or start_run(actor=people.customer, version=version)).job)
        finished = Run.objects.get(job=job)
        failures = [check.reason for check in job.checks.filter(verdict="failed")]
        say(f"  {version.application}: {finished.verdict}. {' '.join(failures)}".rstrip())
        return finished

    def accept_and_adopt(run: Run, accepted: str, adopted: str) -> None:
        if not Standing(run).accepted:
            accept_run(actor=people.customer, run=run, reason=accepted)
        if not Standing(run).adoption:
            adopt_run(actor=people.approver, run=run, reason=adopted, tasks=TASKS)

    accept_and_adopt(run(1, "a.yaml"), "All 100 folders gave a result.", "The first reference for the campaign.")
    dropped = run(2, "b.yaml")
    if Standing(dropped).acceptance == "undecided":
        reject_run(actor=people.customer, run=dropped, reason="It exits 0, but folder 057 has no result.")
    accept_and_adopt(run(3, "c.yaml"), "All 100 replayed and read back.", "Faster, and the way back is checked.")
    plan_retrieval(actor=people.customer, environment=environment, folder="exports")  # left for `rackproof retrieve`
    roll_back(actor=people.approver, environment=environment, reason="The campaign under way should finish on A.")
    say("  preprocess C was adopted, then rolled back to A.")


def _on_simulated_gpus(manifest: Path) -> str:
    source = manifest.read_text().replace("workdir: .", "workdir: ~/preprocess").replace("gpus: 0", "gpus: 2")
    return re.sub(r"(?m)^  run: ", "  run: simulated-gpu-job ", source)
