"""Where a new installation starts."""

from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from accounts.actions.first_staff import create_first_staff, require_live_link
from accounts.forms import FirstStaffForm
from common.pages import form_page


@login_not_required
@never_cache
def first_staff(request: HttpRequest, signed: str) -> HttpResponse:
    require_live_link(signed)

    def create(data: dict[str, Any]) -> None:
        login(request, create_first_staff(signed=signed, **data), backend=settings.AUTHENTICATION_BACKENDS[0])

    return form_page(
        request,
        FirstStaffForm,
        create,
        title=_("Set up Rackproof"),
        intro=_("Create the first staff account. It holds all three roles: operations, billing and approver."),
        button=_("Create the account"),
        back=reverse("home"),
        done=_("Your account is ready. Next, add an offer and a unit. Colleagues are added under Staff roles."),
    )
