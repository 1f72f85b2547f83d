"""What pages share: the next action, paging, and what happens when a person submits something."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.functional import cached_property

from common.errors import Forbidden, Problem

_PAGES_COUNTED_AHEAD = 19


@dataclass(frozen=True, kw_only=True)
class NextAction:
    """What has to happen next, and whose turn it is."""

    text: str
    owner: str = ""  # empty when nobody has to act
    mine: bool = False  # whether the reader may do it
    detail: str = ""
    url: str = ""
    button: str = ""


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=4000, widget=forms.Textarea(attrs={"rows": 3}))


class _CountedAhead(Paginator):
    """Counts only some pages past the one asked for, so that a page costs the same however long its list."""

    def __init__(self, rows: Any, size: int, number: int) -> None:
        super().__init__(rows, size)
        self._most = (number + _PAGES_COUNTED_AHEAD - 1) * size + 1

    @cached_property
    def count(self) -> int:
        rows = self.object_list
        return rows.order_by().values("pk")[: self._most].count() if isinstance(rows, QuerySet) else super().count

    @property
    def total(self) -> str:
        """How many pages there are, for a reader."""
        return f"{self.num_pages}+" if self.count == self._most else str(self.num_pages)


def page_of(request: HttpRequest, rows: Any, size: int = 50, parameter: str = "page") -> Page:
    """The page that the address asks for. A number that makes no sense gives the nearest page."""
    asked = request.GET.get(parameter, "")
    number = max(1, int(asked[:9])) if asked.isdecimal() else 1
    return _CountedAhead(rows, size, number).get_page(number)


def form_page(
    request: HttpRequest,
    form_class: Callable[..., forms.BaseForm],
    act: Callable[[dict[str, Any]], Any],
    *,
    title: str,
    button: str,
    back: str,
    done: str = "",
    intro: str = "",
    template: str = "form_page.html",
    context: dict[str, Any] | None = None,
    **form_options: Any,
) -> HttpResponse:
    """Show a form, pass its cleaned data to `act`, and go to what that returns (an object or URL), else `back`.

    A refusal shows the form again with the reason and all that was typed.
    """
    posted = request.method == "POST"
    form = form_class(request.POST, request.FILES, **form_options) if posted else form_class(**form_options)
    status = 400 if posted else 200
    if posted and form.is_valid():
        try:
            result = act(form.cleaned_data)
        except Forbidden:
            raise
        except Problem as problem:
            form.add_error(None, problem.message)
            status = problem.status
        else:
            if done:
                messages.success(request, done)
            return redirect(result if isinstance(result, str) or hasattr(result, "get_absolute_url") else back)
    shown = {"form": form, "title": title, "button": button, "back": back, "intro": intro, **(context or {})}
    return render(request, template, shown, status=status)


def button_press(request: HttpRequest, act: Callable[[], Any], *, back: str, done: str = "") -> HttpResponse:
    """Carry out a POST that has no fields, and go to the object that it returns, else `back`."""
    try:
        result = act()
    except Forbidden:
        raise
    except Problem as problem:
        messages.error(request, problem.message)
        return redirect(back)
    if done:
        messages.success(request, done)
    return redirect(result if hasattr(result, "get_absolute_url") else back)
