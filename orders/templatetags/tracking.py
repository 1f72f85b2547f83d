"""Parts of an order's first tab."""

from django import template
from django.utils.html import format_html
from django.utils.translation import gettext as _

from common.pages import Milestone, NextAction
from common.templatetags.parts import SIGNS

register = template.Library()


@register.simple_tag
def in_turn(*lists: list[NextAction]) -> list[NextAction]:
    """The reader's own come first, and what can wait comes last."""
    listed = [banner for banners in lists for banner in banners]
    return sorted(listed, key=lambda banner: (banner.can_wait, not banner.mine))


@register.simple_tag
def milestone_mark(step: Milestone) -> str:
    said = {"good": _("Done"), "idle": _("Not done"), "busy": _("Begun")}.get(step.tone, _("Needs attention"))
    sign = "" if step.tone == "idle" else SIGNS[step.tone]
    return format_html('<span class="way-mark state-{}" role="img" aria-label="{}:">{}</span>', step.tone, said, sign)
