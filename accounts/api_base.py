"""What every API view starts from."""

from typing import Any, TypeVar

from django.db.models import QuerySet
from rest_framework.generics import GenericAPIView
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from accounts.models import User
from accounts.roles import actor_of

Body = TypeVar("Body", bound=BaseSerializer)


class ApiView(GenericAPIView):
    """Needs a token, and honours `Idempotency-Key` on every POST."""

    @property
    def actor(self) -> User:
        return actor_of(self.request)

    def body(self, serializer_class: type[Body]) -> dict[str, Any]:
        serializer = serializer_class(data=self.request.data, context=self.get_serializer_context())
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def one(self, serializer_class: type[Body], instance: object, status: int = 200) -> Response:
        return Response(serializer_class(instance, context=self.get_serializer_context()).data, status=status)

    def page(self, serializer_class: type[Body], rows: QuerySet) -> Response:
        page = self.paginate_queryset(self.filter_queryset(rows))
        return self.get_paginated_response(
            serializer_class(page, many=True, context=self.get_serializer_context()).data
        )
