from django.apps import AppConfig


class InspectionsConfig(AppConfig):
    name = "inspections"

    def ready(self) -> None:
        from inspections.actions import health, live_runs
        from inspections.health.job import HealthJob
        from inspections.jobs import InspectionJob
        from remote.job_kinds import JOB_KINDS

        JOB_KINDS.update({live_runs.KIND: InspectionJob, health.KIND: HealthJob})
