from typing import Any

from acceptance.access import retrieval_for, run_for, survey_for
from accounts.models import User
from accounts.sockets import LiveSocket


class RunSocket(LiveSocket):
    def group_for(self, user: User, **route: Any) -> str:
        return run_for(user, route["pk"]).job.group


class SurveySocket(LiveSocket):
    def group_for(self, user: User, **route: Any) -> str:
        return survey_for(user, route["pk"]).job.group

    async def log(self, message: dict[str, Any]) -> None:
        """No page or call shows a survey's log, so neither does its socket."""


class RetrievalSocket(LiveSocket):
    def group_for(self, user: User, **route: Any) -> str:
        return retrieval_for(user, route["pk"]).job.group
