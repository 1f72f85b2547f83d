from typing import Any

from acceptance.access import retrieval_for, run_for, survey_for
from accounts.models import User
from accounts.sockets import LiveSocket


class RunSocket(LiveSocket):
    sends_log = True

    def group_for(self, user: User, **route: Any) -> str:
        return run_for(user, route["pk"]).job.group


class SurveySocket(LiveSocket):
    def group_for(self, user: User, **route: Any) -> str:
        return survey_for(user, route["pk"]).job.group


class RetrievalSocket(LiveSocket):
    sends_log = True

    def group_for(self, user: User, **route: Any) -> str:
        return retrieval_for(user, route["pk"]).job.group
