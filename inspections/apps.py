from django.apps import AppConfig


class InspectionsConfig(AppConfig):
    name = "inspections"

    def ready(self) -> None:
        from inspections.actions.live_runs import KIND
        from inspections.programs import LiveInspection
        from remote.programs import PROGRAMS

        PROGRAMS[KIND] = LiveInspection
