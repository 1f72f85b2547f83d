"""Take a job's output off its host into the file store, and upload it to another."""

import hashlib
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import closing

from django.core.files.storage import default_storage

from remote import connections, jobs, ssh
from remote.agent import Agent, HostFailed
from remote.jobs import attachments_of
from remote.models import Attachment, Job
from remote.probe import limits

logger = logging.getLogger(__name__)

STEP = "output"  # under which the parts are stored, as the job's attachments
MAX_BYTES = 2 * limits.KEPT  # with its index, whatever size a host claims
_MAX_SECONDS = 3600


def fetch(job: Job, sha256: str, size: int, keep_going: Callable[[], None]) -> list[Attachment]:
    """The parts, in the file store but not in the database. Raises Unreachable or HostFailed, and leaves nothing."""
    parts: list[Attachment] = []
    whole = hashlib.sha256()
    try:
        with closing(ssh.open_agent(connections.route_to(job.host), str(job.pk), ssh.SeenKeys())) as agent:
            for number, content in enumerate(_parts(agent, size, keep_going)):
                whole.update(content)
                digest = hashlib.sha256(content).hexdigest()
                path = jobs.save_file(job, content)
                fields = {"name": f"{number:06}", "size": len(content), "sha256": digest, "file": path}
                parts.append(Attachment(job=job, team_id=job.team_id, step=STEP, **fields))
        if whole.hexdigest() != sha256:
            raise HostFailed("a file in it has changed")
    except BaseException:
        discard(parts)
        raise
    return parts


def discard(parts: list[Attachment]) -> None:
    for part in parts:
        default_storage.delete(str(part.file))


def _parts(agent: Agent, size: int, keep_going: Callable[[], None]) -> Iterator[bytes]:
    held, deadline = bytearray(), time.monotonic() + _MAX_SECONDS
    while size > 0 and (content := agent.output()):
        keep_going()
        if time.monotonic() > deadline:
            raise HostFailed("its host took over an hour to send it")
        held += content[:size]
        size -= len(content)
        if len(held) >= limits.PART:
            yield bytes(held[: limits.PART])
            del held[: limits.PART]
    if held:
        yield bytes(held)


def upload_next(agent: Agent, job: Job, step_name: str, source_id: str) -> bool:
    """Send the next part of that job's kept output, and say whether there was one.

    The host says how much it has, so any worker can carry on. The step itself finds out whether all arrived.
    """
    parts = list(attachments_of(Job.objects.get(pk=source_id, team=job.team_id), STEP).values())
    try:
        arrived = agent.upload(step_name)
        if arrived is None or arrived >= sum(part.size for part in parts):
            return False
        number, skipped = divmod(arrived, limits.PART)
        content = parts[number].read()
        for start in range(skipped, len(content), limits.BATCH):
            now = agent.upload(step_name, number * limits.PART + start, content[start : start + limits.BATCH])
        return now is not None and now > arrived
    except (HostFailed, OSError) as error:
        logger.warning("The output of job %s could not be uploaded for job %s: %s", source_id, job.pk, error)
        return False
