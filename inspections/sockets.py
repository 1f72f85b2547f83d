"""Pages that keep themselves up to date."""

from typing import Any

from accounts.models import User
from accounts.roles import require_staff
from accounts.sockets import LiveSocket
from inspections.access import health_check_for, inspection_for, live_run_for
from inspections.actions.drafts import LIST_GROUP


class ListSocket(LiveSocket):
    def group_for(self, user: User, **route: Any) -> str:
        require_staff(user)
        return LIST_GROUP


class DraftSocket(LiveSocket):
    def group_for(self, user: User, **route: Any) -> str:
        return inspection_for(user, route["inspection_id"]).group


class LiveRunSocket(LiveSocket):
    sends_log = True

    def group_for(self, user: User, **route: Any) -> str:
        return live_run_for(user, route["run_id"]).job.group


class HealthCheckSocket(LiveSocket):
    sends_log = True

    def group_for(self, user: User, **route: Any) -> str:
        return health_check_for(user, route["check_id"]).job.group
