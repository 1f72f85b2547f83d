"""What a new installation needs before it can take an order and be paid for it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, Subquery
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.models import StaffRole, User
from orders.models import BtcpayStore, Offer, OrderingSettings, Unit
from orders.purchases import samples_of
from remote.models import Host


@dataclass(frozen=True)
class Step:
    key: str
    text: str
    detail: str
    done: bool
    link: str
    roles: tuple[StaffRole, ...]  # any of them may do it
    optional: bool = False


def first_steps(reader: User) -> list[Step]:
    tables = {"offer": Offer, "host": Host, "unit": Unit, "btcpay": BtcpayStore}
    asked = {f"has_{name}": Exists(table._default_manager.all()) for name, table in tables.items()}
    asked["has_report"] = Exists(Unit.objects.exclude(report_verdict=""))
    asked["offer_rule"] = Exists(Offer.objects.filter(provisioning_rule__isnull=False))
    asked["unit_rule"] = Exists(Unit.objects.filter(provisioning_rule__isnull=False))
    # In one query, which has to be about some row: every visit to the inbox asks.
    instructions = Subquery(OrderingSettings.objects.values("payment_instructions"))
    found: Mapping[str, Any] = User.objects.values(**asked, written=instructions).get(pk=reader.pk)
    written = found["written"]
    way_to_pay = found["has_btcpay"] or (written and all(sample.text for _amount, sample in samples_of(written)))
    billing, operations = StaffRole.BILLING, StaffRole.OPERATIONS
    return [
        Step(
            "offer",
            _("Add an offer"),
            _("The hardware that you rent out, and its prices."),
            found["has_offer"],
            reverse("offer-add"),
            (operations, billing),
        ),
        Step(
            "host",
            _("Add a host"),
            _("An SSH login on one of your machines."),
            found["has_host"],
            reverse("host-new"),
            (operations,),
        ),
        Step(
            "unit",
            _("Add a unit"),
            _("The server or rack behind an offer. It gives the offer its stock."),
            found["has_unit"],
            reverse("unit-add"),
            (operations,),
        ),
        Step(
            "inspection",
            _("Inspect the unit and issue its report"),
            _("Start from the unit's page. Until then, its offer tells customers that it is not inspected."),
            found["has_report"],
            reverse("units"),
            (operations,),
        ),
        Step(
            "payment",
            _("Give customers a way to pay"),
            _("Write payment instructions for each currency of your offers, or connect BTCPay Server."),
            bool(way_to_pay),
            reverse("ordering-settings"),
            (billing,),
        ),
        Step(
            "script",
            _("Give the offer a provisioning script"),
            _("It delivers each paid order and wipes the machine afterwards. Without one, you do both by hand."),
            found["offer_rule"] or found["unit_rule"],
            reverse("provisioning"),
            (operations,),
            optional=True,
        ),
    ]


def all_done(steps: list[Step]) -> bool:
    return all(step.done or step.optional for step in steps)
