"""The demo's offers and units. Its hosts are real SSH servers on loopback whose GPU tools are simulated."""

from dataclasses import dataclass
from pathlib import Path

from django.db import transaction

from accounts.models import User
from orders.actions import add_offer, add_unit
from orders.models import Offer, Unit
from portal.demo.automatic import automate
from remote.actions import add_host
from remote.models import Host
from remote.simulated import gpus
from remote.simulated.server import SimulatedHosts


@dataclass(frozen=True)
class SampleOffer:
    name: str
    description: str
    prices: tuple[int, int, int]
    kind: Unit.Kind
    machines: tuple[gpus.Machine, ...]
    powered: bool = True


OFFERS = (
    SampleOffer(
        "H100 pair",
        "Two NVLinked H100s for preprocessing, fine-tuning and rendering.",
        (390, 840, 3200),
        Unit.Kind.NODE,
        tuple(gpus.sound(f"pair-0{number}", count=2) for number in (1, 2, 3)),
    ),
    SampleOffer(
        "H100 server",
        "A whole server with eight H100s, for training.",
        (1490, 3250, 12400),
        Unit.Kind.SERVER,
        (gpus.sound("h100-01"), gpus.faulty("h100-02")),
    ),
    SampleOffer(
        "MI300X server",
        "Eight MI300X with 192 GB each, for models that need the memory.",
        (1290, 2800, 10900),
        Unit.Kind.SERVER,
        (gpus.amd("mi300-01"),),
    ),
    SampleOffer(
        "H100 rack lot",
        "A rack offered as one lot. It has not been powered on.",
        (4900, 10900, 41000),
        Unit.Kind.RACK,
        (gpus.sound("rack-lot-01", count=32),),
        powered=False,
    ),
)
RACK = SampleOffer(
    "H100 small rack",
    "Two servers with two H100s each, for training across machines.",
    (760, 1640, 6200),
    Unit.Kind.RACK,
    (gpus.sound("node-01", count=2), gpus.sound("node-02", count=2)),
)
AUTOMATIC = SampleOffer(
    "H100 pair, on demand",
    "Ready as soon as the payment is confirmed, and wiped and inspected when the rental ends.",
    (410, 880, 3350),
    Unit.Kind.NODE,
    (gpus.sound("auto-01", count=2),),
)


@dataclass(frozen=True)
class Rentable:
    """A unit, and the login that a customer gets on it."""

    unit: Unit
    host: Host
    home: Path


class Fleet:
    def __init__(self, operator: User, servers: SimulatedHosts, folder: Path) -> None:
        self._operator, self._servers, self._folder = operator, servers, folder
        self.units: list[Unit] = []
        self.rentable: dict[str, Rentable] = {}
        for sample in OFFERS:
            for machine in sample.machines:
                self._add(sample, machine)
        self.rack = self._add_rack()
        [machine] = AUTOMATIC.machines
        self.automatic = self._add_unit(AUTOMATIC, machine)
        tenant = servers.add(folder / machine.name / "tenant", environment=self._tools(machine))
        automate(operator, self.automatic.offer, tenant)

    @transaction.atomic
    def _add_rack(self) -> Unit:
        servers = [
            {
                "name": machine.name,
                "serial": f"SAMPLE-{machine.name.upper()}",
                "host": self._host(machine.name, "provider", self._tools(machine))[0],
                "gpus": [{"uuid": gpu.uuid, "serial": gpu.serial} for gpu in machine.gpus],
            }
            for machine in RACK.machines
        ]
        made = {"manufacturer": "Sample Systems", "model": "SS-R2", "serial": "SAMPLE-RACK-01", "kind": RACK.kind}
        unit = Unit.objects.filter(gpus__uuid=RACK.machines[0].uuids[0]).first() or add_unit(
            actor=self._operator,
            offer=self._offer(RACK, gpu_count=sum(machine.gpu_count for machine in RACK.machines)),
            name="rack-01",
            gpus=None,
            servers=servers,
            **made,
        )
        self.units.append(unit)
        self.rack_hosts = [self._host(each.name, "customer", self._tools(each))[0] for each in RACK.machines]
        self.rack_workdir = self._folder / "rack-work"
        self.rack_workdir.mkdir(exist_ok=True)
        return unit

    def _tools(self, machine: gpus.Machine) -> dict[str, str]:
        return gpus.install(self._folder / machine.name / "tools", machine)

    @transaction.atomic
    def _add(self, sample: SampleOffer, machine: gpus.Machine) -> None:
        unit = self._add_unit(sample, machine)
        if sample.powered:
            self.rentable[machine.name] = Rentable(unit, *self._host(machine.name, "customer", self._tools(machine)))

    @transaction.atomic
    def _add_unit(self, sample: SampleOffer, machine: gpus.Machine) -> Unit:
        unit = (
            Unit.objects.filter(gpus__uuid=machine.uuids[0]).first() or Unit.objects.filter(name=machine.name).first()
        )
        tools = self._tools(machine) if sample.powered else {}
        own_host = self._host(machine.name, "provider", tools)[0] if sample.powered else None
        identities = [{"uuid": gpu.uuid, "serial": gpu.serial} for gpu in machine.gpus] if sample.powered else None
        unit = unit or add_unit(
            actor=self._operator,
            offer=self._offer(sample),
            name=machine.name,
            kind=sample.kind,
            gpus=identities,
            host=own_host,
            manufacturer="Sample Systems",
            model=f"SS-{machine.gpu_count}G",
            serial=f"SAMPLE-{machine.name.upper()}" if sample.powered else "",
        )
        self.units.append(unit)
        return unit

    def _offer(self, sample: SampleOffer, **stated: int) -> Offer:
        prices = dict(zip(("price_3_days", "price_7_days", "price_30_days"), sample.prices, strict=True))
        return Offer.objects.filter(name=sample.name).first() or add_offer(
            actor=self._operator,
            name=sample.name,
            description=sample.description,
            **sample.machines[0].terms | stated,
            **prices,
        )

    def _host(self, machine: str, user: str, tools: dict[str, str]) -> tuple[Host, Path]:
        server = self._servers.add(self._folder / machine / user, environment=tools)
        host = Host.objects.filter(simulated=True, host_key=server.host_key).first() or add_host(
            actor=self._operator,
            name=f"{machine} ({user})",
            address="127.0.0.1",
            port=server.port,
            login=server.login,
            host_key=server.host_key,
            simulated=True,
        )
        Host.objects.filter(pk=host.pk).update(port=server.port, login=server.login)  # they can differ at each start
        server.authorize(host.public_key)
        return host, server.home
