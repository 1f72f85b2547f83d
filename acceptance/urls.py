from typing import Any

from django.urls import URLPattern, path

from acceptance.api import builds as build_api
from acceptance.api import environments as environment_api
from acceptance.api import handover as handover_api
from acceptance.api import questions as question_api
from acceptance.api import retrievals as retrievals_api
from acceptance.api import runs as run_api
from acceptance.api import surveys as survey_api
from acceptance.sockets import RetrievalSocket, RunSocket, SurveySocket
from acceptance.views import (
    builds,
    decisions,
    editor,
    environments,
    handover,
    lists,
    questions,
    retrievals,
    rollbacks,
    runs,
    surveys,
)

ORDER = "orders/<str:reference>"
ENVIRONMENT = f"{ORDER}/environments/<slug:name>"
MANIFEST = "manifests/<uuid:pk>"
RUN = "runs/<uuid:pk>"
CHECK = f"{RUN}/checks/<slug:key>"
SURVEY = "surveys/<uuid:pk>"
RETRIEVAL = "retrievals/<uuid:pk>"

pages: list[URLPattern] = [
    path(f"{ORDER}/new-environment/", environments.new_environment, name="environment-new"),
    path(f"{ENVIRONMENT}/", environments.environment, name="environment"),
    path(f"{ENVIRONMENT}/new-manifest/", editor.editor, name="manifest-new"),
    path(f"{ENVIRONMENT}/check-manifest/", editor.check, name="manifest-check"),
    path(f"{ENVIRONMENT}/versions/", lists.versions, name="environment-versions"),
    path(f"{ENVIRONMENT}/runs/", lists.runs, name="environment-runs"),
    path(f"{ENVIRONMENT}/switches/", lists.switches, name="environment-switches"),
    path(f"{ORDER}/questions/", lists.questions, name="questions"),
    path(f"{ENVIRONMENT}/rollback/", rollbacks.rollback, name="environment-rollback"),
    path(f"{ENVIRONMENT}/request-rollback/", rollbacks.ask, name="rollback-request"),
    path(f"{ENVIRONMENT}/decline-rollback/", rollbacks.decline, name="rollback-decline"),
    path(f"{ORDER}/ask/", questions.ask, name="question-ask"),
    path("questions/<uuid:pk>/", questions.question, name="question"),
    path(f"{ENVIRONMENT}/rebuild/", builds.rebuild, name="environment-rebuild"),
    path(f"{ENVIRONMENT}/remove-builds/", builds.remove, name="builds-remove"),
    path(f"{RUN}/requirements/", builds.requirements, name="run-requirements"),
    path(f"{ENVIRONMENT}/survey/", surveys.new_survey, name="survey-new"),
    path(f"{ENVIRONMENT}/plan-retrieval/", retrievals.plan_retrieval, name="retrieval-plan"),
    path(f"{ENVIRONMENT}/retrieve/", retrievals.start_retrieval, name="retrieval-start"),
    path(f"{MANIFEST}/", environments.version, name="manifest"),
    path(f"{MANIFEST}/run/", runs.start, name="run-start"),
    path(f"{MANIFEST}/trial/", runs.start, {"trial": True}, name="run-trial"),
    path(f"{MANIFEST}/diagnose/", runs.diagnose, name="run-diagnose"),
    path(f"{MANIFEST}/ask/", handover.ask, name="launch-ask"),
    path(f"{MANIFEST}/approve-launch/", handover.approve, name="launch-approve"),
    path(f"{MANIFEST}/hand-over/", handover.hand_over, name="launch-hand-over"),
    path("launch-questions/<uuid:pk>/answer/", handover.answer, name="launch-answer"),
    path(f"{RUN}/", runs.run, name="run"),
    path(f"{RUN}/images/", runs.images, name="run-images"),
    path(f"{RUN}/gpus/", runs.gpus, name="run-gpus"),
    path(f"{RUN}/changes/", runs.changes, name="run-changes"),
    path(f"{RUN}/log/", runs.log, name="run-log"),
    path(f"{RUN}/cancel/", runs.cancel_run, name="run-cancel"),
    path(f"{RUN}/accept/", decisions.accept, name="run-accept"),
    path(f"{RUN}/accept-baseline/", decisions.accept_baseline, name="run-accept-baseline"),
    path(f"{RUN}/reject/", decisions.reject, name="run-reject"),
    path(f"{RUN}/adopt/", decisions.adopt, name="run-adopt"),
    path(f"{RUN}/decline/", decisions.decline, name="run-decline"),
    path(f"{RUN}/check-drift/", surveys.drift, name="run-drift"),
    path(f"{RUN}/record/", runs.record, name="run-record"),
    path(f"{RUN}/record/signed/", runs.signed_record, name="run-signed-record"),
    path(f"{RUN}/load/", runs.load, name="run-load"),
    path(f"{RUN}/previews/<path:file>", runs.preview, name="run-preview"),
    path(f"{CHECK}/", decisions.check, name="check"),
    path(f"{CHECK}/review/", decisions.review, name="check-review"),
    path(f"{CHECK}/accept-gap/", decisions.gap, name="check-gap"),
    path(f"{CHECK}/reassign/", decisions.reassign, name="check-reassign"),
    path(f"{CHECK}/ask/", questions.ask_about, name="check-ask"),
    path(f"{SURVEY}/", surveys.survey, name="survey"),
    path(f"{SURVEY}/cancel/", surveys.cancel_survey, name="survey-cancel"),
    path(f"{RETRIEVAL}/", retrievals.retrieval, name="retrieval"),
    path(f"{RETRIEVAL}/confirm/", retrievals.confirm, name="retrieval-confirm"),
    path(f"{RETRIEVAL}/cancel/", retrievals.cancel_retrieval, name="retrieval-cancel"),
]

