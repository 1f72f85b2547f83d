"""Calls on the caller's own inbox and e-mail notices."""

from django.conf import settings
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from accounts.api.base import ApiView
from notices import mail
from notices.inbox import news
from notices.inbox.reading import PAGE_SIZE, Inbox
from notices.kinds import Kind, kinds_for
from notices.models import Item


class InboxTeamSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    name = serializers.CharField()


class InboxItemSerializer(serializers.ModelSerializer):
    order = serializers.CharField(source="order.code", allow_null=True, help_text="Its reference.")
    team = InboxTeamSerializer(allow_null=True)
    urgent = serializers.BooleanField()
    news = serializers.BooleanField(source="is_news", help_text="It tells what happened, and waits for nobody.")
    url = serializers.SerializerMethodField(help_text="The page on which to act.")

    class Meta:
        model = Item
        fields = ["id", "kind", "text", "detail", "order", "team", "since", "due_at", "urgent", "news", "url"]

    def get_url(self, item: Item) -> str:
        return settings.SITE_URL + item.link


class InboxQuerySerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Kind.choices, required=False)
    q = serializers.CharField(
        required=False, allow_blank=True, max_length=100, help_text="Words, a reference or a team."
    )
    team = serializers.UUIDField(required=False)
    cursor = serializers.RegexField(r"^[0-9a-f]{1,50}$", required=False)
    limit = serializers.IntegerField(min_value=1, max_value=500, default=PAGE_SIZE)


class NewsReadSerializer(serializers.Serializer):
    until = serializers.DateTimeField(required=False, help_text="The `since` of the newest that you saw; else now.")


class NoticeSettingsSerializer(serializers.Serializer):
    email_off = serializers.ListField(
        child=serializers.ChoiceField(Kind.choices), max_length=100, help_text="The kinds that bring you no e-mail."
    )
    kinds = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="Those that can come to you, and can be turned off."
    )


class Items(ApiView):
    queryset = Item.objects.none()

    @extend_schema(
        summary="What waits for you, most pressing first, and then your teams' news",
        parameters=[InboxQuerySerializer],
        responses=InboxItemSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        query = InboxQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        page = Inbox(self.actor).page(**query.validated_data)
        after = replace_query_param(request.build_absolute_uri(), "cursor", page.next_cursor)
        results = InboxItemSerializer(page.items, many=True).data
        return Response({"next": after if page.next_cursor else None, "results": results})


class MarkRead(ApiView):
    @extend_schema(summary="Take the news out of your inbox", request=NewsReadSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        news.mark_read(actor=self.actor, **self.body(NewsReadSerializer))
        return Response(status=204)


class NoticeSettings(ApiView):
    @extend_schema(summary="Read your e-mail notices", responses=NoticeSettingsSerializer)
    def get(self, request: Request) -> Response:
        return self.one(
            NoticeSettingsSerializer, {"email_off": mail.muted_kinds(self.actor), "kinds": kinds_for(self.actor)}
        )

    @extend_schema(
        summary="Turn e-mail off or on", request=NoticeSettingsSerializer, responses=NoticeSettingsSerializer
    )
    def put(self, request: Request) -> Response:
        mail.mute_kinds(actor=self.actor, kinds=self.body(NoticeSettingsSerializer)["email_off"])
        return self.get(request)
