from django.apps import AppConfig


class OrdersConfig(AppConfig):
    name = "orders"

    def ready(self) -> None:
        from accounts.signals import stopped_working
        from orders.actions.ordering import drop_ownerships
        from orders.actions.ssh_keys import drop_keys

        stopped_working.connect(drop_ownerships)
        stopped_working.connect(drop_keys)
