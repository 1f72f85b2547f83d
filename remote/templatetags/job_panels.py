"""The panel that shows a job's log, on the page of whatever the job belongs to."""

from typing import Any

from django import template
from django.urls import reverse

from remote.events import log_text

register = template.Library()


@register.inclusion_tag("remote/log.html", takes_context=True)
def job_log(context: Any, work: Any, events_route: str) -> dict[str, object]:
    """The log of `work.job` so far. The page's script adds what comes later, so a live refresh need not read it."""
    text, last, cut = ("", 0, False) if "X-Live-Refresh" in context["request"].headers else log_text(work.job)
    return {"text": text, "last": last, "cut": cut, "events": reverse(events_route, args=[work.pk])}
