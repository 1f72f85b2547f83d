"""Make every form act once, however often a double click or a reload sends it.

Django masks the CSRF token anew each time it renders a page, so the token and the values together name one filling-in
of one form. That name is claimed in a commit of its own: some forms wait on the network, and must hold no lock.
"""

from time import monotonic, sleep
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from accounts.api.idempotency import fingerprint_of
from accounts.models import SentForm
from common.database import release_connection
from common.full_disk import DiskFull, if_there_is_room
from common.pages import RefusalRedirect

MAX_WAIT_SECONDS = 30
_MASKED = 64  # characters
# Harmless twice, and the answer that the browser keeps has to bring its own session cookie.
SIGN_INS = {"account_login", "account_logout", "account_reauthenticate", "mfa_authenticate", "mfa_reauthenticate"}


class FormsActOnce(MiddlewareMixin):
    def process_view(self, request: Any, view: Any, *rest: Any) -> HttpResponse | None:
        if request.method != "POST" or hasattr(view, "cls") or request.resolver_match.url_name in SIGN_INS:
            return None
        if len(request.POST.get("csrfmiddlewaretoken", "")) != _MASKED:  # the cookie's bare value names no page
            return None
        fingerprint = fingerprint_of(request.get_full_path(), [dict(request.POST.lists()), dict(request.FILES.lists())])
        until = monotonic() + MAX_WAIT_SECONDS
        while True:
            sent, new = SentForm.objects.get_or_create(fingerprint=fingerprint)
            if new:
                request.sent_form = sent
                return None
            if sent.status or monotonic() > until:
                return _answer_again(request, sent)
            release_connection()
            sleep(0.1)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if sent := getattr(request, "sent_form", None):
            status = response.status_code
            with if_there_is_room():  # else still say what was done; the claim still stops a repeat
                if status in (200, DiskFull.status) or 400 <= status < 500 or isinstance(response, RefusalRedirect):
                    sent.delete()  # a preview or a refusal did nothing, and may be tried again
                else:
                    sent.status, sent.location = status, response.get("Location", "")
                    sent.save()
        return response


def _answer_again(request: HttpRequest, sent: SentForm) -> HttpResponse:
    if sent.status == 201:
        return _cannot_repeat(
            request,
            _(
                "You had already sent this form, so it was carried out only once. Its secret or link is kept nowhere "
                "and cannot be shown again. If you did not copy it, withdraw it and make another."
            ),
        )
    if not sent.status or sent.status >= 500:
        return _cannot_repeat(
            request,
            _(
                "You had already sent this form, and it is still under way or broke off. See whether it was carried "
                "out. If not, open the form afresh."
            ),
        )
    once = _("You had already sent this form, so it was carried out only once. To do it again, open the form afresh.")
    messages.info(request, once)
    return redirect(sent.location)


def _cannot_repeat(request: HttpRequest, why: str) -> HttpResponse:
    return render(request, "accounts/already_sent.html", {"why": why}, status=409)
