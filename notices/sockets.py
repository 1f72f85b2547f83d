from typing import Any

from django.http import Http404

from accounts.models import User
from accounts.sockets import LiveSocket
from notices.inbox.audiences import inbox_group


class InboxSocket(LiveSocket):
    """For a person's inbox, and for the delivery logs of the teams that they run."""

    def group_for(self, user: User, **route: Any) -> str:
        if route["person_id"] != user.pk:
            raise Http404
        return inbox_group(user.pk)
