from django.apps import AppConfig


class AcceptanceConfig(AppConfig):
    name = "acceptance"

    def ready(self) -> None:
        from acceptance.programs import RetrievalProgram, RunProgram, SurveyProgram
        from remote.programs import PROGRAMS

        PROGRAMS.update(run=RunProgram, survey=SurveyProgram, retrieval=RetrievalProgram)
