"""Look at a host without running a workload: to draft a manifest, or to find drift."""

import json

from django.db import transaction

from acceptance.actions.environments import lock_environment
from acceptance.actions.runs import on_delivered_host, on_every_server
from acceptance.manifest import load_manifest
from acceptance.models import Environment, Run, Survey
from acceptance.status.standing import Standing
from accounts.models import User
from accounts.roles import require_member
from common.errors import Refused


@transaction.atomic
def survey_host(*, actor: User, environment: Environment, workdir: str = "", activate: str = "") -> Survey:
    require_member(actor, environment.order.team_id)
    where = {"workdir": workdir.strip() or "~"} | ({"activate": activate.strip()} if activate.strip() else {})
    source = json.dumps({"format": 1, "application": {"name": "survey"}, "execution": {"run": "true"}} | where)
    load_manifest(source)
    return Survey.objects.create(**on_delivered_host(actor, lock_environment(environment), "survey"), source=source)


@transaction.atomic
def check_drift(*, actor: User | None, run: Run) -> Survey:
    """Repeat an accepted run's scope and inventory. `actor` is None on the schedule."""
    if actor:
        require_member(actor, run.order.team_id)
    environment = lock_environment(run.environment)
    standing = Standing(run)
    if not standing.accepted:
        raise Refused("run_not_accepted", "The host can only be compared with an accepted run.")
    if standing.stale:
        raise Refused("stale_run", standing.stale_with_advice)
    first, *_ = [
        Survey.objects.create(**work, source=run.version.source, against=run)
        for work in on_every_server(actor, environment, "survey", gives_way=True)
    ]
    return first
