"""The API's conventions: one list shape and one error shape (RFC 9457)."""

from difflib import get_close_matches
from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, JsonResponse
from rest_framework import exceptions, serializers
from rest_framework.pagination import CursorPagination
from rest_framework.response import Response
from rest_framework.views import set_rollback

from common.errors import Problem


class Pages(CursorPagination):
    """Newest first. A cursor costs the same on the last page as on the first."""

    ordering: str | tuple[str, ...] = ("-created_at", "-id")
    page_size = 50
    page_size_query_param = "limit"
    max_page_size = 500

    def get_ordering(self, request: Any, queryset: Any, view: Any) -> tuple[str, ...]:
        return getattr(view, "page_order", None) or super().get_ordering(request, queryset, view)


class MistakeSerializer(serializers.Serializer):
    message = serializers.CharField()
    field = serializers.CharField(required=False, help_text="Of the body or the query. Empty for the whole.")
    line = serializers.IntegerField(required=False, help_text="Of a manifest.")
    row = serializers.IntegerField(required=False, help_text="Of an imported file.")


class ProblemSerializer(serializers.Serializer):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField(help_text="Stable; branch on this.")
    detail = serializers.CharField(help_text="A sentence for a person.")
    errors = MistakeSerializer(many=True, required=False, help_text="With some 400s.")  # type: ignore[assignment]


class NoMisspeltKeys(serializers.Serializer):
    # For a body whose optional keys hold something back: a misspelt one must not be passed over.
    def validate(self, attrs: Any) -> Any:
        for stray in sorted(self.initial_data.keys() - self.fields.keys())[:20]:
            for meant in get_close_matches(stray[:50], list(self.fields), n=1, cutoff=0.65):
                raise serializers.ValidationError(f"Unknown key {stray[:50]!r}. Did you mean {meant!r}?")
        return attrs


class ReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=4000)


def problem(status: int, code: str, detail: str, **details: object) -> JsonResponse:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code, "detail": detail}
    return JsonResponse(body | details, status=status, content_type="application/problem+json")


def handle_exception(error: Exception, context: dict[str, Any]) -> JsonResponse | Response | None:
    set_rollback()
    if isinstance(error, Problem):
        return problem(error.status, error.code, error.message, **error.details)
    if isinstance(error, Http404):
        return problem(404, "not_found", "There is nothing at this address.")
    if isinstance(error, PermissionDenied):
        return problem(403, "forbidden", "Your role does not allow this.")
    if isinstance(error, RequestDataTooBig):
        return problem(413, "too_large", "The request is larger than this call takes.")
    if isinstance(error, exceptions.ValidationError):
        errors = _flatten(error.detail)
        detail = " ".join(f"{item['field']}: {item['message']}".removeprefix(": ") for item in errors)
        return problem(400, "invalid", detail, errors=errors)
    if isinstance(error, exceptions.APIException):
        response = problem(error.status_code, getattr(error.detail, "code", error.default_code), str(error.detail))
        if challenge := getattr(error, "auth_header", None):
            response["WWW-Authenticate"] = challenge
        if wait := getattr(error, "wait", None):
            response["Retry-After"] = str(wait)
        return response
    return None


def _flatten(detail: Any, path: str = "") -> list[dict[str, str]]:
    if isinstance(detail, dict):
        named = {key: path if key == "non_field_errors" else f"{path}.{key}".lstrip(".") for key in detail}
        return [item for key, inner in detail.items() for item in _flatten(inner, named[key])]
    if isinstance(detail, list):
        return [item for inner in detail for item in _flatten(inner, path)]
    return [{"field": path, "message": str(detail)}]
