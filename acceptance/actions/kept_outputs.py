"""Keep an adopted run's output in the portal, so that comparisons outlive its host."""

from datetime import timedelta
from uuid import UUID

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from acceptance.models import JudgedStep, KeptOutput, Run
from common.encryption import CannotDecrypt
from common.files import new_files
from common.full_disk import DiskFull
from common.live import announce
from common.slots import Slots
from orders.access import add_order_history
from remote import kept_outputs
from remote.agent import HostFailed, Unreachable
from remote.models import Attachment
from remote.probe import limits

_CLAIM = timedelta(minutes=3)  # longer than a host may take over one part
_RETRY = timedelta(minutes=1)
_MAX_INDEX = 64 * limits.MIB

_seats = Slots(settings.WORKER_SLOTS // 4)  # a slow host may take an hour


class _ClaimLost(Exception):
    pass


def ask_to_keep(run: Run) -> None:
    """Call it in the adoption's transaction. If the message is lost, a sweep sends it again."""
    kept, _ = KeptOutput.objects.get_or_create(run=run)
    transaction.on_commit(lambda: send(kept.pk), robust=True)


def send(pk: UUID) -> None:
    current_app.send_task("acceptance.tasks.keep_output", [str(pk)], retry=False, ignore_result=True)


@new_files()
def keep(pk: UUID | str) -> None:
    """It waits on the network, so call it outside a transaction. Of two callers, one does nothing."""
    team = KeptOutput.objects.filter(pk=pk).values_list("run__job__team", flat=True).first()
    with _seats.if_free(team, back_within=45) as seated:  # or else the sweep asks again
        if seated:
            _keep(pk)


def _keep(pk: UUID | str) -> None:
    until = timezone.now() + _CLAIM
    if not KeptOutput.objects.due().filter(pk=pk).update(due_at=until):
        return
    run = Run.objects.select_related("job__host", "environment__order").get(kept_output__pk=pk)

    def claim(pause: timedelta = _CLAIM, **fields: object) -> None:
        nonlocal until
        held, until = until, timezone.now() + pause
        if not KeptOutput.objects.filter(pk=pk, due_at=held).update(due_at=until, **fields):
            raise _ClaimLost

    sealed = JudgedStep.objects.filter(job=run.job, name="result").values_list("facts__output", flat=True).first()
    parts: list[Attachment] = []
    try:
        try:
            if not (why := _why_not(run, sealed)):
                assert sealed
                parts = kept_outputs.fetch(run.job, sealed["sha256"], sealed["size"], claim)
        except HostFailed as failure:
            why = str(failure)
        except DiskFull:
            return claim(_RETRY, reason="its disk is full")
        except (Unreachable, CannotDecrypt):
            if run.delivery.ended_at is None:
                return claim(_RETRY, reason="its host does not answer")
            why = "its host did not answer before it was given up"
        with transaction.atomic():
            state = KeptOutput.State.NOT_KEPT if why else KeptOutput.State.KEPT
            claim(state=state, reason=why.rstrip("."), size=sum(part.size for part in parts))
            Attachment.objects.bulk_create(parts)
            announce(run.order.group)
            if why:
                summary = f"The output of {run} is not kept in the portal: {why.rstrip('.')}."
                add_order_history(run.order, None, "output.not_kept", summary, link=run.get_absolute_url())
    except _ClaimLost:
        kept_outputs.discard(parts)


def _why_not(run: Run, sealed: dict[str, object] | None) -> str:
    if not sealed:
        return "its run did not list it"
    if sealed["unkept"]:
        return str(sealed["unkept"])
    if not isinstance(sealed["size"], int) or sealed["size"] > limits.KEPT + _MAX_INDEX:
        return f"it is larger than the limit of {limits.KEPT // limits.MIB:,} MiB"
    return "its host was wiped first" if run.job.forgotten_at else ""
