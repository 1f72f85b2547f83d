"""Two requests at once, through two web processes, on PostgreSQL. Exactly one wins.

Every decision writes history before it commits. With that table locked, the first is held there with all its locks
until the second has come as far as it can, so the two always overlap.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from tests.faults.provider import delivery_of, until
from tests.support.portal import Api
from tests.support.programs import free_port
from tests.support.qualifying import WORKLOAD

_BLOCKED = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
_WAITING = f"""{_BLOCKED} AND query NOT LIKE 'UPDATE "remote_job" SET%'"""  # a worker's lease is no contender


@pytest.fixture
def race(provider):
    def race(*contenders, meanwhile=lambda: None):
        with ThreadPoolExecutor() as pool, provider.database() as gate:
            gate.execute("LOCK TABLE accounts_historyentry IN EXCLUSIVE MODE")
            results = []
            for contender in contenders:
                results.append(pool.submit(contender))
                until(lambda: provider.count(_WAITING) >= len(results), "the requests to overlap")
            meanwhile()
        return [result.result() for result in results]

    yield race
    assert "deadlock" not in provider.logs()


@pytest.fixture
def post(provider, other_web):
    """`post(0, role, path)` is a request to the first web process that is yet to be sent; 1 is the second."""

    def post(web, role, path, key=None, **body):
        api = provider.enter_context(Api((provider.url, other_web)[web], provider.tokens[role]))
        return partial(api.post, path, json=body, headers={"Idempotency-Key": key} if key else {})

    return post


def outcomes(responses):
    return [response.json()["code"] if response.is_error else response.status_code for response in responses]


def passed_run(rental):
    run = rental.start(WORKLOAD)
    assert rental.ended(run)["verdict"] == "passed"
    return run


def accepted_run(rental):
    run = passed_run(rental)
    rental.customer.write(f"{run}accept/", reason="All three.")
    return run


def test_switches_take_turns(provider, rental, race, post):
    def adopt(web, run):
        return post(web, "approver", f"{run}adopt/", reason="Ready.", tasks=["nightly"])

    def roll_back(web, version):
        return post(web, "approver", f"{rental.environment}rollback/", reason="Too slow.", from_version=version)

    def reference():
        switches = rental.customer.read(f"{rental.environment}switches/")["results"]
        return rental.customer.read(rental.environment)["reference_version"], len(switches)

    first, second = accepted_run(rental), accepted_run(rental)
    assert outcomes(race(adopt(0, first), adopt(1, second))) == [201, "reference_moved"]
    assert reference() == (1, 1)

    third = accepted_run(rental)
    assert outcomes(race(adopt(0, third), adopt(1, third))) == [201, "already_adopted"]
    assert outcomes(race(adopt(0, accepted_run(rental)), roll_back(1, 3))) == [201, "reference_moved"]
    assert reference() == (4, 3)

    assert outcomes(race(roll_back(0, 4), adopt(1, accepted_run(rental)))) == [201, "reference_moved"]
    assert outcomes(race(roll_back(0, 3), roll_back(1, 3))) == [201, "reference_moved"]
    assert reference() == (1, 5)


@pytest.mark.parametrize("first, second, stands", [("accept", "reject", "accepted"), ("reject", "accept", "rejected")])
def test_accept_against_reject(rental, race, post, first, second, stands):
    run = passed_run(rental)
    verbs = [post(web, "customer", f"{run}{verb}/", reason="Decided.") for web, verb in enumerate((first, second))]
    assert [response.status_code for response in race(*verbs)] == [201, 409]
    decided = rental.customer.read(run)
    assert (decided["acceptance"], len(decided["decisions"])) == (stands, 1)
    assert (rental.customer.get(f"{run}record/").status_code == 200) == (stands == "accepted")


@pytest.mark.parametrize("shared", ["gpus", "host"])
def test_two_deliveries(provider, openssh, race, post, shared):
    provider.new_offer()
    units = [provider.add_unit()[1] for _ in range(2)]
    hosts = [provider.add_host(openssh, login=login) for login in ("one", "two")]
    deliveries = [delivery_of(unit, host) for unit, host in zip(units, hosts, strict=True)]
    orders = [provider.place_order() for _ in range(2)]
    clashing = [deliveries[0], deliveries[1] | {shared: deliveries[0][shared]}]
    responses = race(*(post(web, "operator", f"{orders[web]}deliver/", **clashing[web]) for web in range(2)))
    assert outcomes(responses) == [201, {"gpus": "gpu_rented", "host": "host_rented"}[shared]]
    assert [provider.customer.read(order)["provisioning"] for order in orders] == ["delivered", "waiting"]
    provider.operator.write(f"{orders[1]}deliver/", **deliveries[1])


@pytest.mark.parametrize("keys, runs", [("aa", 1), ("bc", 2)])
def test_one_run_asked_for_twice(rental, race, post, keys, runs):
    start = rental.version()
    rental.hold.touch()
    responses = race(*(post(web, "customer", start, key) for web, key in enumerate(keys)))
    rental.hold.unlink()
    assert outcomes(responses) == [201, 201]
    if runs == 1:
        assert (responses[1].json(), responses[1].headers["Idempotent-Replayed"]) == (responses[0].json(), "true")
    else:
        assert [response.json()["jobs_ahead"] for response in responses] == [0, 1]
    for response in responses:
        rental.assert_whole(f"runs/{response.json()['id']}/")
    assert len(rental.customer.read(start)["results"]) == runs


@pytest.mark.parametrize("verb", ["cancel", "end"])
def test_a_run_that_is_ending_finishes_despite_a_late_stop(rental, race, post, verb):
    run = rental.start_and_hold()
    stop = post(1, "operator", f"{run}cancel/" if verb == "cancel" else f"{rental.order}end/", reason="Enough.")
    assert race(rental.hold.unlink, stop)[1].status_code in ((200, 409) if verb == "cancel" else (200,))
    rental.assert_whole(run)
    assert rental.history().count("run.ended") == 1


def test_a_rental_that_is_ending_stops_a_run_that_is_about_to_finish(provider, rental, race, post):
    def finish_on_the_host():
        rental.hold.unlink()
        until(lambda: not Path(f"/proc/{rental.starts(run)[0]}").exists(), "the workload to finish")
        # The worker waits for the job's row to store what it saw or, if its visit ended first, to hand back its lease.
        until(lambda: provider.count(f"{_BLOCKED} AND query LIKE '%remote_job%'"), "the worker to wait for the job")

    run = rental.start_and_hold()
    [ended] = race(post(1, "operator", f"{rental.order}end/", reason="Enough."), meanwhile=finish_on_the_host)
    assert ended.status_code == 200
    assert [rental.ended(run)[field] for field in ("state", "verdict")] == ["cancelled", "not_checked"]
    assert rental.history().count("run.ended") == 1


def test_one_login_is_added_as_a_host_once(race, post):
    login = {"name": "twin", "address": "127.0.0.1", "port": free_port(), "login": "twin"}
    assert outcomes(race(*(post(web, "operator", "hosts/", **login) for web in (0, 1)))) == [201, "duplicate_host"]
