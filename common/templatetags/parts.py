"""Small parts that every page may use without loading them."""

from datetime import datetime, timedelta
from typing import Any

from django import template
from django.http import QueryDict
from django.utils import dateformat, timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from common.states import IN_PLAIN_WORDS, TONE_OF
from common.text import QUOTATION, counted

register = template.Library()

# Each tone has its own sign, so colour never carries the meaning alone.
SIGNS = {"good": "✓", "bad": "✕", "warn": "!", "busy": "●", "idle": "–"}


@register.simple_tag
def state(value: str | None, label: str = "", tone: str = "") -> str:
    """A verdict or state in words: `{% state order.payment %}`."""
    words = str(value or "waiting").replace("_", " ").capitalize()
    tone = tone or TONE_OF.get(words, "idle")
    return format_html(
        '<span class="state state-{}"><span aria-hidden="true">{}</span> {}</span>',
        tone,
        SIGNS[tone],
        label or gettext(IN_PLAIN_WORDS.get(str(value), words)),
    )


@register.filter
def coded(message: object) -> str:
    """One of our messages, with what it quotes in backticks set as code. Not for what people or programs wrote."""
    parts = QUOTATION.split("" if message is None else str(message))
    return SafeString(
        "".join(f"<code>{escape(part)}</code>" if at % 2 else escape(part) for at, part in enumerate(parts))
    )


@register.filter
def coded_in(stated: str, step: str) -> str:
    """What a check expected or observed. A criterion's is its user's command or output, whose backticks must stay."""
    return escape(stated) if step == "result" else coded(stated)


@register.filter
def uncoded(message: object) -> str:
    """The same where there is no markup, as in an e-mail or an attribute."""
    return QUOTATION.sub(r"“\1”", "" if message is None else str(message))


@register.filter
def when(moment: datetime | None) -> str:
    if not moment:
        return ""
    shown = dateformat.format(timezone.localtime(moment), "j M Y, H:i T")
    return format_html('<time datetime="{}">{}</time>', moment.isoformat(), shown)


@register.filter
def duration(span: timedelta | None) -> str:
    """The two largest units: `6 days 23 hours`."""
    if span is None:
        return ""
    left = int(span.total_seconds())
    parts: list[str] = []
    for noun, size in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)):
        count, left = divmod(left, size)
        if count or parts:
            parts.append(counted(count, noun) if count else "")
    return " ".join(parts[:2]).strip() or "under a second"


@register.filter
def narrows(query: QueryDict) -> bool:
    """Whether an address filters its list. A page number does not, nor a search sent empty."""
    return any(value for name, value in query.items() if name != "page")


@register.simple_tag(takes_context=True)
def nav_link(context: Any, url: str, label: str, *also_under: str) -> str:
    here = "request" in context and context["request"].path.startswith((url, *also_under))
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if here else "false", label)
