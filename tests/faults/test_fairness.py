"""One team's slow work stops no other."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import httpx
from PIL import Image

from tests.faults.provider import PATIENCE, Provider, Rental, until
from tests.inspections.samples import pdf_pages, scrollback
from tests.support.ssh import OpenSsh

LONG_NAME = f'echo 1 > "$RACKPROOF_OUTPUT/{"a" * 60}"'


def patterns(pattern, count):
    rule = {"files": "*", "expect": ["a"], "pattern": pattern}
    return [{"name": f"Pattern {number}", "identifiers": rule} for number in range(count)]


def start(rental, command, criteria):
    manifest = {"format": 1, "application": {"name": "sample"}, "workdir": str(rental.workdir), "result": criteria}
    source = json.dumps(manifest | {"execution": {"run": command, "gpus": 0}})
    version = rental.customer.write(f"{rental.environment}manifests/", source=source)["id"]
    return f"runs/{rental.customer.write(f'manifests/{version}/runs/')['id']}/"


def criteria_of(run):
    return next(step["checks"] for step in run["steps"] if step["name"] == "result")


def test_slow_patterns_on_every_slot_let_another_team_through_and_can_be_stopped(tmp_path, system_programs):
    with Provider(tmp_path, RACKPROOF_WORKER_SLOTS="2").migrated() as provider:
        provider.start()
        first, second = (Rental(provider, provider.enter_context(OpenSsh(tmp_path / name))) for name in "ab")
        provider.customer = provider.api("outsider")
        other = Rental(provider, provider.enter_context(OpenSsh(tmp_path / "c")))
        slow = [start(rental, LONG_NAME, patterns("(a+)+b", 200)) for rental in (first, second)]
        until(lambda: provider.count("remote_jobstep WHERE name = 'result' AND ending != ''") == 2, "the judging")

        [check] = criteria_of(other.ended(start(other, LONG_NAME, patterns("(a)", 1))))

        assert check["verdict"] == "passed"
        assert [first.customer.read(run)["state"] for run in slow] == ["running", "running"]
        behind = start(other, LONG_NAME, patterns("(a+)+b", 200))
        until(lambda: httpx.get(f"{provider.url}/readyz").json()["job_wait_seconds"] > 12, "the wait to be seen")
        other.customer.write(f"{behind}cancel/", 200, reason="It waits.")
        first.customer.write(f"{slow[0]}cancel/", 200, reason="It is too slow.")
        provider.operator.write(f"{second.order}end/", 200, reason="Enough.")
        for ended in map(Rental.ended, (first, second), slow):
            assert (ended["state"], ended["verdict"]) == ("cancelled", "not_checked")
            assert [check["verdict"] for check in criteria_of(ended)] == ["not_checked"] * 200
            assert ended["reason"] in criteria_of(ended)[-1]["reason"]  # and not for want of budget


def test_sixty_previews_that_wait_hold_no_database_connection(provider, rental):
    Image.effect_noise((64, 64), 50).save(rental.workdir / "waited-for.png")
    run = start(rental, 'cp waited-for.png "$RACKPROOF_OUTPUT"', [{"name": "Frames", "images": {"files": "*.png"}}])
    rental.ended(run)
    [(name,)] = provider.sql("SELECT file FROM remote_attachment WHERE name = 'waited-for.png'")
    [stored] = provider.folder.glob(f"data/*/{name}")
    sound = stored.rename(stored.with_name("sound"))
    os.mkfifo(stored)  # a store that answers only when told to
    cookie = {"Cookie": f"sessionid={provider.sign_in().cookies['sessionid']}"}

    with ExitStack() as stack:
        asked = [stack.enter_context(closing(HTTPConnection("127.0.0.1", provider.port, PATIENCE))) for _ in range(60)]
        for one in asked:
            one.request("GET", f"/{run}previews/waited-for.png", headers=cookie)
        with stored.open("wb") as store:
            try:
                for _ in range(10):
                    provider.operator.read("offers/")
            finally:
                sound.replace(stored)
                store.write(stored.read_bytes())
        answers = [one.getresponse() for one in asked]
        assert {(answer.status, answer.read(4)) for answer in answers} == {(200, b"\x89PNG")}


def test_a_report_is_printed_once_for_all_who_ask_two_web_processes_at_once(provider, other_web):
    operator = provider.operator
    provider.new_offer()
    unit = operator.write("units/", offer=provider.offer["id"], name="to-print")
    draft = "inspections/{id}/".format(**operator.write(f"units/{unit['id']}/inspections/"))
    operator.write(f"{draft}evidence/", text=scrollback())
    code = operator.write(f"{draft}issue/")["reference"]

    addresses = [f"{web}/api/v1/reports/{code}/files/report.pdf" for web in (provider.url, other_web)] * 15
    with ThreadPoolExecutor(len(addresses)) as pool:
        [pdf] = {answer.raise_for_status().content for answer in pool.map(operator.get, addresses)}

    assert code in pdf_pages(pdf)[0]
    report = f"SELECT id FROM inspections_report WHERE code = '{code}'"
    assert provider.count(f"inspections_printout WHERE report_id = ({report})") == 1
