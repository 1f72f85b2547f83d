"""The few pages that belong to no app."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt

from common.api import problem
from portal.middleware import POLICY


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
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
