from django.apps import AppConfig


class AcceptanceConfig(AppConfig):
    name = "acceptance"

    def ready(self) -> None:
        from acceptance.jobs import retrievals, runs, surveys
        from remote.job_kinds import JOB_KINDS

        JOB_KINDS.update(run=runs.RunJob, survey=surveys.SurveyJob, retrieval=retrievals.RetrievalJob)
