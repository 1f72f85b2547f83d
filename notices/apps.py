from django.apps import AppConfig
from django.db.models.signals import post_save


class NoticesConfig(AppConfig):
    name = "notices"

    def ready(self) -> None:
        from notices.receivers import on_drift, on_history

        post_save.connect(on_history, sender="accounts.HistoryEntry")
        post_save.connect(on_drift, sender="acceptance.Drift")
        post_save.connect(on_drift, sender="acceptance.DriftCleared")
