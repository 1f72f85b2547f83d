"""The few pages that belong to no app."""

import sys

from django.contrib.auth.decorators import login_not_required
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.csrf import csrf_exempt

from common.api import problem
from common.errors import Problem
from common.full_disk import DiskFull, is_disk_full
from portal.web.middleware import POLICY


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    if request.user.is_staff:
        return redirect("inbox")
    return redirect("orders" if request.user.is_authenticated else "offers")


@login_not_required
def api_reference(request: HttpRequest) -> HttpResponse:
    response = render(request, "api_reference.html")
    response["Content-Security-Policy"] = f"{POLICY}; style-src 'self' 'unsafe-inline'"  # Swagger UI sets styles
    return response


@csrf_exempt
@login_not_required
def no_such_call(request: HttpRequest) -> HttpResponse:
    return problem(404, "not_found", "There is no such call. Addresses start with /api/v1/ and end with a slash.")


def server_error(request: HttpRequest) -> HttpResponse:
    if is_disk_full(sys.exception()):
        return refusal(request.path, DiskFull())
    if not isinstance(sys.exception(), OperationalError | InterfaceError):
        if request.path.startswith("/api/"):
            return problem(500, "server_error", "The portal met an error and logged it.")
        return HttpResponse(render_to_string("500.html"), status=500)
    cause = Problem("database_unavailable", "The portal cannot reach its database. Try again in a moment.")
    cause.status = 503
    response = refusal(request.path, cause)
    response["Retry-After"] = "5"
    return response


def refusal(path: str, cause: Problem) -> HttpResponse:
    """Rendered without the request, whose user may be out of reach."""
    if path.startswith("/api/"):
        return problem(cause.status, cause.code, cause.message)
    return HttpResponse(render_to_string("problem.html", {"problem": cause}), status=cause.status)
