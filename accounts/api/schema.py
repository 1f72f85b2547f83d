"""What the OpenAPI schema says of every call."""

import re
from typing import Any

from drf_spectacular import openapi
from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiParameter

from accounts.api.idempotency import HEADER, KEPT_FOR, MAX_KEY_LENGTH
from common.api import ProblemSerializer

_PROBLEMS = {
    "400": ("BadInput", "The input cannot be understood."),
    "401": ("NotAuthenticated", "The token is missing, unknown, expired or revoked."),
    "403": ("Forbidden", "The caller lacks the role."),
    "404": ("NotFound", "There is no such object, or it is another team's."),
    "409": ("Refused", "The rules do not allow this just now."),
    "413": ("TooLarge", "The request is past a limit."),
    "415": ("UnsupportedMediaType", "The body has a media type that this call does not take."),
    "429": ("Throttled", "The caller is past the rate limit. `Retry-After` gives the seconds to wait."),
    "503": ("Unavailable", "The portal cannot reach its database just now."),
    "507": ("DiskFull", "The portal's disk is full. Send it again later, with the same `Idempotency-Key`."),
}
_ONLY_WITH_A_BODY = ("413", "415")
# A POST adds to these, though no GET lists them. Any other path without a GET ends in a verb.
_UNLISTED = ("evidence", "gpus", "inspections", "launch_questions", "photos", "retrievals")


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "accounts.api.authentication.BearerAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: openapi.AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class CookieScheme(SessionScheme):
    target_class = "accounts.api.authentication.SessionAuthentication"


class AutoSchema(openapi.AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation is None:
            return None
        self.resolve_serializer(ProblemSerializer(), "response")  # for the shared responses to refer to
        for status, (name, _) in _PROBLEMS.items():
            if self.method != "GET" or status not in _ONLY_WITH_A_BODY:
                operation["responses"].setdefault(status, {"$ref": f"#/components/responses/{name}"})
        return operation

    def get_operation_id(self) -> str:
        """Generated clients name their methods after these: `runs_retrieve`, `runs_accept`, `orders_create`."""
        words = [re.sub(r"[-.]", "_", word) for word in self._tokenize_path()]
        if self.method == "POST":
            creates = hasattr(self.view, "get") or words[-1] in _UNLISTED
            return "_".join([*words, "create"] if creates else words)
        is_list = self._is_list_view() or "results" in getattr(self.get_response_serializers(), "_declared_fields", ())
        reads = "list" if is_list else "retrieve"
        return "_".join([*words, {"GET": reads, "PUT": "update", "PATCH": "update", "DELETE": "destroy"}[self.method]])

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


def name_path_parameters(result: dict[str, Any], **_: object) -> dict[str, Any]:
    """A path's first parameter takes the name of the field that holds its value, whatever the view calls it."""
    paths = {}
    for path, operations in result["paths"].items():
        if first := re.match(r"[^{]*\{(\w+_id|code)\}", path):
            old, new = first[1], "reference" if first[1] == "code" else "id"
            path = path.replace(f"{{{old}}}", f"{{{new}}}")
            for parameter in (one for operation in operations.values() for one in operation["parameters"]):
                if (parameter["in"], parameter["name"]) == ("path", old):
                    parameter["name"] = new
        paths[path] = operations
    return result | {"paths": paths}


def add_problems(result: dict[str, Any], **_: object) -> dict[str, Any]:
    content = {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
    result["components"]["responses"] = {
        name: {"description": description, "content": content} for name, description in _PROBLEMS.values()
    }
    return result
