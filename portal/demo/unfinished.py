"""Work left half done, so that each of the demo's people has something in their inbox."""

from pathlib import Path

from django.db import transaction
from PIL import Image

from acceptance.actions.decisions import accept_run
from acceptance.actions.environments import add_environment, add_version
from acceptance.actions.questions import ask_provider
from acceptance.actions.runs import start_run
from acceptance.models import Run
from accounts.actions import create_team
from accounts.models import User
from orders import actions
from orders.models import Order
from portal.demo.fleet import Fleet
from portal.demo.people import People, team_of
from portal.demo.waiting import ended

PAYMENT_INSTRUCTIONS = """This is a demo, so pay nothing.
A provider asks here for {amount} {currency} with the reference {reference}, and gives its account or address.
payto://void/demo?amount={currency}:{amount}&message={reference}"""

PREVIEWS = """format: 1
application: {name: preview renderer}
workdir: ~/preprocess
missing:
  - item: the licence server's address
execution:
  run: cp preview.png "$RACKPROOF_OUTPUT"
  gpus: 0
result:
  - name: The preview looks right
    review: {files: preview.png}
export: {to: exports}
"""

ARCHIVE = """format: 1
application: {name: tar}
workdir: ~/preprocess
loading: {inputs: inputs/*, count: 100}
execution:
  run: tar -czf "$RACKPROOF_OUTPUT/inputs.tar.gz" inputs
  gpus: 0
result:
  - name: The archive opens
    command: {run: tar -tzf "$RACKPROOF_OUTPUT/inputs.tar.gz"}
export: {to: exports}
"""


def leave_work(people: People, fleet: Fleet, order: Order, home: Path) -> None:
    """Each part is done once: what a visitor has dealt with stays so at the next start."""
    _for_the_operator(people, fleet, order)
    if not order.time_left:
        return
    if run := _first_run(people, order, "archive", ARCHIVE):
        accept_run(actor=people.customer, run=run, reason="The archive opens and was read back whole.")
    fractal = Image.effect_mandelbrot((640, 400), (-2.3, -1.05, 1.06, 1.05), 40)
    fractal.save(home / "preprocess" / "preview.png")
    _first_run(people, order, "previews", PREVIEWS)


@transaction.atomic
def _for_the_operator(people: People, fleet: Fleet, order: Order) -> None:
    email = "neighbour@example.com"
    if User.objects.filter(email=email).exists():
        return
    neighbour = User.objects.create_user(email, None, name="Sample Neighbour")
    create_team(actor=neighbour, name="Sample Robotics")
    actions.change_ordering_settings(actor=people.operator, payment_instructions=PAYMENT_INSTRUCTIONS)

    def ordered(unit: str, days: int) -> Order:
        offer = fleet.rentable[unit].unit.offer
        placed = actions.place_order(actor=neighbour, team=team_of(neighbour), offer=offer, days=days, preset="pytorch")
        return actions.signal_payment(actor=neighbour, order=placed)

    returned = actions.confirm_payment(actor=people.operator, order=ordered("mi300-01", 3))
    actions.deliver(actor=people.operator, order=returned, host=fleet.rentable["mi300-01"].host)
    actions.end_rental(actor=people.operator, order=returned, reason="The team is moving to H100s.")
    ordered("h100-01", 7)

    actions.request_extension(actor=people.colleague, order=order, days=7)
    text = "Is the home folder on a local disk, and how much of it may we fill?"
    ask_provider(actor=people.customer, order=order, subject="Scratch space", text=text)


def _first_run(people: People, order: Order, name: str, source: str) -> Run | None:
    """None when an earlier start has run it."""
    if earlier := Run.objects.filter(environment__order=order, environment__name=name).order_by("created_at").first():
        ended(earlier.job)
        return None
    with transaction.atomic():
        environment = add_environment(actor=people.customer, order=order, name=name)
        version = add_version(actor=people.customer, environment=environment, source=source)
        started = start_run(actor=people.customer, version=version)
    return Run.objects.get(job=ended(started.job))
