"""Pages that keep themselves up to date."""

from typing import Any

from accounts.models import User
from accounts.sockets import LiveSocket
from provisioning.access import login_job_for


class LoginJobSocket(LiveSocket):
    sends_log = True

    def group_for(self, user: User, **route: Any) -> str:
        return login_job_for(user, route["login_job_id"]).job.group
