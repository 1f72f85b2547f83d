"""Static files straight from the packages, compressed and cached for good, with no build step."""

import gzip
import hashlib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponse
from whitenoise.middleware import WhiteNoiseMiddleware

_COMPRESSIBLE = ("text/", "application/json", "image/svg")


def _version(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


@cache
def _version_of(name: str) -> str:
    path = finders.find(name)
    return _version(Path(path).read_bytes()) if path and Path(path).is_file() else ""


@lru_cache(maxsize=128)
def _compressed(content: bytes) -> bytes:
    return gzip.compress(content, 6, mtime=0)


class Versioned(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        version = _version_of(name) if name else ""
        return super().url(name) + (f"?v={version}" if version else "")


class StaticFiles(WhiteNoiseMiddleware):
    @staticmethod
    def serve(static_file: Any, request: HttpRequest) -> HttpResponse:
        """The files are small, so each goes in one piece: ASGI cannot stream WhiteNoise's plain iterator."""
        found = static_file.get_response(request.method, request.META)
        response = HttpResponse(status=int(found.status), headers=dict(found.headers))
        if found.file is None:
            return response
        with found.file as file:
            content = file.read()
        if response.status_code == 200:
            if request.GET.get("v") == _version(content):
                response["Cache-Control"] = "public, max-age=31536000, immutable"
            if response["Content-Type"].startswith(_COMPRESSIBLE):
                response["Vary"] = "Accept-Encoding"
                if "gzip" in request.headers.get("Accept-Encoding", ""):
                    content, response["Content-Encoding"] = _compressed(content), "gzip"
        response.content, response["Content-Length"] = content, len(content)
        return response
