"""A final retrieval: export a named folder as the manifest exports results, and verify it from its destination."""

from dataclasses import replace

from acceptance.manifest import Manifest
from acceptance.steps.evidence import Unusable
from acceptance.steps.kinds import export
from acceptance.steps.requests import shell_of
from common.errors import BadInput, Refused
from common.verdicts import Finding
from remote.steps import Outcome, Step


def request(job_id: str, manifest: Manifest, folder: str, seconds_left: float) -> Step:
    """`folder` starts at the manifest's workdir, and is what the export's commands see as RACKPROOF_OUTPUT."""
    if manifest.export is None:
        raise Refused("no_export", "This manifest has no `export`, so there is nowhere to send the folder.")
    if not folder.strip():
        raise BadInput("no_folder", "Name the folder to retrieve.")
    return Step(
        name="retrieval",
        task="export",
        arguments={**export.arguments_for(manifest.export), "folder": folder.strip(), "id": str(job_id)},
        shell=shell_of(manifest),
        timeout=min(export.timeout_for(manifest.export), seconds_left),
    )


def judge(outcome: Outcome) -> tuple[Finding, ...]:
    try:
        findings = export.judge_transfer(outcome, "The folder").findings
    except Unusable as unusable:
        findings = (export.MAIN.not_checked(str(unusable)),)
    return tuple(replace(finding, key=finding.key.replace("export", "retrieval", 1)) for finding in findings)
