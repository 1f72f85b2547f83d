from django.apps import AppConfig


class InspectionsConfig(AppConfig):
    name = "inspections"

    def ready(self) -> None:
        from inspections.actions.live_runs import KIND
        from inspections.jobs import InspectionJob
        from remote.job_kinds import JOB_KINDS

        JOB_KINDS[KIND] = InspectionJob
