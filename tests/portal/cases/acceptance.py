"""Environments, manifests, runs and the decisions on them."""

OWNED = """
environment-new environment manifest-new environment-versions environment-runs environment-switches questions
environment-rollback rollback-request rollback-decline question-ask question survey-new retrieval-plan retrieval-start
manifest run-start run-diagnose launch-ask launch-approve launch-hand-over launch-answer run run-cancel run-accept
run-trial run-reject run-adopt run-decline run-drift run-record run-signed-record run-preview check check-review
check-gap check-reassign check-ask survey survey-cancel retrieval retrieval-cancel
run-images run-gpus run-changes run-log run-load run-accept-baseline api:run-accept-baseline
environment-rebuild builds-remove run-requirements api:environment-rebuild api:builds-remove api:run-requirements
manifest-check
run-socket survey-socket retrieval-socket

api:environments api:tasks api:task api:environment api:manifests api:manifest-draft api:environment-runs api:switches
api:environment-rollback api:rollback-request api:rollback-decline api:questions api:question api:question-answer
api:surveys api:retrieval-plan api:retrievals api:manifest api:manifest-changes api:manifest-runs api:launch-review
api:launch-ask api:launch-approve api:launch-hand-over api:launch-answer api:run api:run-events api:run-changes
api:run-cancel api:run-accept api:run-reject api:run-adopt api:run-decline api:run-drift api:run-record
api:run-record-pdf api:run-record-evidence api:run-file api:check-review api:check-gap api:check-reassign
api:check-ask api:survey api:survey-cancel api:retrieval api:retrieval-events api:retrieval-cancel
retrieval-confirm api:retrieval-confirm api:retrieval-download api:retrieval-files api:retrieval-content
"""

SHARED = """
api:manifest-schema
"""


def values(rental, world):
    return {"questions/pk": rental.post(f"runs/{world['runs/pk']}/checks/scope-model/ask/")["id"]}
