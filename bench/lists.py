"""Lists and pages on a full database."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import httpx

from bench.example import copy_example
from bench.figures import Figure, Times, confirm, interleaved, ratio
from bench.lab import Lab
from bench.seeding import READER, seed
from bench.site import ROOT, Site, until
from tests.support.programs import free_port, listening

Side = Callable[[], float]


@dataclass(frozen=True)
class Full:
    site: Site
    rows: dict[str, int]
    pages: dict[str, Side]
    api_list: Side
    order_page: Side


def getter(stack: ExitStack, url: str, headers: dict[str, str], is_right: Callable[[httpx.Response], bool]) -> Side:
    client = stack.enter_context(httpx.Client(headers=headers, timeout=60, trust_env=False))

    def get() -> float:
        started = time.perf_counter()
        response = client.get(url)
        seconds = time.perf_counter() - started
        confirm(response.status_code == 200, f"{url} answered {response.status_code}.")
        confirm(is_right(response), f"{url} does not show what it should.")
        return 1000 * seconds

    return get


def _full(lab: Lab, orders: int) -> Full:
    if kept := lab.kept.get(f"{orders} orders"):
        return kept
    site = lab.enter_context(lab.new_site())
    [rental] = site.rentals(1)
    site.customer.write(f"orders/{rental.reference}/signal-payment/", 200)
    real_run = site.start_run(site.add_manifest(rental, copy_example(lab)[1]))
    site.wait_for_end([real_run])
    site.confirm_passed(real_run, "export")
    until(lambda: not site.one("SELECT count(*) FROM notices_change"), "the inbox")
    site.portal.worker.stop()  # it must not act on the copies
    rows = seed(site, orders)

    customer, staff = site.inside("sign_in", emails=[READER, "operator@example.com"])
    site.database.execute("DELETE FROM notices_change")  # or the new tokens would have the copied items derived anew
    run, newest = site.rows(
        """SELECT run.id, code FROM acceptance_run run JOIN orders_delivery delivery ON delivery.id = delivery_id
        JOIN orders_order o ON o.id = order_id JOIN accounts_user u ON u.id = ordered_by_id
        WHERE email = %s ORDER BY o.created_at DESC LIMIT 1""",
        READER,
    )[0]

    def page(who: dict[str, str], path: str, text: str) -> Side:
        return getter(site, site.portal.url + path, {"Cookie": who["Cookie"]}, lambda answer: text in answer.text)

    pages = {
        "customer_orders": page(customer, "/orders/", newest),
        "staff_orders": page(staff, "/orders/", newest),
        "customer_inbox": page(customer, "/inbox/", f"/runs/{real_run}/"),  # copied items keep their link
        "staff_inbox": page(staff, "/inbox/", f"/orders/{rental.reference}/"),
        "run": page(customer, f"/runs/{run}/", "Mean brightness"),
    }
    token = {"Authorization": customer["Authorization"]}
    api_list = getter(site, f"{site.portal.url}/api/v1/orders/", token, lambda got: len(got.json()["results"]) == 50)
    order_page = page(customer, f"/orders/{newest}/", f"/runs/{run}/")
    lab.kept[f"{orders} orders"] = full = Full(site, rows, pages, api_list, order_page)
    return full


def _in_turns(lab: Lab, sides: dict[str, Side]) -> Times:
    interleaved(sides, min(lab.sizes.requests, 8))  # a warm-up
    return interleaved(sides, lab.sizes.requests)


@contextmanager
def _bare(full: Full, path: str, is_right: Callable[[httpx.Response], bool]) -> Iterator[Side]:
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", "bench.bare:application", "--port", str(port), "--log-level", "error"]
    with ExitStack() as stack:
        server = stack.enter_context(subprocess.Popen(command, env=full.site.environment, cwd=ROOT))
        stack.callback(server.terminate)
        until(lambda: server.poll() is not None or listening(port), "the bare server", pause=0.1)
        yield getter(stack, f"http://127.0.0.1:{port}{path}", {}, is_right)


def beside_bare_drf(lab: Lab) -> Figure:
    full = _full(lab, lab.sizes.orders)
    with _bare(full, "/orders/", lambda answer: len(answer.json()) == 50) as bare:
        raw = _in_turns(lab, {"rackproof_ms": full.api_list, "bare_drf_ms": bare})
    return Figure(ratio(raw["rackproof_ms"], raw["bare_drf_ms"]), raw, {"rows": full.rows})


def beside_bare_page(lab: Lab, report: Callable[[Lab], Side]) -> Figure:
    full = _full(lab, lab.sizes.orders)
    pages = {"order": full.order_page, "run": full.pages["run"], "report": report(lab)}
    with _bare(full, "/page/", lambda answer: answer.text.count("<tr>") == 50) as bare:
        raw = _in_turns(lab, {f"{name}_ms": page for name, page in pages.items()} | {"bare_ms": bare})
    ratios = {name: ratio(raw[f"{name}_ms"], raw["bare_ms"]) for name in pages}
    return Figure(max(ratios.values()), raw, ratios)


def growth(lab: Lab) -> Figure:
    sizes = {"small": _full(lab, lab.sizes.orders // 10), "large": _full(lab, lab.sizes.orders)}
    names = list(sizes["large"].pages)
    raw: Times = {}
    for name in names:
        raw |= _in_turns(lab, {f"{name}_{size}_ms": full.pages[name] for size, full in sizes.items()})
    ratios = {name: ratio(raw[f"{name}_large_ms"], raw[f"{name}_small_ms"]) for name in names}
    return Figure(max(ratios.values()), raw, ratios)
