"""The inbox, and which of it comes by e-mail."""

from itertools import groupby

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.roles import actor_of
from common.errors import BadInput
from common.pages import button_press, form_page
from notices import mail
from notices.forms import InboxSearch, MailKindsForm, NewsReadForm
from notices.inbox import news
from notices.inbox.reading import MAX_COUNTED, Inbox
from notices.kinds import URGENT, Kind, kinds_for

_SHOWN_PER_KIND = 5


@require_safe
def inbox(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    search = InboxSearch(request.GET)
    search.is_valid()  # a filter that cannot be read is left out
    wanted = {name: value for name, value in search.cleaned_data.items() if value}
    box = Inbox(actor)
    # Unfiltered, every kind gets its turn: a long queue of one must not push the others off the page.
    counts, page = box.overview(0 if wanted else _SHOWN_PER_KIND)
    if wanted:
        page = box.page(**wanted)
    kinds = {
        kind: {
            "kind": kind,
            "count": f"{MAX_COUNTED}+" if count > MAX_COUNTED else count,
            "urgent": kind in URGENT,
            "more": not wanted and count > _SHOWN_PER_KIND,
        }
        for kind, count in counts.items()
    }
    groups = [
        {**kinds.get(Kind(kind), {"kind": Kind(kind)}), "entries": list(items)}
        for kind, items in groupby((item for item in page.items if not item.is_news), key=lambda item: item.kind)
    ]
    shown = {"kinds": kinds.values(), "groups": groups, "page": page, "wanted": wanted, "now": timezone.now()}
    return render(request, "notices/inbox.html", shown | {"news": [item for item in page.items if item.is_news]})


@require_POST
def mark_read(request: HttpRequest) -> HttpResponse:
    form = NewsReadForm(request.POST)
    if not form.is_valid():
        raise BadInput("invalid_time", "That is not a date and time. Open the inbox again.")
    return button_press(
        request, lambda: news.mark_read(actor=actor_of(request), **form.cleaned_data), back=reverse("inbox")
    )


def mail_settings(request: HttpRequest) -> HttpResponse:
    actor = actor_of(request)
    kinds, muted = kinds_for(actor), set(mail.muted_kinds(actor))
    unshown = muted - set(kinds)
    return form_page(
        request,
        MailKindsForm,
        lambda data: mail.mute_kinds(actor=actor, kinds=unshown | {kind for kind, on in data.items() if not on}),
        title=_("E-mail notices"),
        intro=_("Each of these brings an e-mail to %(address)s. Your inbox shows them either way.")
        % {"address": actor.email},
        button=_("Save"),
        done=_("Your e-mail notices are saved."),
        back=reverse("inbox"),
        template="notices/mail_settings.html",
        context={"mail_server": settings.EMAIL_CONFIGURED and not settings.DEMO},
        kinds=kinds,
        initial={kind.value: kind not in muted for kind in kinds},
    )
