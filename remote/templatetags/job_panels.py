"""The panel that shows a job's log, on the page of whatever the job belongs to."""

import json
from typing import Any

from django import template
from django.urls import reverse

from remote.events import log_by_step

register = template.Library()


@register.inclusion_tag("remote/log.html", takes_context=True)
def job_log(context: Any, work: Any, events_route: str, headings: dict[str, str] | None = None) -> dict[str, object]:
    """The log of `work.job` so far. The page's script adds what comes later, so a live refresh need not read it.

    `headings` go above the output of the steps that they are given for.
    """
    steps, last, cut = ([], 0, False) if "X-Live-Refresh" in context["request"].headers else log_by_step(work.job)
    headings = headings or {}
    return {
        "steps": [(step, headings.get(step), text) for step, text in steps],
        "headings": json.dumps(headings),
        "last": last,
        "cut": cut,
        "events": reverse(events_route, args=[work.pk]),
    }
