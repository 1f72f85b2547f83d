"""What the acceptance calls give."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from acceptance.models import Decision, KeptOutput, LaunchNote, Retrieval, Run, Switch
from acceptance.status.environments import EnvironmentStatus
from acceptance.status.overview import state_of
from acceptance.status.standing import Standing
from acceptance.turns import environment_turns, run_turns
from common.verdicts import VERDICT_CHOICES, Verdict
from orders.api.turns import TurnsField
from remote.models import Job


def verdict_field(**options: Any) -> serializers.ChoiceField:
    return serializers.ChoiceField(VERDICT_CHOICES, **options)


def address_of(person: str) -> serializers.CharField:
    return serializers.CharField(source=f"{person}.email", allow_null=True)


class FinalVerdict(serializers.ChoiceField):
    """Null until the work ends."""

    def __init__(self, **options: Any) -> None:
        super().__init__(VERDICT_CHOICES, allow_null=True, **options)

    def to_representation(self, value: Any) -> Any:
        return Verdict(value).value if value else None


class DecisionSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    run = serializers.UUIDField(source="run_id")
    kind = serializers.ChoiceField(Decision.Kind.choices)
    check = serializers.CharField(source="check_key", help_text="Empty for a decision on the whole run.")
    verdict = FinalVerdict(help_text="Of a review.")
    new_owner = address_of("new_owner")
    reason = serializers.CharField()
    decided_by = serializers.CharField(source="decided_by.email")
    decided_at = serializers.DateTimeField(source="created_at")
    manifest_sha256 = serializers.CharField()


class FindingSerializer(serializers.Serializer):
    key = serializers.CharField()
    name = serializers.CharField()
    required = serializers.BooleanField()  # type: ignore[assignment]
    verdict = verdict_field()
    expected = serializers.CharField()
    observed = serializers.CharField()
    reason = serializers.CharField()


class CheckSerializer(serializers.Serializer):
    key = serializers.CharField(source="check.key")
    name = serializers.CharField(source="check.name")
    required = serializers.BooleanField(source="check.required")  # type: ignore[assignment]
    verdict = verdict_field(source="check.verdict", help_text="As judged. No review or gap changes it.")
    expected = serializers.CharField(source="check.expected")
    observed = serializers.CharField(source="check.observed")
    reason = serializers.CharField(source="check.reason")
    owner = address_of("owner")
    affects_service = serializers.BooleanField(source="check.affects_service")
    files = serializers.ListField(source="check.files", child=serializers.CharField())
    resolution = serializers.ChoiceField(["passed", "reviewed", "gap", "not_required", "open"])


class StepSerializer(serializers.Serializer):
    name = serializers.CharField()
    verdict = FinalVerdict()
    decision = serializers.CharField(
        source="released_decision", help_text="What to do about a failed step; otherwise empty."
    )
    checks = CheckSerializer(many=True)


class SwitchSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    kind = serializers.ChoiceField(Switch.Kind.choices)
    version = serializers.IntegerField(source="run.version.number", help_text="The reference from this switch on.")
    manifest = serializers.UUIDField(source="run.version_id")
    manifest_sha256 = serializers.CharField()
    run = serializers.UUIDField(source="run_id")
    tasks = serializers.ListField(child=serializers.CharField())
    reason = serializers.CharField()
    waive_rollback = serializers.CharField(source="rollback_waiver")
    decided_by = serializers.CharField(source="decided_by.email")
    decided_at = serializers.DateTimeField(source="created_at")


class DifferenceSerializer(serializers.Serializer):
    item = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()


class HostWorkSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    state = serializers.ChoiceField(Job.State.choices, source="job.state")
    reason = serializers.CharField(source="job.reason", help_text="Why it was cancelled or interrupted.")
    trouble = serializers.CharField(source="job.trouble", help_text="Why the host cannot be reached just now.")
    cancel_requested_at = serializers.DateTimeField(source="job.cancel_requested_at", allow_null=True)
    started_by = address_of("started_by")
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(source="job.ended_at", allow_null=True)


class RunFactsSerializer(HostWorkSerializer):
    number = serializers.IntegerField()
    manifest = serializers.UUIDField(source="version_id")
    version = serializers.IntegerField(source="version.number")
    manifest_sha256 = serializers.CharField()
    diagnostic = serializers.BooleanField()
    trial = serializers.BooleanField()
    verdict = FinalVerdict()


class RunSummarySerializer(RunFactsSerializer):
    standing = serializers.SerializerMethodField(help_text="Its state, verdict or latest decision, in one word.")

    def get_standing(self, run: Run) -> str:
        return state_of(run)


class RunRefusalSerializer(serializers.Serializer):
    code = serializers.CharField()
    detail = serializers.CharField(source="message")


class RunSerializer(RunFactsSerializer):
    order = serializers.CharField(source="order.code")
    environment = serializers.CharField(source="environment.name")
    simulated = serializers.BooleanField()
    reference_run = serializers.UUIDField(source="baseline_run_id", allow_null=True)
    jobs_ahead = serializers.SerializerMethodField(help_text="How many jobs a queued run waits for on its host.")
    steps = StepSerializer(source="standing.steps", many=True)
    rollback_check = StepSerializer(source="standing.rollback_check", allow_null=True)
    loosened = CheckSerializer(source="standing.loosened", many=True, help_text="Each needs its owner's review.")
    acceptance = serializers.ChoiceField(["undecided", "accepted", "rejected"], source="standing.acceptance")
    stale = serializers.CharField(source="standing.stale", help_text="Why it no longer speaks for the host, or empty.")
    refusal = RunRefusalSerializer(
        source="standing.refusal",
        allow_null=True,
        help_text="Why it cannot be accepted; or, between acceptance and adoption, why it no longer could be.",
    )
    can_be_baseline = serializers.BooleanField(
        source="standing.can_be_baseline", help_text="Nothing is open but values that had no reference yet."
    )
    drift = DifferenceSerializer(source="standing.drift.differences", many=True, allow_null=True)
    decisions = DecisionSerializer(source="standing.decisions", many=True)
    adoption = SwitchSerializer(source="standing.adoption", allow_null=True)
    turns = TurnsField(lambda run: run_turns(run.standing))

    def get_jobs_ahead(self, run: Run) -> int:
        return len(run.job.ahead)

    def to_representation(self, instance: Any) -> dict[str, Any]:
        instance.standing = Standing(instance)
        return super().to_representation(instance)


class ManifestVersionSummarySerializer(serializers.Serializer):
    id = serializers.UUIDField()
    version = serializers.IntegerField(source="number")
    application = serializers.CharField()
    sha256 = serializers.CharField()
    written_by = serializers.CharField(source="written_by.email")
    created_at = serializers.DateTimeField()


class ManifestVersionSerializer(ManifestVersionSummarySerializer):
    order = serializers.CharField(source="environment.order.code")
    environment = serializers.CharField(source="environment.name")
    source = serializers.CharField()  # type: ignore[assignment]


class FinalRetrievalSerializer(serializers.Serializer):
    state = serializers.ChoiceField(["not_planned", "planned", "running", "checked", "failed"])
    detail = serializers.CharField(help_text="The state in words. It is `planned` again once files change.")
    folder = serializers.CharField(source="plan.folder", allow_null=True)
    retrieval = serializers.UUIDField(source="latest.pk", allow_null=True)


class RequestedRollbackSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    from_version = serializers.IntegerField(source="switch.run.version.number")
    reason = serializers.CharField()
    requested_by = serializers.CharField(source="requested_by.email")
    created_at = serializers.DateTimeField()
    declined = serializers.CharField(source="refusal.reason", allow_null=True, help_text="The reason, once declined.")


class KeptOutputSerializer(serializers.Serializer):
    state = serializers.ChoiceField(KeptOutput.State.choices)
    detail = serializers.CharField(help_text="The state in words, with its cause.")
    size = serializers.IntegerField(help_text="Bytes.")


class EnvironmentSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="environment.pk")
    name = serializers.CharField(source="environment.name")
    reference_version = serializers.IntegerField(source="reference.run.version.number", allow_null=True)
    current_switch = SwitchSerializer(source="environment.current_switch", allow_null=True)
    rollback_request = RequestedRollbackSerializer(allow_null=True)
    latest_version = serializers.SerializerMethodField()
    stale = serializers.SerializerMethodField(help_text="Why the reference's acceptance is stale, or empty.")
    final_retrieval = serializers.SerializerMethodField()
    kept_output = serializers.SerializerMethodField(help_text="Whether the portal has the reference's output.")
    turns = TurnsField(environment_turns)

    def get_latest_version(self, status: EnvironmentStatus) -> int | None:
        return status.last_number

    def get_stale(self, status: EnvironmentStatus) -> str:
        return status.reference.stale if status.reference else ""

    @extend_schema_field(KeptOutputSerializer(allow_null=True))
    def get_kept_output(self, status: EnvironmentStatus) -> object:
        return KeptOutputSerializer(KeptOutput.of(status.reference.run)).data if status.reference else None

    @extend_schema_field(FinalRetrievalSerializer)
    def get_final_retrieval(self, status: EnvironmentStatus) -> object:
        return FinalRetrievalSerializer(status.retrieval).data


class ChangeRecordSerializer(serializers.Serializer):
    reference_version = serializers.IntegerField(allow_null=True)
    reason = serializers.CharField(allow_null=True)
    owner = serializers.CharField(allow_null=True)
    changed = DifferenceSerializer(many=True)
    kept = DifferenceSerializer(many=True)
    broad = serializers.ListField(child=serializers.CharField(), help_text="What moves together in a broad change.")
    loosened = FindingSerializer(many=True)


class SurveySerializer(HostWorkSerializer):
    against = serializers.UUIDField(source="against_id", allow_null=True, help_text="The run of a drift check.")
    draft = serializers.CharField(help_text="A manifest drafted from what is there.")
    drifted = serializers.BooleanField()
    differences = DifferenceSerializer(many=True)
    problem = serializers.CharField(help_text="Why the host could not be surveyed whole, or empty.")


class ReceiptSerializer(serializers.Serializer):
    destination = serializers.CharField()
    given_by = serializers.CharField(source="given_by.email")
    created_at = serializers.DateTimeField()


class RetrievalSerializer(HostWorkSerializer):
    method = serializers.ChoiceField(Retrieval.Method.choices)
    receipt = ReceiptSerializer(allow_null=True, help_text="It settles a verdict of `needs_review`.")
    folder = serializers.CharField(source="plan.folder")
    verdict = FinalVerdict()
    checks = FindingSerializer(source="job.checks", many=True)


class LaunchNoteSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    kind = serializers.ChoiceField(LaunchNote.Kind.choices)
    version = serializers.IntegerField(source="version.number")
    question = serializers.UUIDField(source="question_id", allow_null=True, help_text="What an answer answers.")
    text = serializers.CharField()
    written_by = serializers.CharField(source="written_by.email")
    created_at = serializers.DateTimeField()


class LaunchReviewSerializer(serializers.Serializer):
    procedure = serializers.CharField(source="version.manifest.launch", allow_null=True)
    notes = LaunchNoteSerializer(many=True)
    open_questions = LaunchNoteSerializer(many=True)
    approval = LaunchNoteSerializer(allow_null=True)
    handover = LaunchNoteSerializer(allow_null=True)


class TaskReferenceSerializer(serializers.Serializer):
    task = serializers.CharField(source="task.name")
    environment = serializers.CharField(source="task.environment.name")
    at = serializers.DateTimeField()
    reference_version = serializers.IntegerField(source="switch.run.version.number", allow_null=True)
    switch = SwitchSerializer(allow_null=True)
    stale = serializers.CharField(help_text="Why that version's acceptance is stale by now, or empty.")
    path = serializers.CharField(allow_null=True, help_text="The reference's `workdir` on the host, in full.")


class SignatureSerializer(serializers.Serializer):
    keyid = serializers.CharField()
    sig = serializers.CharField()


class SignedRecordSerializer(serializers.Serializer):
    payloadType = serializers.CharField()
    payload = serializers.CharField(help_text="An in-toto statement, in base64.")
    signatures = SignatureSerializer(many=True)
