"""From a confirmed payment to a login that the customer's own key opens, with the Unix-user script."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import count

from bench.figures import Figure, confirm, interleaved, ratio
from bench.lab import Lab
from bench.site import until
from remote.simulated.gpus import sound
from tests.support.machines import Machine, Person
from tests.support.rentals import SAMPLE_OFFER

_numbers = count()


def _pay_and_log_in(lab: Lab, orders: int) -> float:
    """Each order has a fresh machine of its own. Gives the seconds until the last login has worked."""
    site, operator = lab.site, lab.site.portal.api("operator")
    person, team = Person(lab.new_folder("person"), "laptop"), site.customer.read("teams/")["results"][0]["id"]

    def log_in(reference: str) -> None:
        delivered = "SELECT starts_at FROM orders_order WHERE code = %s"
        until(lambda: site.one(delivered, reference), "the delivery", 600, 0.1)
        confirm(person.gets_in(site.customer.read(f"orders/{reference}/")["connection"]), "The key was refused.")

    with ExitStack() as stack:
        references = []
        for _ in range(orders):
            name = f"paid-{next(_numbers)}"
            machine = stack.enter_context(Machine(lab.new_folder("machine"), sound(name, 2)))
            offer, _unit = machine.put_on_offer(operator, SAMPLE_OFFER | {"name": name})
            references.append(
                site.customer.write("orders/", team=team, offer=offer, days=3, preset="ubuntu")["reference"]
            )
            site.customer.post(f"orders/{references[-1]}/ssh-keys/", json={"keys": person.public_key})
        started = time.perf_counter()
        for reference in references:
            operator.write(f"orders/{reference}/confirm-payment/", 200)
        with ThreadPoolExecutor(orders) as pool:
            list(pool.map(log_in, references))
        return time.perf_counter() - started


def one(lab: Lab) -> Figure:
    raw = interleaved({"paid_to_login_s": lambda: _pay_and_log_in(lab, 1)}, lab.sizes.rounds)
    return Figure(statistics.median(raw["paid_to_login_s"]), raw)


def many_beside_one(lab: Lab) -> Figure:
    sides = {"many_s": lambda: _pay_and_log_in(lab, lab.sizes.paid_orders), "one_s": lambda: _pay_and_log_in(lab, 1)}
    raw = interleaved(sides, lab.sizes.rounds)
    return Figure(ratio(raw["many_s"], raw["one_s"]), raw)
