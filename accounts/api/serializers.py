"""What the calls on people, teams and tokens take and give."""

from rest_framework import serializers

from accounts.actions.tokens import MAX_TOKEN_DAYS, USUAL_TOKEN_DAYS
from accounts.models import HistoryEntry, Invitation, Membership, StaffRole, Team, Token, User

_EMAILED = "Whether a mail server took it. Null if not known, as in the answer to a call with an `Idempotency-Key`."


class PersonSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "email", "name"]


class HistoryEntrySerializer(serializers.ModelSerializer):
    actor = PersonSerializer(allow_null=True, help_text="Null for the portal itself, a rule or a payment processor.")

    class Meta:
        model = HistoryEntry
        fields = ["id", "created_at", "actor", "action", "summary", "link", "details"]


class TeamSerializer(serializers.ModelSerializer):
    class Meta:
        model = Team
        fields = ["id", "name", "two_person_rule", "created_at"]


class NewTeamSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=150)


class MemberSerializer(serializers.ModelSerializer):
    user = PersonSerializer(read_only=True)
    team = serializers.UUIDField(source="team_id", read_only=True)

    class Meta:
        model = Membership
        fields = ["id", "team", "user", "role", "created_at"]


class MeSerializer(serializers.ModelSerializer):
    staff_roles = serializers.ListField(child=serializers.ChoiceField(StaffRole.choices), read_only=True)
    memberships = MemberSerializer(many=True, read_only=True)

    class Meta:
        model = User
        fields = ["id", "email", "name", "time_zone", "staff_roles", "memberships"]
        read_only_fields = ["email"]


class InvitationSerializer(serializers.ModelSerializer):
    invited_by = PersonSerializer(read_only=True)
    state = serializers.CharField(read_only=True, help_text="`open`, `accepted`, `revoked` or `expired`.")
    emailed = serializers.BooleanField(read_only=True, allow_null=True, help_text=_EMAILED)

    class Meta:
        model = Invitation
        fields = ["id", "email", "role", "state", "emailed", "invited_by", "created_at", "expires_at"]
        read_only_fields = ["expires_at"]


class SentInvitationSerializer(InvitationSerializer):
    link = serializers.CharField(allow_null=True, default=None, help_text="Shown once; null in a replay.")

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "link"]


class InvitationSecretSerializer(serializers.Serializer):
    secret = serializers.CharField(max_length=500, help_text="The invitation's link, or its last part.")


class TokenSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text="`active`, `revoked` or `expired`.")

    class Meta:
        model = Token
        fields = ["id", "name", "hint", "read_only", "state", "created_at", "expires_at", "last_used_at"]


class CreatedTokenSerializer(TokenSerializer):
    secret = serializers.CharField(allow_null=True, default=None, help_text="Shown once; null in a replay.")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "secret"]


class NewTokenSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    days = serializers.IntegerField(
        min_value=1,
        max_value=MAX_TOKEN_DAYS,
        default=USUAL_TOKEN_DAYS,
        help_text="A token made with a token expires no later than that one.",
    )
    read_only = serializers.BooleanField(default=False)  # type: ignore[assignment]


class StaffSerializer(serializers.ModelSerializer):
    staff_roles = serializers.ListField(child=serializers.ChoiceField(StaffRole.choices), max_length=3)

    class Meta:
        model = User
        fields = ["id", "email", "name", "staff_roles"]
        read_only_fields = ["email", "name"]


class NewStaffSerializer(serializers.Serializer):
    email = serializers.EmailField(max_length=254)
    name = serializers.CharField(max_length=150, default="", allow_blank=True)
    staff_roles = serializers.ListField(child=serializers.ChoiceField(StaffRole.choices), max_length=3)


class AddedStaffSerializer(StaffSerializer):
    link = serializers.CharField(
        allow_null=True, default=None, help_text="Sets a new account's password. Shown once; null in a replay."
    )
    emailed = serializers.BooleanField(allow_null=True, default=None, help_text=_EMAILED)

    class Meta(StaffSerializer.Meta):
        fields = [*StaffSerializer.Meta.fields, "link", "emailed"]
