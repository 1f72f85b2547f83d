"""The addresses of pages and calls, which people bookmark and e-mail links to."""

import re

from tests.support.installation import Installation

WALK = """
from django.urls import get_resolver

def walk(routes, above=""):
    for route in routes:
        here = above + str(route.pattern)
        walk(route.url_patterns, here) if hasattr(route, "url_patterns") else print(here)

walk(get_resolver().url_patterns)
"""


def observe(folder):
    listed = Installation(folder).command("manage", "shell", "-v", "0", "-c", f"exec({WALK!r}, {{}})").splitlines()
    routes = [re.sub(r"<[^>]*>", "<>", route) for route in listed if not route.startswith("api/v1/")]
    return {f"/{route}": [] for route in routes}
