from typing import Any

from accounts.models import User
from accounts.sockets import LiveSocket
from orders.access import order_for


class OrderSocket(LiveSocket):
    def group_for(self, user: User, **route: Any) -> str:
        return order_for(user, route["reference"]).group
