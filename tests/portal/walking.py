"""What a walk over every route needs."""

import io
import re

from django.urls import URLResolver, get_resolver
from PIL import Image


def routes(patterns=None, namespace=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            yield from routes(entry.url_patterns, f"{entry.namespace}:" if entry.namespace else namespace)
        else:
            yield f"{namespace}{entry.name}", entry


def values_for(route, world):
    """A parameter's value is found by its name, or by the word before it and its name."""
    before = {name: word for word, name in re.findall(r"(?=(?:^|/)([\w-]+)/<\w+:(\w+)>)", str(route.pattern))}
    return {name: world.get(f"{before.get(name)}/{name}") or world[name] for name in route.pattern.regex.groupindex}


def picture():
    Image.effect_noise((32, 32), 60).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()
