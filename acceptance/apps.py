from django.apps import AppConfig


class AcceptanceConfig(AppConfig):
    name = "acceptance"

    def ready(self) -> None:
        from acceptance.actions.environments import open_environments
        from acceptance.jobs import builds, racks, retrievals, surveys
        from orders.signals import order_placed
        from remote.job_kinds import JOB_KINDS

        JOB_KINDS.update(run=racks.RackRunJob, survey=surveys.SurveyJob, retrieval=retrievals.RetrievalJob)
        JOB_KINDS.update({builds.REMOVAL: builds.RemovalJob, racks.PART: racks.PartJob})
        order_placed.connect(open_environments)
