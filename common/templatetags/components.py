"""The shapes that pages are built from. Their markup is in `templates/parts`."""

from django import template
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()

_END_OF_HEADER = "<!-- end of header -->"  # users' text is escaped, so it cannot hold this


@register.simple_block_tag
def page_head(content: str, title: str = "", intro: str = "") -> str:
    """The content comes above the title, as crumbs do. A title with markup in it is written as content too."""
    content, _, buttons = map(SafeString, content.partition(_END_OF_HEADER))
    parts = {"content": content, "title": title, "intro": intro, "buttons": buttons}
    return render_to_string("parts/page_head.html", parts)


@register.simple_tag
def buttons() -> str:
    """In a page's head, what follows this goes beside the title."""
    return SafeString(_END_OF_HEADER)


@register.simple_block_tag
def card(content: str, title: str = "", id: str = "", padded: bool = False) -> str:
    """A section whose content, such as a table, reaches its edges."""
    beside, _, body = map(SafeString, content.rpartition(_END_OF_HEADER))
    parts = {"title": title, "id": id, "beside": beside, "body": body, "padded": padded}
    return render_to_string("parts/card.html", parts)


@register.simple_block_tag
def panel(content: str, title: str = "", id: str = "") -> str:
    """A card of text."""
    return card(content, title, id, padded=True)


@register.simple_block_tag
def folded_card(content: str, title: str, id: str = "", hint: str = "", open: object = False) -> str:
    """A card that shows only its title and `hint` until it is opened."""
    parts = {"title": title, "id": id, "hint": hint, "open": open, "body": content}
    return render_to_string("parts/folded_card.html", parts)


@register.simple_tag(takes_context=True)
def page_address(context: template.RequestContext, parameter: str, number: int) -> str:
    query = context.request.GET.copy()
    query[parameter or "page"] = str(number)
    return f"?{query.urlencode()}"


@register.simple_block_tag
def beside_title(content: str) -> str:
    """Comes first in a card or panel, with its state or buttons."""
    return format_html("{}{}", content, SafeString(_END_OF_HEADER))


@register.simple_block_tag
def tabs(content: str, label: str) -> str:
    """The content is `tab`s: pages with addresses of their own."""
    return format_html('<nav class="tabs" aria-label="{}">{}</nav>', label, content)


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, label: str, route: str, *args: object, current: bool = False) -> str:
    """It is the current one at its own address, and wherever `current` says so."""
    url = reverse(route, args=args)
    here = current or context.request.path == url
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if here else "false", label)


@register.simple_block_tag
def table(content: str, *headings: str, style: str = "stacking", label: str = "", id: str = "") -> str:
    """With headings, the content is the rows. A `label` lets the keyboard reach a table that scrolls sideways."""
    parts = {"content": content, "headings": headings, "style": style, "label": label, "id": id}
    return render_to_string("parts/table.html", parts)


@register.simple_block_tag
def fact(content: str, name: str) -> str:
    """A line of a `<dl class="facts">`."""
    return format_html("<dt>{}</dt><dd>{}</dd>", name, content)


@register.simple_block_tag(takes_context=True)
def post_button(context: template.Context, content: str, route: str, *args: object, style: str = "") -> str:
    """A button that acts at once, with no form to fill in."""
    parts = {"url": reverse(route, args=args), "label": content, "style": style, "csrf_token": context["csrf_token"]}
    return render_to_string("parts/post_button.html", parts)


@register.simple_tag
def link_button(label: str, route: str, *args: object, style: str = "") -> str:
    return format_html('<a class="{}" href="{}">{}</a>', f"btn {style}".strip(), reverse(route, args=args), label)


@register.simple_block_tag(takes_context=True)
def filter_bar(context: template.RequestContext, content: str) -> str:
    """The content is its choices. A search, or a unit, that narrowed the list stays in force."""
    return render_to_string("parts/filter_bar.html", {"content": content, "request": context.request})


@register.simple_block_tag(takes_context=True)
def search_bar(context: template.RequestContext, content: str, filtered: bool = False) -> str:
    """The content is its fields."""
    parts = {"content": content, "filtered": filtered, "path": context.request.path}
    return render_to_string("parts/search_bar.html", parts)
