"""Pass on the folder that a job listed, straight from its host. The portal stores none of it."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress

from common.database import release_connection
from common.encryption import CannotDecrypt
from common.errors import Refused
from remote import connections, ssh
from remote.agent import HostFailed, Unreachable
from remote.models import Job

MAX_SECONDS = 60  # of one answer. The caller then asks for the rest, and so has its access checked again.


def content(job: Job, start: int) -> Iterator[bytes]:
    """It may end early. Whatever ended it is then the refusal of the next call."""
    try:
        parts = _parts(connections.route_to(job.host), str(job.pk), start)
        release_connection()
        next(parts)
    except Unreachable as trouble:
        raise Refused("host_unreachable", str(trouble)) from None
    except (HostFailed, CannotDecrypt) as failure:
        raise Refused("not_downloadable", f"{failure} Start the download again.") from None
    return parts


def _parts(route: ssh.Route, job_id: str, start: int) -> Iterator[bytes]:
    with closing(ssh.open_agent(route, job_id, ssh.SeenKeys())) as agent:
        deadline = time.monotonic() + MAX_SECONDS
        part = agent.content(start)
        yield b""  # the host answers, so a refusal is no longer needed
        yield part
        with suppress(Unreachable, HostFailed):
            while part and time.monotonic() < deadline:
                start += len(part)
                yield (part := agent.content(start))
