from typing import Any

from django.urls import URLPattern

pages: list[URLPattern] = []
api: list[URLPattern] = []
sockets: list[Any] = []
