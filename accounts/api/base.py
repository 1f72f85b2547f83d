"""What every API view starts from."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar, cast

from django.db.models import QuerySet
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated, Throttled
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from accounts.api import idempotency
from accounts.api.parsers import MAX_JSON_BYTES
from accounts.models import User
from accounts.roles import actor_of

Body = TypeVar("Body", bound=BaseSerializer)


class ApiView(GenericAPIView):
    """Needs a token, and honours `Idempotency-Key` on every POST."""

    metadata_class = None  # OPTIONS would describe objects without going through their door
    max_json_bytes = MAX_JSON_BYTES
    shown_once: tuple[str, ...] = ()  # fields of the answer that hold a secret: a replay has null there
    # A keyed POST runs in one transaction. One that waits on the network and does no harm twice sets this instead.
    safe_to_repeat = False
    # One that parses or decodes first sets this, and opens that transaction itself by ending with `once`.
    starts_slowly = False
    _keyed: idempotency.Keyed | None = None
    filters_unasked = False  # whether its filters leave rows out even with no query

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        post = getattr(self, "post", None)
        if post and idempotency.HEADER in request.headers and request.user.is_authenticated and not self.safe_to_repeat:
            act = partial(post, request, *args, **kwargs)
            # The view is made anew for each request, and dispatch looks the handler up after this.
            vars(self)["post"] = lambda *_, **__: self._with_key(act)

    def _with_key(self, post: Callable[[], Response]) -> Any:
        self._keyed = idempotency.Keyed(self.request, self.actor, self.shown_once)
        return (self._keyed.earlier_answer() or post()) if self.starts_slowly else self.once(post)

    def once(self, act: Callable[[], Response]) -> Response:
        """All that the call changes is changed by `act`."""
        return cast(Response, self._keyed.answer_once(act)) if self._keyed else act()

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, AuthenticationFailed | NotAuthenticated):  # raised before the rate limit is asked
            try:
                self.check_throttles(self.request)
            except Throttled as throttled:
                exc = throttled
        return super().handle_exception(exc)

    @property
    def filter_backends(self) -> list[Any]:  # type: ignore[override]
        return [DjangoFilterBackend] if hasattr(self, "filterset_class") else []

    @property
    def actor(self) -> User:
        return actor_of(self.request)

    def body(self, serializer_class: type[Body], **options: Any) -> dict[str, Any]:
        serializer = serializer_class(data=self.request.data, context=self.get_serializer_context(), **options)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def added_body(self, serializer_class: type[Body]) -> dict[str, Any]:
        """For a call that was released without one, and so passed over a form that it was sent."""
        names = [name.encode() for name in serializer_class().fields]  # type: ignore[attr-defined]
        meant = self.request.content_type.startswith("application/json") or any(n in self.request.body for n in names)
        return self.body(serializer_class) if meant else {}

    def one(self, serializer_class: type[Body], instance: object, status: int = 200) -> Response:
        return Response(serializer_class(instance, context=self.get_serializer_context()).data, status=status)

    def on_page(self, rows: QuerySet) -> Sequence[Any]:
        filtered = self.filters_unasked or self.request.query_params  # their form costs as much as a query
        wanted = self.filter_queryset(rows) if filtered else rows
        return self.paginate_queryset(wanted) or []

    def page(self, serializer_class: type[Body], rows: QuerySet) -> Response:
        shown = serializer_class(self.on_page(rows), many=True, context=self.get_serializer_context())
        return self.get_paginated_response(shown.data)
