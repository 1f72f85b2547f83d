"""What pages share: the next action, paging, and what happens when a person submits something."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render

from common.errors import Forbidden, Problem


@dataclass(frozen=True, kw_only=True)
class NextAction:
    """What has to happen next, and whose turn it is."""

    text: str
    owner: str = ""  # empty when nobody has to act
    mine: bool = False  # whether the reader may do it
    where: str = ""  # the environment that it is in
    detail: str = ""
    url: str = ""
    button: str = ""
    posts: bool = False  # the button acts at once
    can_wait: bool = False  # listed after the others
    optional: bool = False  # nobody's turn, though the reader may have its button


@dataclass(frozen=True)
class Milestone:
    """A step of an order's way."""

    name: str
    tone: str = "idle"  # as of a state; "good" means done
    note: str = ""
    url: str = ""


class RefusalRedirect(HttpResponseRedirect):
    """Nothing was done, so the same form may be sent again."""


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=4000, widget=forms.Textarea(attrs={"rows": 3}))


class OptionalReasonForm(forms.Form):
    reason = forms.CharField(max_length=4000, required=False, widget=forms.Textarea(attrs={"rows": 3}))


def page_of(request: HttpRequest, rows: Any, size: int = 50, parameter: str = "page") -> Page:
    """The page that the address asks for. A number out of range gives the last page, and nonsense the first."""
    return Paginator(rows, size).get_page(request.GET.get(parameter))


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
    require: Callable[[], object] | None = None,
    **form_options: Any,
) -> HttpResponse:
    """Show a form, pass its cleaned data to `act`, and go to what that returns (an object or URL), else `back`.

    A refusal shows the form again with the reason and all that was typed. `require` raises what `act` would,
    whatever is typed: the page then gives that reason in place of the form.
    """
    posted, refusal = request.method == "POST", None
    try:
        if require:
            require()
    except Forbidden:
        raise
    except Problem as problem:
        refusal = None if posted else problem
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
    return render(request, template, shown | {"refusal": refusal}, status=status)


def button_press(request: HttpRequest, act: Callable[[], Any], *, back: str, done: str = "") -> HttpResponse:
    """Carry out a POST that has no fields, and go to the object that it returns, else `back`."""
    try:
        result = act()
    except Forbidden:
        raise
    except Problem as problem:
        messages.error(request, problem.message)
        return RefusalRedirect(back)
    if done:
        messages.success(request, done)
    return redirect(result if hasattr(result, "get_absolute_url") else back)