api: list[URLPattern] = [
    path("manifest-schema/", environment_api.ManifestSchema.as_view(), name="manifest-schema"),
    path(f"{ORDER}/environments/", environment_api.Environments.as_view(), name="environments"),
    path(f"{ORDER}/tasks/", environment_api.Tasks.as_view(), name="tasks"),
    path(f"{ORDER}/tasks/<path:task>/", environment_api.OneTask.as_view(), name="task"),
    path(f"{ENVIRONMENT}/", environment_api.OneEnvironment.as_view(), name="environment"),
    path(f"{ENVIRONMENT}/manifests/", environment_api.Versions.as_view(), name="manifests"),
    path(f"{ENVIRONMENT}/draft/", environment_api.Draft.as_view(), name="manifest-draft"),
    path(f"{ENVIRONMENT}/runs/", run_api.EnvironmentRuns.as_view(), name="environment-runs"),
    path(f"{ENVIRONMENT}/switches/", environment_api.Switches.as_view(), name="switches"),
    path(f"{ENVIRONMENT}/rollback/", environment_api.Rollback.as_view(), name="environment-rollback"),
    path(f"{ENVIRONMENT}/request-rollback/", environment_api.RequestRollback.as_view(), name="rollback-request"),
    path(f"{ENVIRONMENT}/decline-rollback/", environment_api.DeclineRollback.as_view(), name="rollback-decline"),
    path(f"{ORDER}/questions/", question_api.Questions.as_view(), name="questions"),
    path("questions/<uuid:pk>/", question_api.OneQuestion.as_view(), name="question"),
    path("questions/<uuid:pk>/answer/", question_api.AnswerQuestion.as_view(), name="question-answer"),
    path(f"{ENVIRONMENT}/rebuild/", build_api.Rebuild.as_view(), name="environment-rebuild"),
    path(f"{ORDER}/remove-builds/", build_api.RemoveBuilds.as_view(), name="builds-remove"),
    path(f"{RUN}/requirements/", build_api.Requirements.as_view(), name="run-requirements"),
    path(f"{ENVIRONMENT}/surveys/", survey_api.Surveys.as_view(), name="surveys"),
    path(f"{ENVIRONMENT}/plan-retrieval/", retrievals_api.PlanRetrieval.as_view(), name="retrieval-plan"),
    path(f"{ENVIRONMENT}/retrievals/", retrievals_api.Retrievals.as_view(), name="retrievals"),
    path(f"{ENVIRONMENT}/start-download/", retrievals_api.StartDownload.as_view(), name="retrieval-download"),
    path(f"{MANIFEST}/", environment_api.OneVersion.as_view(), name="manifest"),
    path(f"{MANIFEST}/changes/", environment_api.VersionChanges.as_view(), name="manifest-changes"),
    path(f"{MANIFEST}/runs/", run_api.VersionRuns.as_view(), name="manifest-runs"),
    path(f"{MANIFEST}/launch-review/", handover_api.OneLaunchReview.as_view(), name="launch-review"),
    path(f"{MANIFEST}/launch-questions/", handover_api.ask, name="launch-ask"),
    path(f"{MANIFEST}/approve-launch/", handover_api.approve, name="launch-approve"),
    path(f"{MANIFEST}/hand-over/", handover_api.hand_over, name="launch-hand-over"),
    path("launch-questions/<uuid:pk>/answer/", handover_api.Answer.as_view(), name="launch-answer"),
    path(f"{RUN}/", run_api.OneRun.as_view(), name="run"),
    path(f"{RUN}/events/", run_api.RunEvents.as_view(), name="run-events"),
    path(f"{RUN}/changes/", run_api.RunChanges.as_view(), name="run-changes"),
    path(f"{RUN}/cancel/", run_api.CancelRun.as_view(), name="run-cancel"),
    path(f"{RUN}/accept/", run_api.accept, name="run-accept"),
    path(f"{RUN}/accept-baseline/", run_api.accept_baseline, name="run-accept-baseline"),
    path(f"{RUN}/reject/", run_api.reject, name="run-reject"),
    path(f"{RUN}/adopt/", run_api.Adopt.as_view(), name="run-adopt"),
    path(f"{RUN}/decline/", run_api.decline, name="run-decline"),
    path(f"{RUN}/check-drift/", survey_api.CheckDrift.as_view(), name="run-drift"),
    path(f"{RUN}/record/", run_api.Record.as_view(), name="run-record"),
    path(f"{RUN}/record/pdf/", run_api.RecordPdf.as_view(), name="run-record-pdf"),
    path(f"{RUN}/record/evidence/", run_api.RecordEvidence.as_view(), name="run-record-evidence"),
    path(f"{RUN}/files/<path:file>", run_api.RunFile.as_view(), name="run-file"),
    path(f"{CHECK}/review/", run_api.review, name="check-review"),
    path(f"{CHECK}/accept-gap/", run_api.accept_gap, name="check-gap"),
    path(f"{CHECK}/reassign/", run_api.reassign, name="check-reassign"),
    path(f"{CHECK}/ask/", question_api.AskAboutCheck.as_view(), name="check-ask"),
    path(f"{SURVEY}/", survey_api.OneSurvey.as_view(), name="survey"),
    path(f"{SURVEY}/cancel/", survey_api.CancelSurvey.as_view(), name="survey-cancel"),
    path(f"{RETRIEVAL}/", retrievals_api.OneRetrieval.as_view(), name="retrieval"),
    path(f"{RETRIEVAL}/events/", retrievals_api.RetrievalEvents.as_view(), name="retrieval-events"),
    path(f"{RETRIEVAL}/files/", retrievals_api.Files.as_view(), name="retrieval-files"),
    path(f"{RETRIEVAL}/content/", retrievals_api.Content.as_view(), name="retrieval-content"),
    path(f"{RETRIEVAL}/confirm/", retrievals_api.Confirm.as_view(), name="retrieval-confirm"),
    path(f"{RETRIEVAL}/cancel/", retrievals_api.CancelRetrieval.as_view(), name="retrieval-cancel"),
]

_consumers: dict[str, Any] = {"run": RunSocket, "survey": SurveySocket, "retrieval": RetrievalSocket}
sockets: list[URLPattern] = [
    path(f"ws/{name}s/<uuid:pk>/", consumer.as_asgi(), name=f"{name}-socket") for name, consumer in _consumers.items()
]
