"""Get the results off the host, and keep an eye on the folder afterwards."""

from typing import Any

from django.db import transaction

from acceptance.actions.environments import lock_environment
from acceptance.actions.runs import on_delivered_host
from acceptance.models import Environment, Receipt, Retrieval, RetrievalPlan
from acceptance.status.retrieval import FinalRetrieval, version_to_follow
from accounts.models import User
from accounts.roles import require_member
from common.errors import BadInput, Refused
from common.text import printable
from orders.access import add_order_history, require_acceptance_owner


@transaction.atomic
def plan_retrieval(*, actor: User, environment: Environment, folder: str) -> RetrievalPlan:
    require_member(actor, environment.order.team_id)
    if not folder.strip() or not folder.isprintable():
        raise BadInput("invalid_folder", "Name one folder on the host, on one line.")
    plan = RetrievalPlan.objects.create(
        environment=lock_environment(environment), folder=folder.strip(), planned_by=actor
    )
    summary = f"Planned the final retrieval of {plan} for {environment}."
    add_order_history(environment.order, actor, "retrieval.planned", summary, link=environment.get_absolute_url())
    return plan


@transaction.atomic
def start_retrieval(*, actor: User, environment: Environment, download: bool = False) -> Retrieval:
    """Export the planned folder as the reference's manifest says (else the latest's), or list it for a download."""
    require_member(actor, environment.order.team_id)
    environment = lock_environment(environment)
    plan = FinalRetrieval.of(environment).plan
    if plan is None:
        raise Refused("retrieval_not_planned", "Name the folder to retrieve first.")
    reference = environment.reference_run
    version = version_to_follow(reference.version if reference else None, environment.latest_version(), download)
    if version is None and not download:
        message = "Neither the reference nor the latest manifest has an `export`. Use `rackproof retrieve` instead."
        raise Refused("no_export", message)
    method = Retrieval.Method.DOWNLOAD if download else Retrieval.Method.EXPORT
    retrieval = Retrieval.objects.create(
        **on_delivered_host(actor, environment, "retrieval"), plan=plan, version=version, method=method
    )
    add_order_history(
        environment.order, actor, "retrieval.started", f"Started the {retrieval}.", link=retrieval.get_absolute_url()
    )
    return retrieval


@transaction.atomic
def confirm_retrieval(
    *, actor: User, retrieval: Retrieval, destination: str, sha256: str = "", boot_id: str = ""
) -> Receipt:
    """For a download, `sha256` is of the files as they arrived, and `boot_id` that of the machine which has them."""
    downloaded = retrieval.method == Retrieval.Method.DOWNLOAD
    require_member(actor, retrieval.order.team_id)
    if not downloaded:
        require_acceptance_owner(actor, retrieval.order)
    if not (destination := printable(destination).strip()):
        raise BadInput("no_destination", "Say where the copy is.")
    retrieval = lock_environment(retrieval.environment).retrievals.get(pk=retrieval.pk)
    if not retrieval.awaits_receipt:
        raise Refused("nothing_to_confirm", "This retrieval did not come through whole, or is settled already.")
    if downloaded:
        _verify_download(retrieval, retrieval.job.judged_steps.get().facts, sha256, boot_id.strip())
    receipt = Receipt.objects.create(retrieval=retrieval, destination=destination, given_by=actor)
    how = "Downloaded and verified the" if downloaded else "Vouched for the destination of the"
    link = retrieval.get_absolute_url()
    add_order_history(retrieval.order, actor, "retrieval.confirmed", f"{how} {retrieval}: {destination}", link=link)
    return receipt


def _verify_download(retrieval: Retrieval, facts: dict[str, Any], sha256: str, boot_id: str) -> None:
    if sha256 != facts["sent"]["sha256"]:
        raise Refused("different_files", "The SHA-256 of what arrived is not that of the folder on the host.")
    if boot_id == facts["boot_id"] and not retrieval.simulated:  # a simulated host shares its user's machine
        raise Refused("copy_on_host", "This copy is on the rented machine itself. Download it on another.")


@transaction.atomic
def recheck(retrieval: Retrieval) -> Retrieval:
    work = on_delivered_host(None, lock_environment(retrieval.environment), "retrieval", gives_way=True)
    if work["delivery"].pk != retrieval.delivery_id:
        raise Refused("host_replaced", "The folder was retrieved from another host.")
    return Retrieval.objects.create(
        **work, plan=retrieval.plan, version=retrieval.version, method=Retrieval.Method.RECHECK, rechecks=retrieval
    )
