from django.apps import AppConfig


class AcceptanceConfig(AppConfig):
    name = "acceptance"

    def ready(self) -> None:
        from acceptance.actions.environments import open_environments
        from acceptance.jobs import builds, retrievals, runs, surveys
        from orders.signals import order_placed
        from remote.job_kinds import JOB_KINDS

        JOB_KINDS.update(run=runs.RunJob, survey=surveys.SurveyJob, retrieval=retrievals.RetrievalJob)
        JOB_KINDS[builds.REMOVAL] = builds.RemovalJob
        order_placed.connect(open_environments)
