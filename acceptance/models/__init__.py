"""Environments, their runs, and what people decided about them."""

from acceptance.models.decisions import AcceptanceRecord, Decision, RollbackRefusal, RollbackRequest, Switch, Task
from acceptance.models.environments import DEFAULT_ENVIRONMENT, Environment, ManifestVersion
from acceptance.models.handover import LaunchNote, Receipt, Retrieval, RetrievalPlan
from acceptance.models.kept_outputs import KeptOutput
from acceptance.models.questions import Answer, Question
from acceptance.models.runs import Check, Drift, DriftCleared, HostWork, JudgedStep, Run, RunPart, Survey

__all__ = [
    "DEFAULT_ENVIRONMENT",
    "AcceptanceRecord",
    "Answer",
    "Check",
    "Decision",
    "Drift",
    "DriftCleared",
    "Environment",
    "HostWork",
    "JudgedStep",
    "KeptOutput",
    "LaunchNote",
    "ManifestVersion",
    "Question",
    "Receipt",
    "Retrieval",
    "RetrievalPlan",
    "RollbackRefusal",
    "RollbackRequest",
    "Run",
    "RunPart",
    "Survey",
    "Switch",
    "Task",
]
