"""A rack beside one server: a live inspection, and a report's page. The GPUs are simulated."""

import io
import time
import zipfile
from contextlib import ExitStack
from functools import partial
from itertools import count
from typing import Any

from bench.figures import Figure, confirm, interleaved, ratio
from bench.lab import Lab
from bench.lists import Side, getter
from bench.site import until
from remote.simulated.gpus import Machine, install, sound
from tests.support.ssh import OpenSsh

_PRICES = {f"price_{days}_days": "1" for days in (3, 7, 30)}
_numbers = count()


def _add_unit(lab: Lab, machines: list[Machine], hosts: list[str] | None = None) -> str:
    api, name = lab.site.portal.api("operator"), f"unit-{next(_numbers)}"
    terms = machines[0].terms | {"gpu_count": sum(machine.gpu_count for machine in machines)}
    servers = [
        {"name": machine.name, "host": hosts and hosts[place], "gpus": [{"uuid": uuid} for uuid in machine.uuids]}
        for place, machine in enumerate(machines)
    ]
    offer = api.write("offers/", name=name, **terms, **_PRICES)["id"]
    return str(api.write("units/", name=name, offer=offer, kind="rack", servers=servers)["id"])


def _machines(number: int, gpus: int) -> list[Machine]:
    return [sound(f"node-{next(_numbers)}", gpus) for _ in range(number)]


def _host(lab: Lab, machine: Machine) -> str:
    server = lab.enter_context(OpenSsh(lab.new_folder("sshd")))
    server.set_environment(install(lab.new_folder("tools"), machine))
    route = {"address": "127.0.0.1", "port": server.port, "login": server.login, "host_key": server.host_key}
    host = lab.site.portal.api("operator").write("hosts/", name=machine.name, **route)
    server.authorize(host["public_key"])
    return str(host["id"])


def _inspect(lab: Lab, unit: str) -> tuple[float, str]:
    """Its seconds, the all-reduce between servers included, and its draft."""
    api, started = lab.site.portal.api("operator"), time.perf_counter()
    runs = api.write("live-inspections/", units=[unit], burn_seconds=lab.sizes.rack_burn_seconds)["started"]
    draft = runs[0]["inspection"]
    lab.site.wait_for_end([str(job) for (job,) in _jobs(lab, draft)], 900, 0.2)
    under_way = "SELECT tests_between FROM inspections_inspection WHERE id = %s"
    until(lambda: not lab.site.one(under_way, draft), "the all-reduce", 900, 0.2)
    return time.perf_counter() - started, draft


def _jobs(lab: Lab, draft: str) -> list[Any]:
    return lab.site.rows("SELECT job_id FROM inspections_liverun WHERE inspection_id = %s", draft)


def beside_one_server(lab: Lab) -> Figure:
    def timed(unit: str) -> float:
        seconds, draft = _inspect(lab, unit)
        gpus = lab.site.portal.api("operator").write(f"inspections/{draft}/issue/")["document"]["gpus"]
        confirm({gpu["verdict"] for gpu in gpus} == {"passed"}, "Not every GPU passed.")
        return seconds

    sides = {}
    for name, number in (("rack_s", lab.sizes.servers), ("server_s", 1)):
        machines = _machines(number, 8)
        sides[name] = partial(timed, _add_unit(lab, machines, [_host(lab, machine) for machine in machines]))
    raw = interleaved(sides, 1)
    return Figure(ratio(raw["rack_s"], raw["server_s"]), raw)


def page_beside_one_server(lab: Lab) -> Figure:
    """One server is inspected live, and its evidence is given to all the others under their own UUIDs."""
    api, [model], others = lab.site.portal.api("operator"), _machines(1, 8), _machines(lab.sizes.report_servers, 8)
    _, draft = _inspect(lab, _add_unit(lab, [model], [_host(lab, model)]))
    files = [api.get(f"inspections/{draft}/evidence/{row['id']}/").text for row in _distinct(api, draft)]
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for place, machine in enumerate(others, 1):
            for number, text in enumerate(files):
                for old, new in zip(model.uuids, machine.uuids, strict=True):
                    text = text.replace(old, new)
                archive.writestr(f"{machine.name}/{number}.txt", text + "\n" * place)
    large = api.write(f"units/{_add_unit(lab, others)}/inspections/")["id"]
    imported = api.post(f"inspections/{large}/evidence/", files={"file": buffer.getvalue()}, timeout=600)
    confirm(imported.status_code == 201, imported.text[:500])
    with ExitStack() as stack:
        sides = {}
        for name, each, shown in (("rack_ms", large, others[-1].name), ("server_ms", draft, model.uuids[-1])):
            url = api.post(f"inspections/{each}/issue/", json={}, timeout=600).json()["url"]
            sides[name] = getter(stack, url, {}, lambda answer, shown=shown: shown in answer.text)  # type: ignore[misc]
        raw = interleaved(sides, lab.sizes.requests)
    return Figure(ratio(raw["rack_ms"], raw["server_ms"]), raw)


def report_page(lab: Lab) -> Side:
    """Of one server with 8 GPUs, inspected live."""
    [machine] = _machines(1, 8)
    _, draft = _inspect(lab, _add_unit(lab, [machine], [_host(lab, machine)]))
    url = lab.site.portal.api("operator").write(f"inspections/{draft}/issue/")["url"]
    return getter(lab, url, {}, lambda answer: machine.uuids[-1] in answer.text)


def _distinct(api: Any, draft: str) -> list[dict[str, Any]]:
    return list({row["sha256"]: row for row in api.read(f"inspections/{draft}/")["evidence"]}.values())
