"""What the OpenAPI schema says of every call."""

from typing import Any

from drf_spectacular import openapi
from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiParameter

from accounts.idempotency import HEADER, KEPT_FOR, MAX_KEY_LENGTH
from common.api import ProblemSerializer

_PROBLEMS = {
    "400": "The input cannot be understood.",
    "401": "The token is missing, unknown, expired or revoked.",
    "403": "The caller lacks the role.",
    "404": "There is no such object, or it is another tenant's.",
    "409": "The rules do not allow this just now.",
    "429": "The caller is past the rate limit. `Retry-After` gives the seconds to wait.",
    "503": "The portal cannot reach its database just now.",
}
_WRITE_PROBLEMS = {
    "413": "The request is past a limit.",
    "415": "The body has a media type that this call does not take.",
}


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "accounts.authentication.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: openapi.AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class CookieScheme(SessionScheme):
    target_class = "accounts.authentication.SessionAuthentication"


class AutoSchema(openapi.AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        content = {"application/problem+json": {"schema": self.resolve_serializer(ProblemSerializer(), "response").ref}}
        for status, description in (_PROBLEMS if self.method == "GET" else _PROBLEMS | _WRITE_PROBLEMS).items():
            operation["responses"].setdefault(status, {"description": description, "content": content})
        return operation

    def get_override_parameters(self) -> list[Any]:
        if self.method != "POST":
            return super().get_override_parameters()
        key = OpenApiParameter(
            HEADER,
            {"type": "string", "minLength": 1, "maxLength": MAX_KEY_LENGTH},
            OpenApiParameter.HEADER,
            description=f"Repeat a request with the same key within {KEPT_FOR.days} days and it acts only once.",
        )
        return [*super().get_override_parameters(), key]
