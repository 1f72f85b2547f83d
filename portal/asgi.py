"""Pages, API and sockets in one ASGI application. Without Redis it also runs the worker."""

import asyncio
import gc
import logging
import multiprocessing
import os
import signal
import tempfile
from typing import Any

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")
django.setup(set_prefix=False)
logging.captureWarnings(True)

from channels.auth import AuthMiddlewareStack  # noqa: E402
from channels.routing import ProtocolTypeRouter, URLRouter  # noqa: E402
from django.conf import settings  # noqa: E402
from django.core.handlers.asgi import ASGIHandler  # noqa: E402
from django.urls import re_path  # noqa: E402

from common.live import send_from  # noqa: E402
from portal.processes.installation import readable_on_a_full_disk  # noqa: E402
from portal.processes.memory import give_back_when_freed  # noqa: E402
from portal.processes.workers import start_embedded_worker  # noqa: E402
from portal.urls import sockets  # noqa: E402
from portal.web.body_limits import within_limits  # noqa: E402
from portal.web.origins import same_origin_only, turn_away  # noqa: E402


async def lifespan(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    give_back_when_freed()
    loop = asyncio.get_running_loop()
    send_from(loop)
    if parent := multiprocessing.parent_process():  # uvicorn's workers would outlive a killed parent, and hold its port
        loop.add_reader(parent.sentinel, signal.raise_signal, signal.SIGTERM)
    if not settings.REDIS_URL:
        start_embedded_worker()
    gc.freeze()  # or each full collection would hold every request up while it walks all that was imported
    tempfile.gettempdir()  # chosen once, by a trial write that a full disk would fail
    with readable_on_a_full_disk():
        await send({"type": "lifespan.startup.complete"})
        await receive()
    await send({"type": "lifespan.shutdown.complete"})


routes: list[Any] = [*sockets, re_path("", turn_away)]  # type: ignore[arg-type]
application = ProtocolTypeRouter(
    {
        "http": within_limits(ASGIHandler()),
        "websocket": same_origin_only(AuthMiddlewareStack(URLRouter(routes))),
        "lifespan": lifespan,
    }
)
