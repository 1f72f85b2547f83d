"""Search and filters for the list of hosts, shared by its page and the API."""

import django_filters
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from common.search import InServiceUnlessAsked, Search
from remote.models import HostQuerySet

STATES = [("unreachable", _("Unreachable")), ("untested", _("Not tested")), ("working", _("Working"))]
JOBS = [("busy", _("Busy")), ("idle", _("Idle"))]


class HostFilter(InServiceUnlessAsked):
    q = Search("name", "address", "jump_address", "login", label=_("Name, address or login"), max_length=253)
    state = django_filters.ChoiceFilter(
        method="in_state",
        label=_("Connection"),
        empty_label=_("Any"),
        choices=STATES,
    )
    job = django_filters.ChoiceFilter(method="with_job", label=_("Job"), empty_label=_("Any"), choices=JOBS)

    def in_state(self, hosts: HostQuerySet, name: str, state: str) -> HostQuerySet:
        if state == "unreachable":
            return hosts.unreachable()
        return hosts.exclude(pk__in=hosts.unreachable().values("pk")).filter(checked_at__isnull=state == "untested")

    def with_job(self, hosts: HostQuerySet, name: str, job: str) -> HostQuerySet:
        return hosts.filter(Q(busy=job == "busy"))
