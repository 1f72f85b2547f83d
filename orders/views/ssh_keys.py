"""The team gives its SSH public keys, and staff say when the host has them."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from accounts.roles import actor_of, require_member
from common.pages import button_press, form_page
from orders import actions, forms
from orders.access import order_for
from orders.models import SshKey


@sensitive_post_parameters("keys")
def add(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    require_member(actor, order.team_id)
    own = SshKey.objects.filter(added_by=actor, order__team_id=order.team_id).order_by("created_at")
    last = own.last()
    earlier = own.filter(order_id=last.order_id) if last and not own.filter(order=order).exists() else []
    return form_page(
        request,
        forms.SshKeysForm,
        lambda data: actions.add_ssh_keys(actor=actor, order=order, **data),
        title=_("Add SSH keys to %(reference)s") % {"reference": order},
        intro=_("The provider puts them on your host.")
        + (" " + _("Those that you gave for your last order are filled in.") if earlier else ""),
        button=_("Add the keys"),
        back=order.get_absolute_url(),
        earlier="\n".join(key.line for key in earlier),
    )


@require_POST
def remove(request: HttpRequest, reference: str, ssh_key_id: UUID) -> HttpResponse:
    actor = actor_of(request)
    order = order_for(actor, reference)
    key = get_object_or_404(order.ssh_keys, pk=ssh_key_id)
    return button_press(
        request,
        lambda: actions.remove_ssh_key(actor=actor, key=key),
        back=order.get_absolute_url(),
        done=_("Key removed from the list. If it is on the host, it works until it is taken off there."),
    )


@require_POST
def confirm(request: HttpRequest, reference: str) -> HttpResponse:
    actor = actor_of(request)
    order, seen = order_for(actor, reference), request.POST.getlist("fingerprint")
    return button_press(
        request,
        lambda: actions.confirm_ssh_keys(actor=actor, order=order, fingerprints=seen),
        back=order.get_absolute_url(),
    )
