"""The dashboard's HTTP routes."""

import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from kugiri.dashboard.access import add_headers, guard
from kugiri.dashboard.follower import Follower
from kugiri.dashboard.panels.polled import Polled
from kugiri.dashboard.recorder import Recorder
from kugiri.dashboard.segmenting import Segmenting
from kugiri.dashboard.views import Query, Views
from kugiri.errors import InvalidPostError, KugiriError, OptionError
from kugiri.options import CHOICES
from kugiri.posts.limits import MAX_MESSAGE_BYTES

log = logging.getLogger(__name__)

STATIC = Path(__file__).parent / "static"
_REQUEST_LINE_BYTES = 32_000  # the longest query, at nine bytes a character


def make_app(
    recorder: Recorder, follower: Follower, panels: Mapping[str, Polled[Any]], segmenting: Segmenting, token: str | None
) -> web.Application:
    choices = {
        name: {"values": CHOICES[name], "default": getattr(segmenting.defaults, name)}
        for name in ("method", "granularity")
    }

    async def page(request: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / "index.html")

    async def healthz(request: web.Request) -> web.Response:
        """Passes with the broker down too: the page says so, and a restart would not help."""
        return _json({"status": "ok", "broker": follower.connection.state})

    async def status(query: Query) -> object:
        """It waits for nothing, so that the page can always tell a busy server from one that has gone."""
        return {
            "connection": follower.connection,
            "unread": follower.unread,
            "unreadable": recorder.changes.unreadable,
            "revision": recorder.revision,
            "withdrawals": recorder.withdrawals,
            "figures": recorder.traffic.figures(time.time()),
            "choices": choices,
            **{name: panel.latest() for name, panel in panels.items()},
        }

    views = Views(recorder)
    answers = status, views.posts, views.post, views.sources, views.search, views.subjects, views.subject, views.rising
    app = web.Application(
        middlewares=[_errors_as_json, guard(token)],
        client_max_size=MAX_MESSAGE_BYTES,
        handler_args={"max_line_size": _REQUEST_LINE_BYTES},
    )
    app.on_response_prepare.append(add_headers)
    app.add_routes(
        [
            web.get("/", page, name="page"),
            web.static("/static", STATIC, name="static"),
            web.get("/healthz", healthz, name="healthz"),
            *(web.get(f"/api/{answer.__name__}", _answering(answer)) for answer in answers),
            web.post("/segment", segmenting.handle),
        ]
    )
    return app


def _answering(answer: Callable[[Query], Awaitable[object]]) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        return _json(await answer(request.query))

    return handle


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except InvalidPostError as error:
        return _refusal(413 if error.reason == "too_large" else 400, error.reason, str(error))
    except OptionError as error:
        return _refusal(400, "invalid_option", str(error))
    except KugiriError as error:
        return _refusal(503, "unavailable", str(error))
    except web.HTTPClientError as error:
        response = _refusal(error.status, error.reason.lower().replace(" ", "_"), error.text or error.reason)
        response.headers.update({name: value for name, value in error.headers.items() if name != "Content-Type"})
        return response
    except Exception:
        log.exception("a request failed")
        return _refusal(500, "internal_error", "kugiri failed on this request; the dashboard's log says where")


def _refusal(status: int, reason: str, message: str) -> web.Response:
    return web.json_response({"error": message, "reason": reason}, status=status)


def _json(value: object) -> web.Response:
    return web.json_response(body=msgspec.json.encode(value))
