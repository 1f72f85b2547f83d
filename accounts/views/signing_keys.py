"""The page of public keys, and the rotation."""

from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.models import HistoryEntry, SigningKey, StaffRole
from accounts.roles import staff_actor
from accounts.signing import rotate_key, signing_keys
from common.pages import form_page


@login_not_required
@require_safe
def key_list(request: HttpRequest) -> HttpResponse:
    keys = list(signing_keys())
    rotations = HistoryEntry.objects.filter(subject__in=[key.pk for key in keys]).select_related("actor")
    context = {"title": _("Signing keys"), "keys": keys, "history": rotations if request.user.is_staff else None}
    return render(request, "accounts/signing_keys.html", context)


@login_not_required
@require_safe
def key_download(request: HttpRequest, key_id: str) -> HttpResponse:
    key = get_object_or_404(SigningKey, key_id=key_id)
    headers = {"Content-Disposition": f'attachment; filename="rackproof-key-{key.number}.pem"'}
    return HttpResponse(key.public_key_pem, content_type="application/x-pem-file", headers=headers)


def key_rotate(request: HttpRequest) -> HttpResponse:
    actor = staff_actor(request, StaffRole.OPERATIONS)
    return form_page(
        request,
        forms.Form,
        lambda fields: rotate_key(actor=actor),
        title=_("Rotate the signing key"),
        intro=_(
            "New records will be signed with a new key, and the present private key will be erased. "
            "Its public key stays listed, so earlier records still verify."
        ),
        button=_("Rotate the key"),
        back=reverse("signing-keys"),
        done=_("New records are now signed with the new key."),
    )
